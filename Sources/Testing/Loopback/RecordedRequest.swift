import ErrandCore
import Foundation

/// A request as a ``LoopbackServer`` read it from the wire.
public struct RecordedRequest: Sendable {
    /// The method.
    public let method: HTTPMethod
    /// The path and query, exactly as they were sent.
    public let target: String
    /// The headers, in the order sent.
    public let headers: HTTPHeaders
    /// The body without any chunked coding, up to its first 64 MiB.
    public internal(set) var body: Data = Data()
    /// The size of the whole body.
    public internal(set) var bodyLength: Int = 0
    /// Which of the server's connections carried it, counting from 0.
    public let connection: Int

    /// The target without its query.
    public var path: String { target.cut(at: "?").before }
    /// The body as UTF-8.
    public var text: String { String(decoding: body, as: UTF8.self) }
}

extension RecordedRequest {
    /// The first value of a query parameter, unescaped, with `+` read as a space.
    public func query(_ name: String) -> String? {
        Self.value(of: name, in: target.cut(at: "?").after ?? "")
    }

    /// The first value of a field, unescaped. It is nil unless the body is a URL-encoded form.
    public func formField(_ name: String) -> String? {
        guard headers.mediaType?.essence == MediaType.urlEncoded.essence else { return nil }
        return Self.value(of: name, in: text)
    }

    private static func value(of name: String, in pairs: String) -> String? {
        QueryPair.all(in: pairs).first { $0.name == name }?.value
    }
}
