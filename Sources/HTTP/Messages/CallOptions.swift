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

/// An option of the library's own, which says nothing about the response that a request will get.
package protocol PrivateCallOptionKey: CallOptionKey {}

/// Typed options, stored by their keys.
public struct CallOptions: Sendable {
    /// A class, so that copies of a value are known to be equal even if it is not `Equatable`.
    private final class Option: Sendable {
        let key: any CallOptionKey.Type
        let value: any Sendable

        init(key: any CallOptionKey.Type, value: any Sendable) {
            self.key = key
            self.value = value
        }

        func equals(_ other: Option?) -> Bool {
            func compare<Value: Equatable>(_ value: Value) -> Bool {
                other.map { value == $0.value as? Value } ?? false
            }
            if self === other || key is any PrivateCallOptionKey.Type { return true }
            guard let value = value as? any Equatable else { return false }
            return compare(value)
        }
    }

    private var values: [ObjectIdentifier: Option] = [:]

    /// Makes options that are all at their defaults.
    public init() {}

    /// The value of an option.
    @inlinable public subscript<Key: CallOptionKey>(key: Key.Type) -> Key.Value {
        get {
            guard let stored = stored(for: ObjectIdentifier(key)) else { return Key.defaultValue }
            return stored as? Key.Value ?? Key.defaultValue
        }
        set { store(newValue, for: key) }
    }

    @usableFromInline func stored(for key: ObjectIdentifier) -> (any Sendable)? {
        values[key]?.value
    }

    @usableFromInline mutating func store(_ value: any Sendable, for key: any CallOptionKey.Type) {
        values[ObjectIdentifier(key)] = Option(key: key, value: value)
    }

    package func overriding(_ base: CallOptions) -> CallOptions {
        if base.values.isEmpty { return self }
        var result = base
        result.values.merge(values) { $1 }
        return result
    }

    /// Whether an interceptor is sure to read the same in both.
    package func isInterchangeable(with other: CallOptions) -> Bool {
        values.allSatisfy { $1.equals(other.values[$0]) }
            && other.values.allSatisfy { $1.equals(values[$0]) }
    }
}

extension CallOptions: CustomStringConvertible, CustomReflectable {
    /// The names of the options that are set, and never their values.
    public var description: String {
        "CallOptions(\(values.values.map { "\($0.key)" }.sorted().joined(separator: ", ")))"
    }

    public var customMirror: Mirror { Mirror(self, children: [:]) }
}
