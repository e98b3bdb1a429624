import Foundation

@testable import ErrandHTTP

/// Runs async work to its end, because libFuzzer's callback is synchronous.
func wait<Value: Sendable>(for work: @escaping @Sendable () async throws -> Value) throws -> Value {
    let result: Locked<Result<Value, any Error>> = Locked(.failure(CancellationError()))
    let done = DispatchSemaphore(value: 0)
    Task {
        do {
            _ = result.exchange(.success(try await work()))
        } catch {
            _ = result.exchange(.failure(error))
        }
        done.signal()
    }
    done.wait()
    return try result.withLock { $0 }.get()
}
