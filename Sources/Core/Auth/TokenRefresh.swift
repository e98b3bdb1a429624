/// The refreshes that the current task is a part of. Their calls must not wait for anything that
/// the calls they serve may hold.
enum TokenRefresh {
    @TaskLocal static var renewals:
        [(owner: ObjectIdentifier, task: SharedTask<TokenState.Grant>)] = []

    /// A task that was started inside a refresh inherits the value, and may long outlive it.
    static var owners: [ObjectIdentifier] { renewals.filter { !$0.task.isFinished }.map(\.owner) }

    static var isRunningInThisTask: Bool { !owners.isEmpty }
}

/// A failed refresh that has spent the old refresh token all the same.
struct UnusableToken: Error {
    let refreshToken: String?
    let reason: ClientError
}
