/// The places of the built-in interceptors. Put your own in one, or nil to turn it off.
public struct BuiltInInterceptors: Sendable {
    /// Runs first, once a call.
    public var deadline: (any Interceptor)? = DeadlineInterceptor()
    /// Runs once a call.
    public var logging: (any Interceptor)? = LoggingInterceptor()
    /// Runs once a call, outside your interceptors.
    public var validation: (any Interceptor)? = ValidationInterceptor()
    /// Runs inside your interceptors.
    public var redirects: (any Interceptor)? = RedirectInterceptor()
    /// Runs once for each redirect.
    public var retry: (any Interceptor)? = RetryInterceptor()
    /// Runs once for each attempt.
    public var authentication: (any Interceptor)? = AuthenticationInterceptor()
    /// Runs inside authentication.
    public var cookies: (any Interceptor)? = CookieInterceptor()
    /// Runs inside cookies.
    public var cache: (any Interceptor)? = CacheInterceptor()
    /// Runs for each request that the cache does not answer.
    public var sharing: (any Interceptor)? = SharingInterceptor()
    /// Runs for each request that goes to the network.
    public var gzip: (any Interceptor)? = GzipInterceptor()
    /// Runs inside gzip.
    public var rateLimiter: (any Interceptor)? = RateLimitInterceptor()
    /// Runs last, outside your network interceptors.
    public var circuitBreaker: (any Interceptor)? = CircuitBreakerInterceptor()

    /// Makes the standard set.
    public init() {}
}

extension Client.Configuration {
    /// The interceptors of a call, outermost first, without those that have nothing to do.
    var chain: [any Interceptor] {
        let perCall = [builtIns.deadline, builtIns.logging, builtIns.validation]
        let perAttempt = [
            builtIns.redirects, FallbackInterceptor(), builtIns.retry, AttemptInterceptor(),
            builtIns.authentication, builtIns.cookies, builtIns.cache, builtIns.sharing,
            builtIns.gzip, builtIns.rateLimiter, builtIns.circuitBreaker,
        ]
        let all =
            perCall.compactMap { $0 } + interceptors + perAttempt.compactMap { $0 }
            + networkInterceptors
        return all.filter { $0.isActive(in: self) }
    }
}
