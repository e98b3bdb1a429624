/// A value that need not be `Sendable` to be a request's body, because it can be copied at once.
public protocol DeepCopyable: SendableMetatype {
    /// An equal value that later changes to this one cannot reach.
    func deepCopy() throws -> Self
}

extension DeepCopyable {
    /// A copy that may cross threads. Serializers see it as the type that it is.
    ///
    /// Invariant: nothing else refers to the copy, and whoever holds the result only reads it.
    package func snapshot() throws -> any Sendable {
        // `Sendable` has no form at run time, so the two existentials are laid out alike.
        unsafeBitCast(try deepCopy() as Any, to: (any Sendable).self)
    }
}

extension Optional: DeepCopyable where Wrapped: DeepCopyable {
    public func deepCopy() throws -> Wrapped? { try map { try $0.deepCopy() } }
}

extension Array: DeepCopyable where Element: DeepCopyable {
    public func deepCopy() throws -> [Element] { try map { try $0.deepCopy() } }
}

extension Dictionary: DeepCopyable where Value: DeepCopyable {
    public func deepCopy() throws -> [Key: Value] { try mapValues { try $0.deepCopy() } }
}
