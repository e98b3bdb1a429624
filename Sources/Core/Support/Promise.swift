/// One result for one waiter. The first completion wins, whether it comes before the wait or after.
package final class Promise<Value: Sendable>: Sendable {
    private enum State {
        case pending
        case waiting(UnsafeContinuation<Value, any Error>)
        case ready(Result<Value, any Error>)
        case taken
    }

    private let state: Locked<State> = Locked(.pending)

    package init() {}

    /// Returns whether this result is the one that the waiter gets.
    @discardableResult
    package func complete(_ result: Result<Value, any Error>) -> Bool {
        let previous: State = state.withLock { state in
            let previous: State = state
            switch previous {
            case .pending: state = .ready(result)
            case .waiting: state = .taken
            case .ready, .taken: break
            }
            return previous
        }
        switch previous {
        case .pending: return true
        case .waiting(let continuation):
            continuation.resume(with: result)
            return true
        case .ready, .taken: return false
        }
    }

    /// Waits for the result. Cancelling the task completes the promise with `CancellationError`.
    package func value() async throws -> Value {
        try await withTaskCancellationHandler {
            try await withUnsafeThrowingContinuation { continuation in
                let early: Result<Value, any Error>? = state.withLock { state in
                    if case .ready(let result) = state {
                        state = .taken
                        return result
                    }
                    state = .waiting(continuation)
                    return nil
                }
                if let early { continuation.resume(with: early) }
            }
        } onCancel: {
            complete(.failure(CancellationError()))
        }
    }
}
