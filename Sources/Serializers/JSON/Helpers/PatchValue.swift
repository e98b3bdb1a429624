/// A field of a PATCH body, which can be left alone, cleared or set.
///
/// An optional cannot say all three, because nil is left out when it is encoded.
public enum PatchValue<Wrapped> {
    /// The key is left out.
    case absent

    /// The key is sent with null.
    case null

    /// The key is sent with a value.
    case value(Wrapped)

    /// Sets the field to `value`, or clears it for nil.
    public init(_ value: Wrapped?) {
        self = value.map(PatchValue.value) ?? .null
    }

    /// The value, unless it is absent or null.
    public var value: Wrapped? {
        if case .value(let value) = self { value } else { nil }
    }
}

extension PatchValue: Sendable where Wrapped: Sendable {}
extension PatchValue: Equatable where Wrapped: Equatable {}
extension PatchValue: Hashable where Wrapped: Hashable {}

extension PatchValue: Decodable where Wrapped: Decodable {
    public init(from decoder: any Decoder) throws {
        self.init(try decoder.singleValueContainer().decode(Wrapped?.self))
    }
}

extension PatchValue: Encodable where Wrapped: Encodable {
    /// Throws for `absent` where no key can be left out, since null would clear the field.
    public func encode(to encoder: any Encoder) throws {
        var container = encoder.singleValueContainer()
        switch self {
        case .value(let value): try container.encode(value)
        case .null: try container.encodeNil()
        case .absent:
            throw EncodingError.invalidValue(
                self,
                EncodingError.Context(
                    codingPath: encoder.codingPath,
                    debugDescription: "Only a model's property can be absent."))
        }
    }
}

/// A value whose key may be missing, in a model that is mapped without `Codable`.
package protocol PossiblyAbsent {
    var isAbsent: Bool { get }
}

extension PatchValue: PossiblyAbsent {
    package var isAbsent: Bool {
        if case .absent = self { true } else { false }
    }
}

// Synthesized conformances choose these overloads, with any coder.

extension KeyedDecodingContainer {
    /// Reads a missing key as `absent`.
    public func decode<Wrapped: Decodable>(
        _ type: PatchValue<Wrapped>.Type, forKey key: Key
    ) throws -> PatchValue<Wrapped> {
        contains(key) ? PatchValue(try decodeIfPresent(Wrapped.self, forKey: key)) : .absent
    }
}

extension KeyedEncodingContainer {
    /// Leaves the key out for `absent`.
    public mutating func encode<Wrapped: Encodable>(
        _ value: PatchValue<Wrapped>, forKey key: Key
    ) throws {
        switch value {
        case .absent: break
        case .null: try encodeNil(forKey: key)
        case .value(let wrapped): try encode(wrapped, forKey: key)
        }
    }
}
