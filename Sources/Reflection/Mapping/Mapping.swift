import ErrandSerializers

/// How one type is read and written.
///
/// Invariant: the reader and the writer are for the same type.
struct Mapping: Sendable {
    let reader: JSONReader
    let writer: JSONWriter

    /// Whether this is no more than the type's `Codable` conformance.
    var isCodable: Bool = false

    static func codable<Value: Codable>(_ type: Value.Type) -> Mapping {
        Mapping(reader: .decodable(type), writer: .encodable(type), isCodable: true)
    }

    /// The mapping of `Value` by way of `Wire`, which must be this mapping's type.
    func converted<Wire, Value>(
        decode: @escaping (Wire, JSONNode) throws -> Value,
        encode: @escaping (Value, JSONOutput) throws -> Wire
    ) -> Mapping {
        Mapping(
            reader: JSONReader(of: Value.self) { (node: JSONNode, slot: UnsafeMutableRawPointer) in
                slot.initializeMemory(as: Value.self, to: try decode(reader.value(of: node), node))
            },
            writer: JSONWriter { (address: UnsafeRawPointer, output: JSONOutput) in
                let value = address.assumingMemoryBound(to: Value.self).pointee
                try writer.write(value: try encode(value, output), to: output)
            })
    }

    static func transformed<Conversion: Transforming>(by transformer: Conversion) -> Mapping {
        codable(Conversion.Wire.self).converted {
            (wire: Conversion.Wire, node: JSONNode) throws -> Conversion.Value in
            do {
                return try transformer.decode(wire)
            } catch DecodingError.dataCorrupted(let context),
                DecodingError.typeMismatch(_, let context)
            {
                // The transformer cannot know the path.
                throw node.corrupted(context.debugDescription, cause: context.underlyingError)
            } catch {
                throw node.corrupted("The transformer refused the value.", cause: error)
            }
        } encode: { (value: Conversion.Value, output: JSONOutput) throws -> Conversion.Wire in
            do {
                return try transformer.encode(value)
            } catch {
                throw output.invalid(
                    "The transformer refused the value.", value: value, cause: error)
            }
        }
    }

    /// For an enum that has raw values and is not `Codable`.
    static func raw<Value: RawRepresentable>(_ type: Value.Type) -> Mapping? {
        guard let rawType = Value.RawValue.self as? any Codable.Type else { return nil }
        return codable(rawType).converted { (raw: Value.RawValue, node: JSONNode) throws -> Value in
            guard let value = Value(rawValue: raw) else {
                throw node.corrupted("The value is not a case of \(Value.self).")
            }
            return value
        } encode: { (value: Value, _) -> Value.RawValue in
            value.rawValue
        }
    }
}

extension Transforming {
    var valueType: Any.Type { Value.self }
}
