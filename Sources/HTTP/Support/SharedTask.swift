/// Work that runs once, in a task of its own, for any number of waiters. A waiter that is cancelled
/// leaves alone.
package final class SharedTask<Value: Sendable>: Sendable {
    private struct State {
        var result: Result<Value, any Error>?
        var waiters: [ObjectIdentifier: Promise<Value>] = [:]
        var task: Task<Void, Never>?
    }

    private let state: Locked<State> = Locked(State())

    package init() {}

    package var isFinished: Bool { state.withLock { $0.result != nil } }

    /// Starts the work, and returns at once.
    package func start(_ work: @escaping @Sendable () async throws -> Value) {
        let task = Task {
            do { finish(.success(try await work())) } catch { finish(.failure(error)) }
        }
        let isOver = state.withLock { state in
            if state.result == nil { state.task = task }
            return state.result != nil
        }
        if isOver { task.cancel() }
    }

    /// Gives every waiter this result and cancels the work, unless there is a result already.
    ///
    /// - Returns: The task of the work, for a caller that must see it end.
    @discardableResult
    package func finish(_ result: Result<Value, any Error>) -> Task<Void, Never>? {
        let last: State? = state.withLock { state in
            guard state.result == nil else { return nil }
            defer { state = State(result: result) }
            return state
        }
        guard let last else { return nil }
        last.task?.cancel()
        for waiter in last.waiters.values { waiter.complete(result) }
        return last.task
    }

    package func value() async throws -> Value {
        let waiter: Promise<Value> = Promise()
        let early = state.withLock { state in
            if state.result == nil { state.waiters[ObjectIdentifier(waiter)] = waiter }
            return state.result
        }
        if let early { return try early.get() }
        defer { state.withLock { $0.waiters[ObjectIdentifier(waiter)] = nil } }
        return try await waiter.value()
    }
}
