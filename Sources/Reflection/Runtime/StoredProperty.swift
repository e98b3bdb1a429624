/// A stored property, as the Swift runtime describes it.
///
/// This is the only file that calls the runtime's reflection entry points. They are the ones behind
/// the standard library's `_forEachField`, and unlike key paths they cover classes and inherited,
/// private and generic properties.
///
/// Invariant: `offset` counts from the start of a struct, or from the address of an object.
struct StoredProperty {
    let name: String
    let type: Any.Type
    let offset: Int

    /// False for `weak` and `unowned` storage, which does not hold a plain value of `type`.
    let isStrong: Bool
    let isVariable: Bool

    /// Superclasses' properties come first. Nil unless `type` is a struct or a class.
    static func all(of type: Any.Type) -> [StoredProperty]? {
        guard type is AnyClass || metadataKind(type) == structKind else { return nil }
        return (0..<recursiveCount(type)).map { (index: Int) -> StoredProperty in
            var field = FieldMetadata()
            let fieldType = recursiveChildMetadata(type, index, &field)
            defer { field.freeName?(field.name) }
            return StoredProperty(
                name: field.name.map { String(cString: $0) } ?? "", type: fieldType,
                offset: recursiveChildOffset(type, index), isStrong: field.isStrong,
                isVariable: field.isVariable)
        }
    }

    /// Whether a subclass of a model takes more room than it but lists no more properties, as one
    /// does in a module without reflection metadata.
    static func areHidden(in type: Any.Type) -> Bool {
        guard let subclass = type as? AnyClass,
            let superclass = _getSuperclass(subclass), superclass is any Reflectable.Type
        else { return false }
        let isLarger = extents(subclass).positive > extents(superclass).positive
        return (isLarger && recursiveCount(subclass) == recursiveCount(superclass))
            || areHidden(in: superclass)
    }

    private static var structKind: UInt { 0x200 }
}

/// Laid out as the runtime's `_FieldReflectionMetadata`.
private struct FieldMetadata {
    var name: UnsafePointer<CChar>?
    var freeName: (@convention(c) (UnsafePointer<CChar>?) -> Void)?
    var isStrong: Bool = false
    var isVariable: Bool = false
}

@_silgen_name("_swift_getSwiftClassInstanceExtents")
private func extents(_ type: AnyClass) -> (negative: UInt, positive: UInt)

@_silgen_name("swift_getMetadataKind")
private func metadataKind(_ type: Any.Type) -> UInt

@_silgen_name("swift_reflectionMirror_recursiveCount")
private func recursiveCount(_ type: Any.Type) -> Int

@_silgen_name("swift_reflectionMirror_recursiveChildMetadata")
private func recursiveChildMetadata(
    _ type: Any.Type, _ index: Int, _ field: UnsafeMutablePointer<FieldMetadata>
) -> Any.Type

@_silgen_name("swift_reflectionMirror_recursiveChildOffset")
private func recursiveChildOffset(_ type: Any.Type, _ index: Int) -> Int
