/// The failure of a body that was read after the chain had returned.
///
/// A download puts it on the request that resumes. The first attempt then fails with it, so that
/// whatever retries the call's requests also decides whether, and when, the download goes on.
package final class LostBody: Sendable, PrivateCallOptionKey {
    package static let defaultValue: LostBody? = nil

    /// How many bodies the download has lost, with this one.
    let number: Int
    private let error: ClientError
    private let attempts: Locked<Int> = Locked(0)

    package init(_ error: ClientError, number: Int) {
        // Unlike a server that has yet to answer, one that stalls in mid-file is worth asking again.
        self.error = ClientError(.connection, error.message, mayHaveBeenSent: true)
        self.number = number
    }

    package var wasRetried: Bool { attempts.withLock { $0 > 1 } }

    func failFirstAttempt() throws {
        try attempts.withLock { attempts in
            attempts += 1
            if attempts == 1 { throw error }
        }
    }
}
