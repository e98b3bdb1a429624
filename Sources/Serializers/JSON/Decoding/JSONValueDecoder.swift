/// The `Decoder` of one value. It fits in an existential's own storage, so it is never allocated.
struct JSONValueDecoder: Decoder {
    let node: JSONNode

    var codingPath: [any CodingKey] { node.codingPath }
    var userInfo: [CodingUserInfoKey: Any] { node.document.context.coder.userInfo }

    func container<Key: CodingKey>(keyedBy type: Key.Type) throws -> KeyedDecodingContainer<Key> {
        try node.requireObject(for: [String: Any].self)
        return node.document.context.caches.containers(for: type).decoder(node)
    }

    func unkeyedContainer() throws -> any UnkeyedDecodingContainer {
        try node.requireArray(for: [Any].self)
        return JSONArrayDecoder(node)
    }

    func singleValueContainer() -> any SingleValueDecodingContainer {
        self
    }
}

extension JSONValueDecoder: SingleValueDecodingContainer {
    func decodeNil() -> Bool { node.isNull }
    func decode<Value: Decodable>(_ type: Value.Type) throws -> Value { try node.decode(type) }

    func decode(_: Bool.Type) throws -> Bool { try node.bool() }
    func decode(_: String.Type) throws -> String { try node.string() }
    func decode(_: Double.Type) throws -> Double { try node.double() }
    func decode(_: Float.Type) throws -> Float { try node.float() }
    func decode(_: Int.Type) throws -> Int { try node.integer() }
    func decode(_: Int8.Type) throws -> Int8 { try node.integer() }
    func decode(_: Int16.Type) throws -> Int16 { try node.integer() }
    func decode(_: Int32.Type) throws -> Int32 { try node.integer() }
    func decode(_: Int64.Type) throws -> Int64 { try node.integer() }
    func decode(_: UInt.Type) throws -> UInt { try node.integer() }
    func decode(_: UInt8.Type) throws -> UInt8 { try node.integer() }
    func decode(_: UInt16.Type) throws -> UInt16 { try node.integer() }
    func decode(_: UInt32.Type) throws -> UInt32 { try node.integer() }
    func decode(_: UInt64.Type) throws -> UInt64 { try node.integer() }

    @available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *)
    func decode(_: Int128.Type) throws -> Int128 { try node.integer() }

    @available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *)
    func decode(_: UInt128.Type) throws -> UInt128 { try node.integer() }
}
