/// An enum's case, or a raw value that this version of the app does not know, which is kept and
/// written back as it came.
public enum OpenEnum<Known: RawRepresentable>: RawRepresentable {
    /// One of the enum's cases.
    case known(Known)

    /// Any other raw value.
    case unknown(Known.RawValue)

    public init(rawValue: Known.RawValue) {
        self = Known(rawValue: rawValue).map(OpenEnum.known) ?? .unknown(rawValue)
    }

    public var rawValue: Known.RawValue {
        switch self {
        case .known(let value): value.rawValue
        case .unknown(let rawValue): rawValue
        }
    }

    /// The case, if the enum has one for the raw value.
    public var known: Known? { Known(rawValue: rawValue) }
}

extension OpenEnum: Sendable where Known: Sendable, Known.RawValue: Sendable {}
extension OpenEnum: Equatable where Known.RawValue: Equatable {}
extension OpenEnum: Hashable where Known.RawValue: Hashable {}

extension OpenEnum: Decodable where Known.RawValue: Decodable {
    public init(from decoder: any Decoder) throws {
        self.init(rawValue: try decoder.singleValueContainer().decode(Known.RawValue.self))
    }
}

extension OpenEnum: Encodable where Known.RawValue: Encodable {
    public func encode(to encoder: any Encoder) throws {
        var container = encoder.singleValueContainer()
        try container.encode(rawValue)
    }
}
