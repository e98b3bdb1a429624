/// Tests on eight bytes of text at once. The first byte is the lowest of the word.
///
/// A test returns marks: the high bit is set in the first byte that passes, and in none before it.
/// Later marks may be false.
///
/// Invariant: callers make sure that eight bytes are addressable at each pointer they pass.
enum Word {
    /// 2^64 divided by the golden ratio, which spreads a word's low bits over its high ones.
    @inline(__always) static var hashMultiplier: UInt64 { 0x9E37_79B9_7F4A_7C15 }
    @inline(__always) static var highBits: UInt64 { 0x8080_8080_8080_8080 }
    @inline(__always) static var zeroDigits: UInt64 { 0x3030_3030_3030_3030 }

    @inline(__always)
    static func load(_ bytes: UnsafePointer<UInt8>) -> UInt64 {
        UnsafeRawPointer(bytes).loadUnaligned(as: UInt64.self).littleEndian
    }

    /// The first `count` bytes, at most eight, with zeros after them.
    @inline(__always)
    static func load(_ bytes: UnsafePointer<UInt8>, count: Int) -> UInt64 {
        let bits = UInt64(truncatingIfNeeded: count) &* 8
        return load(bytes) & (count >= 8 ? .max : (1 &<< bits) &- 1)
    }

    /// One to seven bytes, with zeros after them. It alone reads nothing past them.
    @inline(__always)
    static func gather(_ bytes: UnsafePointer<UInt8>, count: Int) -> UInt64 {
        func placed(_ value: some UnsignedInteger, at offset: Int) -> UInt64 {
            UInt64(truncatingIfNeeded: value) &<< UInt64(truncatingIfNeeded: offset &* 8)
        }
        guard count >= 4 else {
            return placed(bytes[0], at: 0) | placed(bytes[count / 2], at: count / 2)
                | placed(bytes[count &- 1], at: count &- 1)
        }
        let raw = UnsafeRawPointer(bytes)
        let last = raw.loadUnaligned(fromByteOffset: count &- 4, as: UInt32.self)
        return placed(raw.loadUnaligned(as: UInt32.self).littleEndian, at: 0)
            | placed(last.littleEndian, at: count &- 4)
    }

    @inline(__always)
    static func store(_ word: UInt64, at bytes: UnsafeMutablePointer<UInt8>) {
        UnsafeMutableRawPointer(bytes).storeBytes(of: word.littleEndian, as: UInt64.self)
    }

    /// Marks what a JSON string cannot hold as it is: a quote, a backslash or a control character.
    @inline(__always)
    static func needingEscape(_ word: UInt64) -> UInt64 {
        // Flipping bit 1 moves the quote to 0x20 and keeps control characters below it.
        let lowOrQuote = (word ^ 0x0202_0202_0202_0202) &- 0x2121_2121_2121_2121
        let backslash = (word ^ 0x5C5C_5C5C_5C5C_5C5C) &- 0x0101_0101_0101_0101
        return (lowOrQuote | backslash) & ~word & highBits
    }

    /// Marks what is not an ASCII digit.
    @inline(__always)
    static func notDigits(_ word: UInt64) -> UInt64 {
        ((word &+ 0x4646_4646_4646_4646) | (word &- zeroDigits)) & highBits
    }

    /// How many bytes come before the first mark; eight when there is none.
    @inline(__always)
    static func firstMark(_ marks: UInt64) -> Int {
        marks.trailingZeroBitCount &>> 3
    }
}
