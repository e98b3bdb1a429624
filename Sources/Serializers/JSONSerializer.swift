import ErrandCore
import Foundation

/// Reads any `Decodable` type and writes any `Encodable` value as JSON.
///
/// It reads a reply whatever its label, because servers often label JSON wrongly or not at all.
/// When an endpoint asks for JSON, its fields go out as one object.
public struct JSONSerializer: InboundSerializer, OutboundSerializer {
    private let coder: JSONCoder?

    /// Makes a serializer that follows each call's key and date styles, or always uses `coder`.
    public init(coder: JSONCoder? = nil) {
        self.coder = coder
    }

    public var format: BodyFormat { .json }

    public func canDecode(_ type: Any.Type) -> Bool { type is any Decodable.Type }

    public func decode<Value>(
        _ type: Value.Type, from data: Data, head: HTTPResponse.Head, context: SerializerContext
    ) throws -> Value {
        let decodable: any Decodable.Type = try cast(type)
        let value: any Decodable = try coder(for: context).decode(decodable, from: data)
        return try cast(value)
    }

    public func canEncode(_ arguments: [BodyArgument], context: SerializerContext) -> Bool {
        if let value: any Sendable = arguments.soleValue { return value is any Encodable }
        return context.format == .json && arguments.allSatisfy(\.isEncodableField)
    }

    public func encode(
        _ arguments: [BodyArgument], into request: inout HTTPRequest, context: SerializerContext
    ) throws {
        let value: any Encodable = try cast(arguments.soleValue ?? FieldObject(fields: arguments))
        request.setJSON(try coder(for: context).encode(value))
    }

    private func coder(for context: SerializerContext) -> JSONCoder {
        coder ?? JSONCoder(keys: context.keys, dates: context.dates)
    }
}

extension HTTPRequest {
    /// Keeps a JSON type that the client has set, such as `application/vnd.api+json`.
    package mutating func setJSON(_ data: Data) {
        body = HTTPBody(data)
        if headers.mediaType?.isJSON != true { headers["Content-Type"] = MediaType.json.essence }
    }
}

/// Fields as the members of an object. As in a form, nil is left out.
private struct FieldObject: Encodable, Sendable {
    let fields: [BodyArgument]

    func encode(to encoder: any Encoder) throws {
        var container: KeyedEncodingContainer<VerbatimKey> = encoder.container(
            keyedBy: VerbatimKey.self)
        var names: Set<String> = []
        for field: BodyArgument in fields {
            guard let name: String = field.name,
                let value: any Encodable = field.value as? any Encodable,
                !isNil(value)
            else { continue }
            guard names.insert(name).inserted else {
                throw ClientError(
                    .encoding, "a JSON object cannot hold the field \(name.quoted) twice")
            }
            try container.encode(value, forKey: VerbatimKey(stringValue: name))
        }
    }
}
