/// One result for one waiter. The first completion wins, whether it comes before the wait or after.
@usableFromInline package final class Promise<Value: Sendable>: Sendable {
    @usableFromInline enum State {
        case pending
        case waiting(UnsafeContinuation<Value, any Error>)
        case ready(Result<Value, any Error>)
        case taken
    }

    @usableFromInline let state: Locked<State>

    @inlinable package init() {
        state = Locked(.pending)
    }

    /// Returns whether this result is the one that the waiter gets.
    @discardableResult @inlinable
    package func complete(_ result: Result<Value, any Error>) -> Bool {
        let previous = state.withLock { state in
            let previous = state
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

    @usableFromInline package func cancel() {
        complete(.failure(CancellationError()))
    }

    /// Waits for the result. Cancelling the task cancels the promise.
    @inlinable package func value() async throws -> Value {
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
            cancel()
        }
    }
}
