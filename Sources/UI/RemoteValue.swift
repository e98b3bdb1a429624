import ErrandCore
import Observation

/// One remote value, for a view to show. The last value stays while a refresh runs or fails.
@MainActor @Observable
public final class RemoteValue<Value> {
    /// The latest value.
    public private(set) var value: Value?
    /// Why the latest load failed, until one succeeds. Cancellation is no failure.
    public private(set) var error: (any Error)?

    private let fetch: @MainActor () async throws -> Value
    private let work: LatestWork = LatestWork()

    /// Makes a remote value that loads from a closure.
    public init(_ fetch: @escaping @MainActor () async throws -> Value) {
        self.fetch = fetch
    }

    /// Makes a remote value that loads from an endpoint.
    public convenience init(_ endpoint: Endpoint<Value>, client: Client) {
        self.init { try await client.send(endpoint) }
    }

    /// Whether a load is running.
    public var isLoading: Bool { work.isRunning }

    /// Loads the value, unless it is there. If a load is running, this waits for that.
    public func load() async {
        if isLoading { return await work.wait() }
        if value == nil { await refresh() }
    }

    /// Loads the value again, in place of any load that is running.
    public func refresh() async {
        await work.replace(with: fetch) { [weak self] result in
            guard let self else { return }
            switch result {
            case .success(let fresh): (value, error) = (fresh, nil)
            case .failure(let failure): error = failure
            }
        }
    }

    /// Stops the load that is running.
    public func cancel() {
        work.cancel()
    }
}
