/// A step around a call. It can change the request, change the response, call `next` again, answer
/// by itself, or throw.
public protocol Interceptor: Sendable {
    /// Handles a request, usually by passing it to `next`.
    func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse

    /// Whether the interceptor has anything to do under these settings. If not, it is left out of
    /// the chain. By default it always has.
    func isActive(in configuration: Client.Configuration) -> Bool
}

extension Interceptor {
    public func isActive(in configuration: Client.Configuration) -> Bool { true }
}

/// An interceptor made from a closure.
public struct ClosureInterceptor: Interceptor {
    private let handle: @Sendable (HTTPRequest, Next) async throws -> HTTPResponse

    /// Makes an interceptor that runs `handle`.
    public init(_ handle: @escaping @Sendable (HTTPRequest, Next) async throws -> HTTPResponse) {
        self.handle = handle
    }

    public func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        try await handle(request, next)
    }
}
