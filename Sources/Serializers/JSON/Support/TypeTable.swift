/// A map from types that is asked once per value, where `Dictionary`'s hashing would cost more
/// than reading the value. Its keys come from the program, so no input can make them collide.
///
/// Invariant: `slots` holds `mask + 1` entries, a power of two, and most of them are free. `Value`
/// needs no destruction.
struct TypeTable<Value>: ~Copyable {
    private typealias Entry = (type: ObjectIdentifier, value: Value)

    private var slots: UnsafeMutablePointer<Entry?> = Self.freeSlots(32)
    private var mask: Int = 31
    private var count: Int = 0

    deinit {
        slots.deallocate()
    }

    @inline(__always)
    subscript(type: ObjectIdentifier) -> Value? {
        slot(for: type).pointee?.value
    }

    mutating func insert(_ value: Value, for type: ObjectIdentifier) {
        count += 1
        if count * 4 > mask {
            let old = UnsafeBufferPointer(start: slots, count: mask + 1)
            slots = Self.freeSlots(old.count * 2)
            mask = old.count * 2 - 1
            for case let entry? in old { slot(for: entry.type).pointee = entry }
            old.deallocate()
        }
        slot(for: type).pointee = (type, value)
    }

    private static func freeSlots(_ count: Int) -> UnsafeMutablePointer<Entry?> {
        let slots: UnsafeMutablePointer<Entry?> = .allocate(capacity: count)
        slots.initialize(repeating: nil, count: count)
        return slots
    }

    /// The slot that holds `type`, or the free one where it belongs.
    @inline(__always)
    private func slot(for type: ObjectIdentifier) -> UnsafeMutablePointer<Entry?> {
        let hash = UInt64(UInt(bitPattern: type)) &* Word.hashMultiplier
        var position = Int(truncatingIfNeeded: hash &>> 40) & mask
        while let other = slots[position]?.type, other != type { position = (position &+ 1) & mask }
        return slots + position
    }
}
