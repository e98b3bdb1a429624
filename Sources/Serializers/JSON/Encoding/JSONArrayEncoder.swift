import ErrandHTTP

/// Appends elements to an array.
struct JSONArrayEncoder: UnkeyedEncodingContainer {
    let slot: JSONSlot

    var codingPath: [any CodingKey] { slot.codingPath }
    var count: Int { slot.count }

    @inline(__always)
    private func put(_ value: some JSONScalar) throws {
        try slot.appendElement { try value.write(to: slot.output) }
    }

    func nestedContainer<Key: CodingKey>(keyedBy type: Key.Type) -> KeyedEncodingContainer<Key> {
        superEncoder().container(keyedBy: type)
    }

    func nestedUnkeyedContainer() -> any UnkeyedEncodingContainer {
        superEncoder().unkeyedContainer()
    }

    func superEncoder() -> any Encoder {
        JSONValueEncoder(slot: slot.deferredElement())
    }

    func encodeNil() throws { try slot.appendElement { slot.output.writeNull() } }

    func encode(_ value: some Encodable) throws {
        try slot.appendElement { try slot.output.encode(value) }
    }

    func encode(_ value: Bool) throws { try put(value) }
    func encode(_ value: String) throws { try put(value) }
    func encode(_ value: Double) throws { try put(value) }
    func encode(_ value: Float) throws { try put(value) }
    func encode(_ value: Int) throws { try put(value) }
    func encode(_ value: Int8) throws { try put(value) }
    func encode(_ value: Int16) throws { try put(value) }
    func encode(_ value: Int32) throws { try put(value) }
    func encode(_ value: Int64) throws { try put(value) }
    func encode(_ value: UInt) throws { try put(value) }
    func encode(_ value: UInt8) throws { try put(value) }
    func encode(_ value: UInt16) throws { try put(value) }
    func encode(_ value: UInt32) throws { try put(value) }
    func encode(_ value: UInt64) throws { try put(value) }

    @available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *)
    func encode(_ value: Int128) throws { try put(value) }

    @available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *)
    func encode(_ value: UInt128) throws { try put(value) }
}
