import ErrandHTTP

/// A struct or class whose stored `var` properties map to and from JSON with no mapping code.
///
/// Constants and `lazy`, `weak` and `unowned` properties are left out. Decoding starts from
/// `init()` and writes to storage directly, so `didSet` does not run.
public protocol Reflectable: DeepCopyable {
    /// A model with its default values.
    init()

    /// Changes how single properties are mapped. Its result is remembered.
    static func configure(_ properties: inout PropertyConfig)

    /// Runs after the properties have been decoded. It may change them, or refuse them.
    mutating func didDecode() throws
}

extension Reflectable {
    public static func configure(_ properties: inout PropertyConfig) {}

    public mutating func didDecode() throws {}

    /// A copy of the mapped properties, and of the models in them. It throws for a cycle.
    public func deepCopy() throws -> Self {
        var copier = Copier()
        return try copier.copy(self)
    }
}

/// The base class of models that map to and from JSON, inherited properties included.
open class Reflection: Reflectable {
    /// A model with its default values.
    public required init() {}

    /// Changes how single properties are mapped. Call `super` to keep a superclass's settings.
    open class func configure(_ properties: inout PropertyConfig) {}

    /// Runs after the properties have been decoded. It may change them, or refuse them.
    open func didDecode() throws {}
}
