/// A response status (RFC 9110 section 15). Compare it with a number: `status == 404`.
public struct HTTPStatus: Hashable, Sendable {
    /// The three-digit code.
    public let code: Int

    /// Makes a status from its code.
    public init(_ code: Int) {
        self.code = code
    }

    /// Whether the code is 2xx.
    public var isSuccess: Bool { (200..<300).contains(code) }
    /// Whether the code is 3xx.
    public var isRedirection: Bool { (300..<400).contains(code) }
    /// Whether this is a redirect that a client can follow without asking its user.
    package var isFollowed: Bool { (301...303).contains(code) || code == 307 || code == 308 }
    /// Whether the code is 4xx.
    public var isClientError: Bool { (400..<500).contains(code) }
    /// Whether the code is 5xx.
    public var isServerError: Bool { (500..<600).contains(code) }

    /// The standard reason phrase, or an empty string. It never comes from the server.
    public var reason: String { Self.reasons[code] ?? "" }

    private static let reasons: [Int: String] = [
        100: "Continue", 101: "Switching Protocols", 103: "Early Hints", 200: "OK",
        201: "Created", 202: "Accepted", 204: "No Content", 206: "Partial Content",
        301: "Moved Permanently", 302: "Found", 303: "See Other", 304: "Not Modified",
        307: "Temporary Redirect", 308: "Permanent Redirect", 400: "Bad Request",
        401: "Unauthorized", 402: "Payment Required", 403: "Forbidden", 404: "Not Found",
        405: "Method Not Allowed", 406: "Not Acceptable", 407: "Proxy Authentication Required",
        408: "Request Timeout", 409: "Conflict", 410: "Gone", 411: "Length Required",
        412: "Precondition Failed", 413: "Content Too Large", 414: "URI Too Long",
        415: "Unsupported Media Type", 416: "Range Not Satisfiable", 422: "Unprocessable Content",
        429: "Too Many Requests", 431: "Request Header Fields Too Large",
        500: "Internal Server Error", 501: "Not Implemented", 502: "Bad Gateway",
        503: "Service Unavailable", 504: "Gateway Timeout",
    ]
}

extension HTTPStatus: ExpressibleByIntegerLiteral, CustomStringConvertible {
    public init(integerLiteral value: Int) {
        self.init(value)
    }

    public var description: String { reason.isEmpty ? "\(code)" : "\(code) \(reason)" }
}
