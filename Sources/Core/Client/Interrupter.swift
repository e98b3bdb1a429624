/// Stops the work of a call from outside, such as at its deadline, and remembers why.
///
/// The work runs in a child task, because cancelling the caller's own task would cancel whatever
/// it does next too. A second child that sleeps would cost more than the rest of the pipeline.
///
/// Invariant: `task` is set only while that child is inside `attached`, and is used only under its
/// lock, so it never outlives the task.
final class Interrupter: Sendable {
    private let task: Locked<UnsafeCurrentTask?> = Locked(nil)
    /// Apart from `task`, because cancellation handlers run under that lock and may read this.
    private let firstReason: Locked<(any Error)?> = Locked(nil)

    let servesRefresh: Bool = TokenRefresh.isRunningInThisTask

    var reason: (any Error)? { firstReason.withLock { $0 } }

    /// Runs of `work` must not overlap.
    func run<Value: Sendable>(_ work: @escaping @Sendable () async throws -> Value) async throws
        -> Value
    {
        // A child that starts on this thread saves waking another.
        if #available(macOS 26, iOS 26, tvOS 26, watchOS 26, visionOS 26, *) {
            return try await withThrowingTaskGroup(of: Value.self) { group in
                group.addImmediateTask { try await self.attached(work) }
                guard let value: Value = try await group.next() else { throw CancellationError() }
                return value
            }
        }
        async let value: Value = attached(work)
        return try await value
    }

    func interrupt(_ reason: any Error) {
        firstReason.withLock { $0 = $0 ?? reason }
        task.withLock { $0?.cancel() }
    }

    private func attached<Value>(_ work: () async throws -> Value) async throws -> Value {
        withUnsafeCurrentTask { current in task.withLock { $0 = current } }
        defer { task.withLock { $0 = nil } }
        if let reason { throw reason }
        return try await work()
    }
}
