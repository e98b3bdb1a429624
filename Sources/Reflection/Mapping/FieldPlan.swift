import ErrandSerializers

/// How one stored property is read and written.
///
/// Invariant: every closure is for the property's type, and is given the property's address.
struct FieldPlan {
    typealias Assign = (JSONNode, UnsafeMutableRawPointer) throws -> Void

    let name: String
    let offset: Int
    let key: JSONKey
    let isRequired: Bool
    let keepsDefaultOnNull: Bool

    /// Replaces the property's value, or leaves it valid and throws.
    let assign: Assign
    let write: (UnsafeRawPointer, JSONOutput) throws -> Void

    /// Nil when the key is always written.
    let isLeftOut: ((UnsafeRawPointer) -> Bool)?

    /// `defaults` is the storage of a newly made model.
    init(
        _ property: ModelLayout.Property, key: String, mapping: Mapping,
        defaults: UnsafeRawPointer, owner: ModelPlan
    ) {
        name = property.name
        offset = property.offset
        self.key = owner.store(key: key)
        keepsDefaultOnNull = property.options.isNullable
        write = mapping.writer.write

        func assigning<Value>(_ type: Value.Type) -> Assign { mapping.reader.assigning(type) }
        assign = _openExistential(property.type, do: assigning)

        let isAbsent: ((UnsafeRawPointer) -> Bool)? =
            (property.type as? any AnyOptional.Type)?.isNil
            ?? (property.type as? any PossiblyAbsent.Type).map { Self.isAbsent($0) }
        isRequired = isAbsent == nil && !property.options.isOmittable
        // A nil that is left out would read back as the default, so it is written unless the
        // default is nil too.
        let writesNil: Bool =
            property.type is any AnyOptional.Type && isAbsent?(defaults + offset) == false
        isLeftOut = writesNil ? nil : isAbsent
    }

    private static func isAbsent<Value: PossiblyAbsent>(
        _ type: Value.Type
    ) -> (UnsafeRawPointer) -> Bool {
        { $0.assumingMemoryBound(to: type).pointee.isAbsent }
    }
}

private protocol AnyOptional {
    static var isNil: (UnsafeRawPointer) -> Bool { get }
}

extension Optional: AnyOptional {
    fileprivate static var isNil: (UnsafeRawPointer) -> Bool {
        { $0.assumingMemoryBound(to: Self.self).pointee == nil }
    }
}

extension JSONReader {
    /// Reads over a value that is already there.
    fileprivate func assigning<Value>(_ type: Value.Type) -> FieldPlan.Assign {
        if _isPOD(type) { return read }
        return { (node: JSONNode, slot: UnsafeMutableRawPointer) in
            slot.assumingMemoryBound(to: type).pointee = try value(of: node)
        }
    }
}
