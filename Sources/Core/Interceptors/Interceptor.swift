import Foundation

/// A step around a call. It can change the request, change the response, call `next` again, answer
/// by itself, or throw.
public protocol Interceptor: Sendable {
    /// Handles a request, usually by passing it to `next`.
    func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse
}

/// The rest of the chain. It can be called again, from a child task, or not at all.
public struct Next: Sendable {
    package let call: Call
    var position: Int = 0
    /// Set for work that may outlive the call.
    var detached: DetachedWork?
    /// Set below the rate limiter and the circuit breaker.
    var admission: Admission?
    /// Whether this runs outside any task that the call can cancel. Users' code never does.
    var isInCallersTask: Bool = false

    /// The rest of the chain, for work that runs in a task of its own under other deadlines.
    func detaching(_ work: DetachedWork) -> Next {
        var next = self
        next.detached = work
        return next
    }

    /// The client that runs the call.
    public var client: Client { call.client }

    /// The settings of the call, with the endpoint's changes.
    public var configuration: Client.Configuration {
        _read { yield call.plan.configuration }
    }

    /// The time until the call's deadline, if it has one.
    public var timeRemaining: Duration? {
        deadline.map { $0 - configuration.clock.now }
    }

    var deadline: Duration? {
        if let detached { detached.deadline } else { call.progress.withLock { $0.deadline?.time } }
    }

    /// Passes a request down the chain.
    public func callAsFunction(_ request: HTTPRequest) async throws -> HTTPResponse {
        if isInCallersTask, position == call.plan.firstUninterruptible {
            return try await interruptibly { try await $0(request) }
        }
        guard position < call.plan.chain.count else { return try await transmit(request) }
        var next: Next = self
        next.position += 1
        return try await call.plan.chain[position].intercept(request, next: next)
    }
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
