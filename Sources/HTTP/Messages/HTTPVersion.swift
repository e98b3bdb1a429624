/// A version of HTTP.
public struct HTTPVersion: Hashable, Sendable, CustomStringConvertible {
    /// The version as a status line spells it, such as `HTTP/1.1`.
    public let description: String

    /// Makes a version from its spelling in a status line.
    public init(_ description: String) {
        self.description = description
    }

    /// `HTTP/1.1`
    public static let http11: HTTPVersion = HTTPVersion("HTTP/1.1")
    /// `HTTP/2`
    public static let http2: HTTPVersion = HTTPVersion("HTTP/2")
}
