import Foundation

/// A decoded result with the reply that it came from.
public struct Response<Value> {
    /// The decoded result.
    public let value: Value
    private let reply: Reply

    init(_ value: Value, _ reply: Reply) {
        self.value = value
        self.reply = reply
    }

    /// The status.
    public var status: HTTPStatus { reply.response.status }
    /// The headers.
    public var headers: HTTPHeaders { reply.response.headers }
    /// The bytes of the body, inflated.
    public var data: Data { reply.data }
    /// The request as the call began it, before the interceptors.
    public var request: HTTPRequest { reply.request }
    /// The URL that answered, after any redirects.
    public var url: URL { redirects.last?.target ?? request.url }
    /// The redirects that were followed, in order.
    public var redirects: [Redirect] { reply.response.redirects }
    /// How many times the request was tried. Following a redirect is not another try.
    public var attempts: Int { reply.attempts }
    /// The protocol that carried the reply, if the transport knows it.
    public var version: HTTPVersion? { reply.response.version }
}

extension Response: Sendable where Value: Sendable {}

/// A buffered reply, and the means to decode it.
package struct Reply: Sendable {
    let request: HTTPRequest
    let response: HTTPResponse
    let data: Data
    let attempts: Int
    let serializers: SerializerRegistry
    var context: SerializerContext

    func decode<Value>(_ type: Value.Type) throws -> Value {
        try serializers.decode(type, from: data, head: response.head, context: context)
    }
}

/// Carries a value that was just decoded to the caller's isolation.
///
/// Invariant: the value is made by a Sendable serializer from Sendable bytes, so nothing else
/// refers to it, and it is taken out once.
package struct Fresh<Value>: @unchecked Sendable {
    package let value: Value
}
