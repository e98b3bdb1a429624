import Foundation

/// A buffered reply, and the means to decode it.
public struct Reply: Sendable {
    /// The request as the call began it, before the interceptors.
    public let request: HTTPRequest
    /// The reply as the interceptors left it.
    public internal(set) var response: HTTPResponse
    /// Whether the call's validation accepts the status.
    let isAccepted: Bool
    let attempts: Int
    let timings: Timings
    let serializers: SerializerRegistry
    var context: SerializerContext

    /// The bytes of the body, inflated.
    public var data: Data { response.body.data ?? Data() }

    /// Decodes the body with the call's serializers and styles.
    public func decode<Value>(_ type: Value.Type) throws -> Value {
        try serializers.decode(type, from: data, head: response.head, context: context)
    }

    /// Makes a call's result: by the type itself if it is a ``ReplyModel``, or else by a serializer.
    package func result<Value>(_ type: Value.Type) throws -> Value {
        guard let model: any ReplyModel.Type = type as? any ReplyModel.Type,
            let value: Value = try build(model) as? Value
        else { return try decode(type) }
        return value
    }

    private func build<Model: ReplyModel>(_ type: Model.Type) throws -> Any {
        do {
            try Model.vet(response.head)
        } catch {
            throw ClientError(
                .validation, "\(type) refused the reply: \(ClientError.describe(error))",
                cause: error)
        }
        var model: Model = try Model.make(from: self)
        model.didArrive(in: self)
        return model
    }
}

/// A result type that takes part in its own making. Each requirement has a default.
public protocol ReplyModel {
    /// Throws to fail the call before the body is decoded.
    static func vet(_ head: HTTPResponse.Head) throws

    /// Builds a value from the raw reply. By default a serializer decodes it.
    static func make(from reply: Reply) throws -> Self

    /// Runs on the new value, before the caller gets it.
    mutating func didArrive(in reply: Reply)
}

extension ReplyModel {
    public static func vet(_ head: HTTPResponse.Head) throws {}

    public static func make(from reply: Reply) throws -> Self { try reply.decode(Self.self) }

    public mutating func didArrive(in reply: Reply) {}
}

extension Optional: ReplyModel where Wrapped: ReplyModel {
    public static func make(from reply: Reply) throws -> Wrapped? {
        reply.data.isEmpty || reply.data == Data("null".utf8) ? nil : try reply.result(Wrapped.self)
    }
}

/// A result type of ours that holds other results.
protocol ResultWrapper: ReplyModel {
    static var shape: ResultShape { get }
}

/// What a call must know about its result type before it is sent.
struct ResultShape {
    /// The types that a serializer must be able to decode.
    var decodedTypes: [Any.Type] = []
    /// Whether a reply with a failed status can be a result.
    var takesFailures: Bool = false

    init(_ type: Any.Type) {
        if type is any ReplyModel.Type {
            if let wrapper: any ResultWrapper.Type = type as? any ResultWrapper.Type {
                self = wrapper.shape
            }
        } else {
            decodedTypes = [type]
        }
    }
}

/// Carries a value that was just decoded to the caller's isolation.
///
/// Invariant: the value is made by a Sendable serializer from Sendable bytes, so nothing else
/// refers to it, and it is taken out once.
package struct Fresh<Value>: @unchecked Sendable {
    package let value: Value

    package init(value: Value) {
        self.value = value
    }
}
