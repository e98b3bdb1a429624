import ErrandCore
import Foundation

/// Reads the raw bytes of a reply as `Data`, and sends `Data` or an `HTTPBody` as it is.
public struct DataSerializer: InboundSerializer, OutboundSerializer {
    /// Makes the serializer.
    public init() {}

    public var format: BodyFormat { .binary }

    public func canDecode(_ type: Any.Type) -> Bool { type == Data.self }

    public func decode<Value>(
        _ type: Value.Type, from data: Data, head: HTTPResponse.Head, context: SerializerContext
    ) throws -> Value {
        try cast(data)
    }

    public func canEncode(_ arguments: [BodyArgument], context: SerializerContext) -> Bool {
        arguments.soleValue.map { type(of: $0) == Data.self || type(of: $0) == HTTPBody.self }
            ?? false
    }

    public func encode(
        _ arguments: [BodyArgument], into request: inout HTTPRequest, context: SerializerContext
    ) throws {
        let value: any Sendable = arguments.soleValue ?? ()
        request.body = try (value as? Data).map { HTTPBody($0) } ?? cast(value)
        request.headers["Content-Type"] =
            request.headers["Content-Type"] ?? MediaType.binary.essence
    }
}

/// Ignores the body of a reply whose result type is `Void`.
public struct VoidSerializer: InboundSerializer {
    /// Makes the serializer.
    public init() {}

    public var format: BodyFormat { .binary }

    public func canDecode(_ type: Any.Type) -> Bool { type == Void.self }

    public func decode<Value>(
        _ type: Value.Type, from data: Data, head: HTTPResponse.Head, context: SerializerContext
    ) throws -> Value {
        try cast(())
    }
}
