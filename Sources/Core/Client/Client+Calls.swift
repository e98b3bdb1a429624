import Foundation

extension Client {
    /// Sends an endpoint and returns its decoded result.
    ///
    /// - Throws: ``ClientError``, or `CancellationError` if the task is cancelled.
    @concurrent @discardableResult
    public nonisolated func send<Output>(
        _ endpoint: Endpoint<Output>
    ) async throws -> sending Output {
        let call: Call = Call(client: self, blueprint: endpoint.blueprint)
        return try await call.perform(endpoint) { value, _ in value }.value
    }

    /// Sends an endpoint and returns its decoded result with the rest of the reply.
    ///
    /// - Throws: ``ClientError``, or `CancellationError` if the task is cancelled.
    @concurrent
    public nonisolated func response<Output>(
        for endpoint: Endpoint<Output>
    ) async throws -> sending Response<Output> {
        let call: Call = Call(client: self, blueprint: endpoint.blueprint)
        return try await call.perform(endpoint, Response.init).value
    }

    /// Sends an endpoint, and lends the reply to `read` as soon as its head has passed validation.
    ///
    /// The body arrives as fast as it is read. Leaving the closure ends the transfer.
    public nonisolated(nonsending) func stream<Output, Result>(
        _ endpoint: Endpoint<Output>,
        _ read: nonisolated(nonsending) (HTTPResponse) async throws -> Result
    ) async throws -> Result {
        let call: Call = Call(client: self, blueprint: endpoint.blueprint)
        defer { call.finish() }
        let response: HTTPResponse = try await call.openStream()
        defer { response.body.close() }
        return try await read(response)
    }
}
