import ErrandCore

/// Remembers the prepared wire key of each property name, so that a key style costs nothing after
/// its first use.
///
/// Names are recognised by the bits of their `String`, without reading their characters. Equal
/// bits mean equal strings for as long as the cache retains the string.
///
/// Invariant: a returned key is valid until the next call, which may empty the cache.
final class JSONKeyCache {
    private struct Slot {
        var bits: (UInt64, UInt64) = (0, 0)
        var isConverted: Bool = false
        var key: JSONKey?
    }

    private static var slotCount: Int { 2048 }

    /// Keys can come from a reply, so their number and length are bounded.
    private static var mostKeys: Int { 1024 }
    private static var longestKey: Int { 128 }

    let style: KeyStyle
    let converts: Bool
    private let slots: UnsafeMutablePointer<Slot> = .allocate(capacity: slotCount)
    private var retained: [(name: String, storage: JSONKeyStorage)] = []
    private var uncached: JSONKeyStorage?

    init(style: KeyStyle) {
        self.style = style
        converts = style.rule != nil
        slots.initialize(repeating: Slot(), count: Self.slotCount)
    }

    deinit {
        slots.deallocate()
    }

    /// Whether the style applies to keys of this type. Keys that are data stay as they are.
    @inline(__always)
    func converts(_ type: any CodingKey.Type) -> Bool {
        converts && type != VerbatimKey.self && !DictionaryKeyProbe.isDictionaryKey(type)
    }

    @inline(__always)
    func key(for name: String, converted: Bool) -> JSONKey {
        let bits: (UInt64, UInt64) = Self.bits(of: name)
        let hash: UInt64 = ((bits.0 &* Word.hashMultiplier) ^ bits.1) &* Word.hashMultiplier
        var position: Int = Int(truncatingIfNeeded: hash &>> 53)
        while let key: JSONKey = slots[position].key {
            if slots[position].bits == bits, slots[position].isConverted == converted { return key }
            position = (position &+ 1) & (Self.slotCount &- 1)
        }
        return insert(name, converted: converted, at: position)
    }

    @inline(never)
    private func insert(_ name: String, converted: Bool, at position: Int) -> JSONKey {
        let storage: JSONKeyStorage = JSONKeyStorage(converted ? style.wireName(for: name) : name)
        if retained.count == Self.mostKeys {
            slots.update(repeating: Slot(), count: Self.slotCount)
            retained.removeAll(keepingCapacity: true)
            uncached = storage
        } else if storage.key.count > Self.longestKey {
            uncached = storage
        } else {
            retained.append((name, storage))
            slots[position] = Slot(
                bits: Self.bits(of: name), isConverted: converted, key: storage.key)
        }
        return storage.key
    }

    @inline(__always)
    private static func bits(of name: String) -> (UInt64, UInt64) {
        // On 32-bit platforms a string is shorter than two words, and the two loads overlap.
        withUnsafeBytes(of: name) { (raw: UnsafeRawBufferPointer) in
            (
                raw.loadUnaligned(as: UInt64.self),
                raw.loadUnaligned(fromByteOffset: raw.count - 8, as: UInt64.self)
            )
        }
    }
}
