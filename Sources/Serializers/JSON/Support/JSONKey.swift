import ErrandHTTP

/// An object's key, prepared for matching and for writing.
///
/// Invariant: it points into a `JSONKeyStorage`, which must outlive it. `padding` bytes are readable
/// past the end of both spellings.
struct JSONKey {
    @inline(__always) static var padding: Int { 32 }

    let bytes: UnsafePointer<UInt8>
    let count: Int
    let hash: UInt32

    /// `"name":`, escaped.
    let prefix: UnsafePointer<UInt8>
    let prefixCount: Int

    /// A hash of every byte, by which the encoder notices a key that is written twice.
    let fingerprint: UInt64

    var name: String {
        String(decoding: UnsafeBufferPointer(start: bytes, count: count), as: UTF8.self)
    }

    /// Looks at the first and last eight bytes only, because the parser runs it on every key.
    @inline(__always)
    static func hash(_ bytes: UnsafePointer<UInt8>, count: Int) -> UInt32 {
        let head = Word.load(bytes, count: count)
        let tail = count > 8 ? Word.load(bytes + (count &- 8)) : 0
        let mixed = head ^ (tail &>> 27 | tail &<< 37) ^ UInt64(truncatingIfNeeded: count)
        return UInt32(truncatingIfNeeded: ((mixed ^ mixed &>> 32) &* Word.hashMultiplier) &>> 32)
    }

    /// Whether the `count` bytes at `other`, with eight readable past them, are this key.
    @inline(__always)
    func equals(_ other: UnsafePointer<UInt8>) -> Bool {
        guard count > 8 else { return Word.load(other, count: count) == Word.load(bytes) }
        var offset = 0
        while offset &+ 8 < count {
            if Word.load(other + offset) != Word.load(bytes + offset) { return false }
            offset &+= 8
        }
        return Word.load(other + (count &- 8)) == Word.load(bytes + (count &- 8))
    }
}

/// Owns the bytes of a `JSONKey`. They never change after `init`.
final class JSONKeyStorage {
    let key: JSONKey

    init(_ name: String) {
        var text = Array(name.utf8)
        let count = text.count
        let padding: Repeated<UInt8> = repeatElement(0, count: JSONKey.padding)
        text += padding
        text.append(ASCII.quote)
        var fingerprint: UInt64 = 0
        for byte in name.utf8 {
            fingerprint = (fingerprint ^ fingerprint &>> 32 ^ UInt64(byte)) &* Word.hashMultiplier
            if ASCII.needsEscape(byte) {
                ASCII.escape(byte) { text.append($0) }
            } else {
                text.append(byte)
            }
        }
        text += [ASCII.quote, ASCII.colon]
        text += padding

        let bytes: UnsafeMutablePointer<UInt8> = .allocate(capacity: text.count)
        bytes.initialize(from: text, count: text.count)
        key = JSONKey(
            bytes: bytes, count: count, hash: JSONKey.hash(bytes, count: count),
            prefix: bytes + count + padding.count,
            prefixCount: text.count - count - 2 * padding.count, fingerprint: fingerprint)
    }

    deinit {
        key.bytes.deallocate()
    }
}

/// Says whether a key may have been seen before in one object. It never misses a repeat.
struct KeyFilter {
    private var first: UInt64 = 0
    private var second: UInt64 = 0

    /// Adds a key by its hash, and returns whether it may have been there already.
    @inline(__always)
    mutating func insert(_ hash: UInt32) -> Bool {
        let firstBit = 1 &<< UInt64(hash &>> 26)
        let secondBit = 1 &<< UInt64(hash &>> 20)
        let isNew = (firstBit & ~first) | (secondBit & ~second) != 0
        first |= firstBit
        second |= secondBit
        return !isNew
    }
}
