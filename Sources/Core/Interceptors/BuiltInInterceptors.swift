/// The places of the built-in interceptors. Put your own in one, or nil to turn it off.
public struct BuiltInInterceptors: Sendable {
    /// Runs first, once a call.
    public var deadline: (any Interceptor)? = DeadlineInterceptor()
    /// Runs once a call.
    public var logging: (any Interceptor)? = LoggingInterceptor()
    /// Runs once a call, outside your interceptors.
    public var validation: (any Interceptor)? = ValidationInterceptor()
    /// Runs inside your interceptors.
    public var redirect: (any Interceptor)? = RedirectInterceptor()
    /// Runs once for each redirect.
    public var retry: (any Interceptor)? = RetryInterceptor()
    /// Runs once for each attempt, outside your network interceptors.
    public var gzip: (any Interceptor)? = GzipInterceptor()

    /// Makes the standard set.
    public init() {}
}

extension Client.Configuration {
    /// The interceptors of a call, outermost first.
    var chain: [any Interceptor] {
        let perCall: [(any Interceptor)?] = [
            builtIns.deadline, builtIns.logging, builtIns.validation,
        ]
        let perAttempt: [(any Interceptor)?] = [
            builtIns.redirect, builtIns.retry, AttemptInterceptor(), builtIns.gzip,
        ]
        return perCall.compactMap { $0 } + interceptors + perAttempt.compactMap { $0 }
            + networkInterceptors
    }
}
