/// Reads values of one type, which only the maker of the reader knows.
///
/// Values go straight to their final place, so that arrays and reflected models are filled without
/// generic code for each element.
///
/// Invariant: `read` is given uninitialized memory for that type, and initializes it unless it
/// throws. The closure captures nothing mutable.
package struct JSONReader: @unchecked Sendable {
    package let read: (JSONNode, UnsafeMutableRawPointer) throws -> Void

    package init(_ read: @escaping (JSONNode, UnsafeMutableRawPointer) throws -> Void) {
        self.read = read
    }

    /// `Value` must be the reader's type.
    @inline(__always)
    package func value<Value>(of node: JSONNode, as type: Value.Type = Value.self) throws -> Value {
        try withUnsafeTemporaryAllocation(
            byteCount: MemoryLayout<Value>.stride, alignment: MemoryLayout<Value>.alignment
        ) { (buffer: UnsafeMutableRawBufferPointer) in
            let slot: UnsafeMutableRawPointer = buffer.baseAddress.unsafelyUnwrapped
            try read(node, slot)
            return slot.assumingMemoryBound(to: Value.self).move()
        }
    }

    /// Nil when the type's own `init(from:)` has to read it.
    static func builtIn(for type: any Decodable.Type) -> JSONReader? {
        JSONScalars.table[ObjectIdentifier(type)]?.reader
            ?? (type as? any ReadableContainer.Type)?.reader
    }

    package static func decodable<Value: Decodable>(_ type: Value.Type) -> JSONReader {
        builtIn(for: type)
            ?? JSONReader { (node: JSONNode, slot: UnsafeMutableRawPointer) in
                slot.initializeMemory(as: type, to: try Value(from: JSONValueDecoder(node: node)))
            }
    }

    @inline(__always)
    static func scalar<Value: JSONScalar>(_ type: Value.Type) -> JSONReader {
        JSONReader { (node: JSONNode, slot: UnsafeMutableRawPointer) in
            slot.initializeMemory(as: Value.self, to: try Value.read(node))
        }
    }

    package static func optional<Wrapped>(of type: Wrapped.Type, _ wrapped: JSONReader)
        -> JSONReader
    {
        JSONReader { (node: JSONNode, slot: UnsafeMutableRawPointer) in
            slot.initializeMemory(
                as: Wrapped?.self, to: node.isNull ? .none : .some(try wrapped.value(of: node)))
        }
    }

    package static func array<Element>(of type: Element.Type, _ element: JSONReader) -> JSONReader {
        JSONReader { (node: JSONNode, slot: UnsafeMutableRawPointer) in
            slot.initializeMemory(as: [Element].self, to: try node.array(element.read))
        }
    }

    package static func dictionary<Key: JSONDictionaryKey, Value>(
        of type: [Key: Value].Type, _ value: JSONReader
    ) -> JSONReader {
        JSONReader { (node: JSONNode, slot: UnsafeMutableRawPointer) in
            try node.requireObject(for: type)
            var result: [Key: Value] = Dictionary(minimumCapacity: node.count)
            try node.forEachMember { (name: String, member: JSONNode) in
                guard let key: Key = Key(name) else { throw member.invalidKey(Key.self) }
                if result.index(forKey: key) == nil {
                    result.updateValue(try value.value(of: member), forKey: key)
                }
            }
            slot.initializeMemory(as: type, to: result)
        }
    }
}

/// The key types whose dictionaries the engine reads and writes itself.
package protocol JSONDictionaryKey: Hashable, Comparable, LosslessStringConvertible {}

extension String: JSONDictionaryKey {}
extension Int: JSONDictionaryKey {}

extension JSONNode {
    package func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
        if let reader: JSONReader = document.context.caches.reader(for: type) {
            return try reader.value(of: self)
        }
        return try Value(from: JSONValueDecoder(node: self))
    }

    /// `read` initializes one element's memory, as a `JSONReader` does.
    @inline(__always)
    func array<Element>(
        _ read: (JSONNode, UnsafeMutableRawPointer) throws -> Void
    ) throws -> [Element] {
        try requireArray(for: [Element].self)
        let count: Int = count
        guard count > 0 else { return [] }
        return try Array(unsafeUninitializedCapacity: count) {
            (buffer: inout UnsafeMutableBufferPointer<Element>, filled: inout Int) in
            var slot: UnsafeMutableRawPointer = .init(buffer.baseAddress.unsafelyUnwrapped)
            var element: Int = firstElement.index
            while filled < count {
                try read(node(at: element), slot)
                filled &+= 1
                slot += MemoryLayout<Element>.stride
                element = node(at: element).nextElement.index
            }
        }
    }

    fileprivate func invalidKey(_ type: Any.Type) -> any Error {
        DecodingError.typeMismatch(
            type,
            DecodingError.Context(
                codingPath: codingPath, debugDescription: "The key is not a valid \(type)."))
    }
}

private protocol ReadableContainer {
    static var reader: JSONReader? { get }
}

extension Optional: ReadableContainer where Wrapped: Decodable {
    fileprivate static var reader: JSONReader? {
        .optional(of: Wrapped.self, .decodable(Wrapped.self))
    }
}

extension Array: ReadableContainer where Element: Decodable {
    fileprivate static var reader: JSONReader? {
        .array(of: Element.self, .decodable(Element.self))
    }
}

extension Dictionary: ReadableContainer where Value: Decodable {
    fileprivate static var reader: JSONReader? {
        if Key.self == String.self {
            return .dictionary(of: [String: Value].self, .decodable(Value.self))
        }
        return Key.self == Int.self
            ? .dictionary(of: [Int: Value].self, .decodable(Value.self)) : nil
    }
}
