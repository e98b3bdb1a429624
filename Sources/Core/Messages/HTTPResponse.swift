import Foundation

/// A reply on its way from the transport back through the interceptors.
public struct HTTPResponse: Sendable {
    /// The status and headers of a reply.
    public struct Head: Hashable, Sendable {
        /// The status.
        public var status: HTTPStatus
        /// The headers.
        public var headers: HTTPHeaders

        /// Makes a head.
        public init(status: HTTPStatus, headers: HTTPHeaders = [:]) {
            self.status = status
            self.headers = headers
        }
    }

    /// The status.
    public var status: HTTPStatus
    /// The headers.
    public var headers: HTTPHeaders
    /// What the cache did, or nil if the call has none.
    public var cacheStatus: CacheStatus?
    /// The body. An interceptor that discards a response closes it.
    public var body: HTTPBody
    /// The protocol that carried the reply, if the transport knows it.
    public var version: HTTPVersion?
    /// The steps of the exchange, as far as the transport measured them.
    public var timings: Timings = Timings()
    /// The redirects that led here, in order.
    public var redirects: [Redirect] = []

    /// Makes a response.
    public init(status: HTTPStatus, headers: HTTPHeaders = [:], body: HTTPBody = .empty) {
        self.status = status
        self.headers = headers
        self.body = body
    }

    /// The status and headers.
    public var head: Head { Head(status: status, headers: headers) }
}

/// A version of HTTP.
public struct HTTPVersion: Hashable, Sendable, CustomStringConvertible {
    /// The version as a status line spells it, such as `HTTP/1.1`.
    public let description: String

    /// Makes a version from its spelling in a status line.
    public init(_ description: String) {
        self.description = description
    }

    /// `HTTP/1.1`
    public static let http1: HTTPVersion = HTTPVersion("HTTP/1.1")
    /// `HTTP/2`
    public static let http2: HTTPVersion = HTTPVersion("HTTP/2")
}

/// One redirect that a call followed.
public struct Redirect: Hashable, Sendable {
    /// The status that asked for it.
    public let status: HTTPStatus
    /// The URL that answered with it.
    public let source: URL
    /// The URL that it led to.
    public let target: URL

    /// Records a redirect.
    public init(status: HTTPStatus, source: URL, target: URL) {
        self.status = status
        self.source = source
        self.target = target
    }
}
