/// Writes values of one type, which only the maker of the writer knows.
///
/// Invariant: `write` is given the address of an initialized value of that type, which it leaves
/// unchanged. The closure captures nothing mutable.
package struct JSONWriter: @unchecked Sendable {
    package let write: (UnsafeRawPointer, JSONOutput) throws -> Void

    package init(_ write: @escaping (UnsafeRawPointer, JSONOutput) throws -> Void) {
        self.write = write
    }

    /// `Value` must be the writer's type.
    @inline(__always)
    package func write<Value>(value: Value, to output: JSONOutput) throws {
        try withUnsafePointer(to: value) { try write(UnsafeRawPointer($0), output) }
    }

    /// Nil when the type's own `encode(to:)` has to write it.
    static func builtIn(for type: any Encodable.Type) -> JSONWriter? {
        JSONScalars.table[ObjectIdentifier(type)]?.writer
            ?? (type as? any WritableContainer.Type)?.writer
    }

    package static func encodable<Value: Encodable>(_ type: Value.Type) -> JSONWriter {
        builtIn(for: type)
            ?? JSONWriter { (address: UnsafeRawPointer, output: JSONOutput) in
                try output.encodeByConformance(address.assumingMemoryBound(to: type).pointee)
            }
    }

    @inline(__always)
    static func scalar<Value: JSONScalar>(_ type: Value.Type) -> JSONWriter {
        JSONWriter { (address: UnsafeRawPointer, output: JSONOutput) in
            try address.assumingMemoryBound(to: Value.self).pointee.write(to: output)
        }
    }

    package static func optional<Wrapped>(of type: Wrapped.Type, _ wrapped: JSONWriter)
        -> JSONWriter
    {
        JSONWriter { (address: UnsafeRawPointer, output: JSONOutput) in
            guard let value: Wrapped = address.assumingMemoryBound(to: Wrapped?.self).pointee else {
                return output.writeNull()
            }
            try wrapped.write(value: value, to: output)
        }
    }

    package static func array<Element>(of type: Element.Type, _ element: JSONWriter) -> JSONWriter {
        JSONWriter { (address: UnsafeRawPointer, output: JSONOutput) in
            try address.assumingMemoryBound(to: [Element].self).pointee.withUnsafeBufferPointer {
                (elements: UnsafeBufferPointer<Element>) in
                try output.writeArray(count: elements.count) {
                    try element.write(elements.baseAddress.unsafelyUnwrapped + $0, output)
                }
            }
        }
    }

    /// Keys are sorted, so that one value always gives one text.
    package static func dictionary<Key: JSONDictionaryKey, Value>(
        of type: [Key: Value].Type, _ value: JSONWriter
    ) -> JSONWriter {
        JSONWriter { (address: UnsafeRawPointer, output: JSONOutput) in
            let dictionary: [Key: Value] = address.assumingMemoryBound(to: type).pointee
            let values: [Value] = Array(dictionary.values)
            let names: [(offset: Int, element: String)] =
                dictionary.keys.map(\.description).enumerated().sorted { $0.element < $1.element }
            try output.beginObject()
            for (position, name) in names {
                output.separate()
                output.writeSeparatedKey(name)
                try value.write(value: values[position], to: output)
            }
            output.endObject()
        }
    }
}

private protocol WritableContainer {
    static var writer: JSONWriter? { get }
}

extension Optional: WritableContainer where Wrapped: Encodable {
    fileprivate static var writer: JSONWriter? {
        .optional(of: Wrapped.self, .encodable(Wrapped.self))
    }
}

extension Array: WritableContainer where Element: Encodable {
    fileprivate static var writer: JSONWriter? {
        .array(of: Element.self, .encodable(Element.self))
    }
}

extension Dictionary: WritableContainer where Value: Encodable {
    fileprivate static var writer: JSONWriter? {
        if Key.self == String.self {
            return .dictionary(of: [String: Value].self, .encodable(Value.self))
        }
        return Key.self == Int.self
            ? .dictionary(of: [Int: Value].self, .encodable(Value.self)) : nil
    }
}
