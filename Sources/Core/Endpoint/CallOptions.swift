/// Declares a typed option that endpoints carry to interceptors and serializers.
///
/// ```swift
/// enum Audited: CallOptionKey {
///     static let defaultValue: Bool = false
/// }
/// ```
public protocol CallOptionKey: SendableMetatype {
    /// The option's type.
    associatedtype Value: Sendable

    /// The value where neither the endpoint nor the client sets one.
    static var defaultValue: Value { get }
}

/// Typed options, stored by their keys.
public struct CallOptions: Sendable {
    private var values: [ObjectIdentifier: any Sendable] = [:]

    /// Makes options that are all at their defaults.
    public init() {}

    /// The value of an option.
    public subscript<Key: CallOptionKey>(key: Key.Type) -> Key.Value {
        get {
            guard let stored: any Sendable = values[ObjectIdentifier(key)] else {
                return Key.defaultValue
            }
            return stored as? Key.Value ?? Key.defaultValue
        }
        set { values.updateValue(newValue, forKey: ObjectIdentifier(key)) }
    }

    func overriding(_ base: CallOptions) -> CallOptions {
        if base.values.isEmpty { return self }
        var result: CallOptions = base
        result.values.merge(values) { $1 }
        return result
    }
}
