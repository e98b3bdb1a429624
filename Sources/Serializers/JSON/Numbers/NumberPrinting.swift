/// Writes numbers as text, and returns the position after them.
///
/// Invariant: `room` bytes are writable at the start. Bytes past the returned end may be changed.
enum NumberPrinting {
    typealias Cursor = UnsafeMutablePointer<UInt8>

    @inline(__always) static var room: Int { 48 }

    @inline(__always)
    static func write(_ value: Int64, at start: Cursor) -> Cursor {
        start.pointee = ASCII.minus
        return write(value.magnitude, at: value < 0 ? start + 1 : start)
    }

    @inline(__always)
    static func write(_ value: UInt64, at start: Cursor) -> Cursor {
        let group: UInt64 = 100_000_000
        if value < group { return writeLeading(value, at: start) }
        let upper = value / group
        var cursor = writeLeading(upper < group ? upper : upper / group, at: start)
        if upper >= group {
            Word.store(eightDigits(upper % group) | Word.zeroDigits, at: cursor)
            cursor += 8
        }
        Word.store(eightDigits(value % group) | Word.zeroDigits, at: cursor)
        return cursor + 8
    }

    /// Writes the fewest digits that read back as `value`, which must be finite.
    static func write(_ value: Double, at start: Cursor) -> Cursor {
        start.pointee = ASCII.minus
        let first = value.sign == .minus ? start + 1 : start
        let magnitude = value.magnitude
        if magnitude < 0x1p53, Double(Int64(magnitude)) == magnitude {
            return write(UInt64(truncatingIfNeeded: Int64(magnitude)), at: first)
        }

        let (digits, power) = shortestDecimal(magnitude)
        // The digits go one place to the right, which leaves room for the point.
        var end = write(digits, at: first + 1)
        let wholeCount = (end - first) &- 1 &+ power
        while end[-1] == ASCII.zero { end -= 1 }
        let count = (end - first) &- 1

        if wholeCount > 0, wholeCount < count {
            for offset in 0..<wholeCount { first[offset] = first[offset &+ 1] }
            first[wholeCount] = ASCII.point
            return end
        }
        if wholeCount <= 0, wholeCount > -4 {
            let lead = 2 &- wholeCount
            (first + lead).update(from: first + 1, count: count)
            first.update(repeating: ASCII.zero, count: lead)
            first[1] = ASCII.point
            return first + lead + count
        }
        first[0] = first[1]
        first[1] = ASCII.point
        if count == 1 { end = first + 1 }
        end[0] = ASCII.lowerE
        end[1] = wholeCount > 0 ? ASCII.plus : ASCII.minus
        return writeLeading(UInt64((wholeCount &- 1).magnitude), at: end + 2)
    }

    /// Writes a number below 10^8 without leading zeros.
    @inline(__always)
    private static func writeLeading(_ value: UInt64, at start: Cursor) -> Cursor {
        let digits = eightDigits(value)
        let zeros = Word.firstMark(digits | 1 &<< 56)
        Word.store(digits &>> UInt64(truncatingIfNeeded: zeros &* 8) | Word.zeroDigits, at: start)
        return start + (8 &- zeros)
    }

    /// One digit a byte. Each step splits every lane in two, dividing by multiplication.
    @inline(__always)
    private static func eightDigits(_ value: UInt64) -> UInt64 {
        let fours = value / 10_000 | (value % 10_000) &<< 32
        let hundreds = (fours &* 10_486) &>> 20 & 0x0000_007F_0000_007F
        let pairs = hundreds | (fours &- hundreds &* 100) &<< 16
        let tens = (pairs &* 103) &>> 10 & 0x000F_000F_000F_000F
        return tens | (pairs &- tens &* 10) &<< 8
    }

    /// Digits and a power of ten for a positive value, by Giulietti's Schubfach method: the scale is
    /// chosen so that the rounding interval holds at most one multiple of ten, and at least one
    /// whole number.
    @inline(__always)
    private static func shortestDecimal(_ value: Double) -> (UInt64, Int) {
        let biased = Int(truncatingIfNeeded: value.exponentBitPattern)
        let significand = value.significandBitPattern | (biased == 0 ? 0 : 1 &<< 52)
        let exponent = max(biased, 1) &- 1075
        // Just above a power of two, the neighbour below is half as far away.
        let isLopsided = value.significandBitPattern == 0 && biased > 1
        // The constants are log10(2) and log10(4/3), in units of 2^-22.
        let power = (exponent &* 1_262_611 &- (isLopsided ? 524_031 : 0)) &>> 22
        let shift = UInt64(
            truncatingIfNeeded: exponent &+ PowersOfTen.binaryExponent(0 &- power) &+ 1)
        var factor = PowersOfTen.significand(0 &- power)
        // The method needs the factor rounded up. Only 10^0 to 10^55 are exact in 128 bits.
        if power > 0 || power < -55 { factor.low &+= 1 }

        // In quarters of the last digit. The lowest bit says that something was cut off.
        func scaled(_ quarters: UInt64) -> UInt64 {
            var (high, low) = factor.high.multipliedFullWidth(by: quarters &<< shift)
            let carried = factor.low.multipliedFullWidth(by: quarters &<< shift).high
            low &+= carried
            if low < carried { high &+= 1 }
            return high | (low > 1 ? 1 : 0)
        }
        // A tie reads back as the even neighbour, so an odd value does not own its bounds.
        let odd = significand & 1
        let lower = scaled(significand &* 4 &- (isLopsided ? 1 : 2)) &+ odd
        let middle = scaled(significand &* 4)
        let upper = scaled(significand &* 4 &+ 2) &- odd

        let below = middle / 4
        if below >= 10 {
            let tens = below / 10
            let fitsAbove = tens &* 40 &+ 40 <= upper
            if (lower <= tens &* 40) != fitsAbove {
                return (tens &+ (fitsAbove ? 1 : 0), power &+ 1)
            }
        }
        let fitsAbove = below &* 4 &+ 4 <= upper
        if (lower <= below &* 4) != fitsAbove { return (below &+ (fitsAbove ? 1 : 0), power) }
        let roundsUp = middle &+ below & 1 > below &* 4 &+ 2
        return (below &+ (roundsUp ? 1 : 0), power)
    }
}
