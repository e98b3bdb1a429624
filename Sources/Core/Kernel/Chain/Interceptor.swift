/// A step around a call. It can change the request, change the response, call `next` again, answer
/// by itself, or throw.
public protocol Interceptor: Sendable {
    /// Handles a request, usually by passing it to `next`.
    func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse

    /// Whether the interceptor has anything to do under these settings. If not, it is left out of
    /// the chain. By default it always has.
    func isActive(in configuration: Client.Configuration) -> Bool

    /// Whether ``intercept(_:next:)`` awaits nothing but `next`, one call at a time and from its own
    /// task. By default it is false.
    ///
    /// If that is true of the whole chain, a buffered call needs no child task, and is a little
    /// faster. Neither the deadline nor ``Client/cancelAll()`` can end any other wait of such an
    /// interceptor.
    var awaitsOnlyNext: Bool { get }
}

extension Interceptor {
    public func isActive(in configuration: Client.Configuration) -> Bool { true }

    public var awaitsOnlyNext: Bool { false }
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
