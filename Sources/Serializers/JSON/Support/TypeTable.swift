/// A map from types that is asked once per value, where `Dictionary`'s hashing would cost more
/// than reading the value. Its keys come from the program, so no input can make them collide.
struct TypeTable<Value> {
    private var slots: ContiguousArray<(type: ObjectIdentifier, value: Value)?> =
        ContiguousArray(repeating: nil, count: 32)
    private var count: Int = 0

    @inline(__always)
    subscript(type: ObjectIdentifier) -> Value? {
        slots[position(of: type)]?.value
    }

    mutating func insert(_ value: Value, for type: ObjectIdentifier) {
        count += 1
        if count * 4 > slots.count {
            let entries: [(type: ObjectIdentifier, value: Value)] = slots.compactMap { $0 }
            slots = ContiguousArray(repeating: nil, count: slots.count * 2)
            for entry in entries { slots[position(of: entry.type)] = entry }
        }
        slots[position(of: type)] = (type, value)
    }

    /// The slot that holds `type`, or the free one where it belongs.
    @inline(__always)
    private func position(of type: ObjectIdentifier) -> Int {
        let mask: Int = slots.count &- 1
        let hash: UInt64 = UInt64(UInt(bitPattern: type)) &* Word.hashMultiplier
        var position: Int = Int(truncatingIfNeeded: hash &>> 40) & mask
        while let other: ObjectIdentifier = slots[position]?.type, other != type {
            position = (position &+ 1) & mask
        }
        return position
    }
}
