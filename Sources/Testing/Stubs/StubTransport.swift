import ErrandCore
import Foundation

/// A transport that answers from a closure. The client's serializers and interceptors all run.
public actor StubTransport: Transport {
    /// Makes the reply to a request, whose body is in memory.
    public typealias Responder = @Sendable (HTTPRequest) async throws -> HTTPResponse

    private let respond: Responder

    /// The requests so far, in order, with their bodies in memory.
    public private(set) var requests: [HTTPRequest] = []

    /// Makes a transport that answers every request with `respond`.
    public init(_ respond: @escaping Responder) {
        self.respond = respond
    }

    public nonisolated func send(
        _ request: HTTPRequest, settings: TransportSettings
    ) async throws -> HTTPResponse {
        var request: HTTPRequest = request
        request.body = HTTPBody(try await request.body.collect(upTo: 256 << 20))
        await record(request)
        return try await respond(request)
    }

    private func record(_ request: HTTPRequest) {
        requests.append(request)
    }
}
