import ErrandHTTP

/// Reads an array's elements in order. An element that fails to decode stays the current one, so
/// that another type can be tried.
struct JSONArrayDecoder: UnkeyedDecodingContainer {
    private let array: JSONNode

    // Narrow, so that the container fits in an existential's own storage.
    private var position: UInt32 = 0
    private var token: UInt32

    init(_ array: JSONNode) {
        self.array = array
        token = UInt32(truncatingIfNeeded: array.firstElement.index)
    }

    var codingPath: [any CodingKey] { array.codingPath }
    var count: Int? { array.count }
    var currentIndex: Int { Int(position) }
    var isAtEnd: Bool { currentIndex >= array.count }

    @inline(__always)
    private mutating func next<Value>(_ read: (JSONNode) throws -> Value) throws -> Value {
        guard !isAtEnd else { throw endReached(Value.self) }
        let element = array.node(at: Int(token))
        let value = try read(element)
        token = UInt32(truncatingIfNeeded: element.nextElement.index)
        position += 1
        return value
    }

    private func endReached(_ type: Any.Type) -> any Error {
        DecodingError.valueNotFound(
            type,
            DecodingError.Context(
                codingPath: codingPath + [VerbatimKey(intValue: currentIndex)],
                debugDescription: "Expected another element but found the end of the array."))
    }

    mutating func decodeNil() throws -> Bool {
        guard isAtEnd || array.node(at: Int(token)).isNull else { return false }
        return try next { _ in true }
    }

    mutating func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
        try next { try $0.decode(type) }
    }

    mutating func nestedContainer<Key: CodingKey>(
        keyedBy type: Key.Type
    ) throws -> KeyedDecodingContainer<Key> {
        try next { try JSONValueDecoder(node: $0).container(keyedBy: type) }
    }

    mutating func nestedUnkeyedContainer() throws -> any UnkeyedDecodingContainer {
        try next { try JSONValueDecoder(node: $0).unkeyedContainer() }
    }

    mutating func superDecoder() throws -> any Decoder {
        try next { JSONValueDecoder(node: $0) }
    }

    mutating func decode(_: Bool.Type) throws -> Bool { try next { try $0.bool() } }
    mutating func decode(_: String.Type) throws -> String { try next { try $0.string() } }
    mutating func decode(_: Double.Type) throws -> Double { try next { try $0.double() } }
    mutating func decode(_: Float.Type) throws -> Float { try next { try $0.float() } }
    mutating func decode(_: Int.Type) throws -> Int { try next { try $0.integer() } }
    mutating func decode(_: Int8.Type) throws -> Int8 { try next { try $0.integer() } }
    mutating func decode(_: Int16.Type) throws -> Int16 { try next { try $0.integer() } }
    mutating func decode(_: Int32.Type) throws -> Int32 { try next { try $0.integer() } }
    mutating func decode(_: Int64.Type) throws -> Int64 { try next { try $0.integer() } }
    mutating func decode(_: UInt.Type) throws -> UInt { try next { try $0.integer() } }
    mutating func decode(_: UInt8.Type) throws -> UInt8 { try next { try $0.integer() } }
    mutating func decode(_: UInt16.Type) throws -> UInt16 { try next { try $0.integer() } }
    mutating func decode(_: UInt32.Type) throws -> UInt32 { try next { try $0.integer() } }
    mutating func decode(_: UInt64.Type) throws -> UInt64 { try next { try $0.integer() } }

    @available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *)
    mutating func decode(_: Int128.Type) throws -> Int128 { try next { try $0.integer() } }

    @available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *)
    mutating func decode(_: UInt128.Type) throws -> UInt128 { try next { try $0.integer() } }
}
