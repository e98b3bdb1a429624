/// Time limits. Nil means none.
public struct Timeouts: Hashable, Sendable {
    /// For resolving the host, connecting and the TLS handshake.
    public var connect: Duration? = .seconds(10)
    /// For the wait between bytes. Time that a slow reader or body causes does not count.
    public var idle: Duration? = .seconds(60)
    /// For a whole buffered call, retries included.
    public var call: Duration? = .seconds(120)
    /// For a whole call that streams its reply or its body.
    public var transfer: Duration?

    /// Makes the default limits.
    public init() {}
}
