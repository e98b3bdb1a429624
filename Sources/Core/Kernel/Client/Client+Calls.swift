import Foundation

extension Client {
    /// Sends an endpoint and returns its decoded result.
    ///
    /// - Throws: ``ClientError``, or `CancellationError` if the task is cancelled.
    @concurrent @discardableResult
    public nonisolated func send<Output>(
        _ endpoint: Endpoint<Output>
    ) async throws -> sending Output {
        Fresh(value: try await complete(endpoint).value).value
    }

    /// Sends an endpoint and returns its decoded result with the rest of the reply.
    ///
    /// - Throws: ``ClientError``, or `CancellationError` if the task is cancelled.
    @concurrent
    public nonisolated func response<Output>(
        for endpoint: Endpoint<Output>
    ) async throws -> sending Response<Output> {
        Fresh(value: try await complete(endpoint)).value
    }

    private nonisolated func complete<Output>(_ endpoint: Endpoint<Output>) async throws
        -> Response<Output>
    {
        let call = Call(client: self, blueprint: endpoint.blueprint)
        let outcome = await call.outcome(of: endpoint)
        call.end(with: outcome.map { $0.value })
        return try outcome.get()
    }

    /// Sends an endpoint, and lends the reply to `read` as soon as its head has passed validation.
    ///
    /// The body arrives as fast as it is read. Leaving the closure ends the transfer.
    public nonisolated(nonsending) func stream<Output, Result>(
        _ endpoint: Endpoint<Output>,
        _ read: nonisolated(nonsending) (HTTPResponse) async throws -> Result
    ) async throws -> Result {
        try await withCall(endpoint.blueprint) { call in
            try await read(call.openStream())
        }
    }

    /// Keeps a streamed call in flight for as long as `work` runs.
    package nonisolated(nonsending) func withCall<Result>(
        _ blueprint: Blueprint, isSilent: Bool = false,
        _ work: nonisolated(nonsending) (Call) async throws -> Result
    ) async throws -> Result {
        let call = Call(client: self, blueprint: blueprint, isSilent: isSilent)
        do {
            let result = try await work(call)
            await call.endStream(with: .success(()))
            return result
        } catch {
            await call.endStream(with: .failure(error))
            throw error
        }
    }
}
