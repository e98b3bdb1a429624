import ErrandCore
import Foundation

/// What a ``LoopbackServer`` does with one request.
public struct ScriptedReply: Sendable {
    /// How the end of the body is marked.
    public enum Framing: Sendable {
        /// With `Content-Length`.
        case length
        /// With chunked coding.
        case chunked
        /// By closing the connection.
        case untilClose
    }

    /// A moment in an exchange.
    public enum Phase: Hashable, Sendable {
        /// Before anything is read. Only a queued reply can act this early.
        case request
        /// After the request's head, before its body. Only a queued reply can act this early.
        case requestBody
        /// After the whole request, before any of the reply.
        case head
        /// Halfway through the head of the reply.
        case midHead
        /// After this many bytes of the reply's body.
        case body(after: Int)
        /// After the whole reply.
        case end
    }

    /// Something that goes wrong, or slowly.
    public enum Fault: Sendable {
        /// Close the connection in order.
        case close
        /// Reset the connection.
        case reset
        /// Do nothing more until the client leaves or the server stops.
        case stall
        /// Wait, and then go on.
        case delay(Duration)
        /// From here on, read and write `bytes` at a time with a wait before each.
        case drip(bytes: Int, every: Duration)
    }

    /// The status.
    public var status: HTTPStatus
    /// The headers. The one that the framing needs is added.
    public var headers: HTTPHeaders
    /// How the end of the body is marked.
    public var framing: Framing
    var rawHead: Data?
    var length: Int?
    var faults: [Phase: Fault] = [:]
    let chunk: @Sendable (Int) -> Data?

    /// A reply with a body in memory.
    public init(
        status: HTTPStatus = 200, headers: HTTPHeaders = [:], body: Data = Data(),
        framing: Framing = .length
    ) {
        self.init(status: status, headers: headers, length: body.count) { $0 == 0 ? body : nil }
        self.framing = framing
    }

    /// A reply whose body is made piece by piece, until `chunk` gives nil or the client leaves. It
    /// is chunked unless it has a `length`.
    public init(
        status: HTTPStatus = 200, headers: HTTPHeaders = [:], length: Int? = nil,
        chunk: @escaping @Sendable (_ index: Int) -> Data?
    ) {
        self.status = status
        self.headers = headers
        self.length = length
        self.chunk = chunk
        framing = length == nil ? .chunked : .length
    }

    /// A reply of JSON text.
    public static func json(
        _ text: String, status: HTTPStatus = 200, headers: HTTPHeaders = [:]
    ) -> ScriptedReply {
        ScriptedReply(status: status, headers: headers.labelled(.json), body: Data(text.utf8))
    }

    /// A reply of plain text.
    public static func text(
        _ text: String, status: HTTPStatus = 200, headers: HTTPHeaders = [:]
    ) -> ScriptedReply {
        ScriptedReply(status: status, headers: headers.labelled(.text), body: Data(text.utf8))
    }

    /// A redirect.
    public static func redirect(to location: String, status: HTTPStatus = 302) -> ScriptedReply {
        ScriptedReply(status: status, headers: ["Location": location])
    }

    /// Exactly these bytes, valid HTTP or not, then any that `chunk` makes, and then a close.
    public static func raw(
        _ bytes: Data, then chunk: @escaping @Sendable (_ index: Int) -> Data? = { _ in nil }
    ) -> ScriptedReply {
        var reply: ScriptedReply = ScriptedReply(chunk: chunk)
        (reply.rawHead, reply.framing) = (bytes, .untilClose)
        return reply
    }

    /// Exactly this text, valid HTTP or not, and then a close.
    public static func raw(_ text: String) -> ScriptedReply { raw(Data(text.utf8)) }

    /// The same reply with a fault at one phase.
    public func with(_ fault: Fault, at phase: Phase) -> ScriptedReply {
        var copy: ScriptedReply = self
        copy.faults[phase] = fault
        return copy
    }

    var head: Data {
        if let rawHead { return rawHead }
        var all: HTTPHeaders = headers
        switch framing {
        case _ where status == 204 || status == 304: break
        case .length: all["Content-Length"] = all["Content-Length"] ?? String(length ?? 0)
        case .chunked: all["Transfer-Encoding"] = "chunked"
        case .untilClose: all["Connection"] = "close"
        }
        let lines: String = all.map { "\($0.name): \($0.value)\r\n" }.joined()
        return Data("HTTP/1.1 \(status.code) \(status.reason)\r\n\(lines)\r\n".utf8)
    }
}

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
