import Observation

/// Runs one piece of work at a time, and lets only the latest have its result applied.
///
/// The work is not the caller's child: SwiftUI cancels a row's task when the row scrolls away, and
/// the list still wants the page that the row asked for.
@MainActor @Observable
final class LatestWork {
    private var task: Task<Void, Never>?

    var isRunning: Bool { task != nil }

    func replace<Value>(
        with work: @escaping @MainActor () async throws -> Value,
        then apply: @escaping @MainActor (Result<Value, any Error>) -> Void
    ) async {
        task?.cancel()
        task = Task {
            let result: Result<Value, any Error>
            do { result = .success(try await work()) } catch { result = .failure(error) }
            guard !Task.isCancelled else { return }
            task = nil
            if case .failure(is CancellationError) = result { return }
            apply(result)
        }
        await wait()
    }

    /// Waits for the work, and for any that replaces it.
    func wait() async {
        while let running = task { await running.value }
    }

    func cancel() {
        task?.cancel()
        task = nil
    }
}
