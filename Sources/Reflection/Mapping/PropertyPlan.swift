import ErrandSerializers

extension JSONRecord.Field {
    /// How one stored property is read and written. `defaults` is the storage of a new model.
    ///
    /// Invariant: `mapping` is for the property's type.
    init(
        _ property: ModelLayout.Property, key: String, mapping: Mapping, defaults: UnsafeRawPointer
    ) {
        self.init(
            name: property.name, key: key, offset: property.offset, reader: mapping.reader,
            writer: mapping.writer)
        plainType = mapping.isCodable ? property.type : nil
        keepsValueOnNull = property.options.isNullable

        if let optional = property.type as? any OptionalType.Type {
            let isNil: (UnsafeRawPointer) -> Bool = Self.isNil(optional)
            // A nil that is left out reads back as the default, so it is written unless the default
            // is nil too.
            isLeftOut = isNil(defaults + offset) ? isNil : nil
            isRequired = false
        } else if let patch = property.type as? any PossiblyAbsent.Type {
            isLeftOut = Self.isAbsent(patch)
            isRequired = false
        } else {
            isRequired = !property.options.isOmittable
        }
    }

    private static func isNil<Value: OptionalType>(_: Value.Type) -> (UnsafeRawPointer) -> Bool {
        { $0.assumingMemoryBound(to: Value.self).pointee.isNil }
    }

    private static func isAbsent<Value: PossiblyAbsent>(_: Value.Type) -> (UnsafeRawPointer) -> Bool
    {
        { $0.assumingMemoryBound(to: Value.self).pointee.isAbsent }
    }
}
