/// Converts the text of a number that the parser has validated.
///
/// Invariant: the text is followed by a byte that cannot continue it, and by a word of padding.
enum NumberParsing {
    /// The value of a plain integer of at most 18 characters, which cannot overflow.
    @inline(__always)
    static func shortInteger(_ start: UnsafePointer<UInt8>) -> Int64 {
        let isNegative = start.pointee == ASCII.minus
        var cursor = isNegative ? start + 1 : start
        let magnitude = Int64(truncatingIfNeeded: appendDigits(at: &cursor, to: 0))
        return isNegative ? 0 &- magnitude : magnitude
    }

    /// The nearest `Double`, or nil in the rare cases that need more than 128 bits to decide, or
    /// that lie outside the normal range.
    @inline(__always)
    static func quickDouble(_ start: UnsafePointer<UInt8>) -> Double? {
        let isNegative = start.pointee == ASCII.minus
        let first = isNegative ? start + 1 : start
        var cursor = first
        var digits = appendDigits(at: &cursor, to: 0)
        var digitCount = first.pointee == ASCII.zero ? 0 : cursor - first
        var power = 0
        if cursor.pointee == ASCII.point {
            cursor += 1
            let fraction = cursor
            while digitCount == 0, cursor.pointee == ASCII.zero { cursor += 1 }
            let significant = cursor
            digits = appendDigits(at: &cursor, to: digits)
            digitCount &+= cursor - significant
            power = fraction - cursor
        }
        guard digitCount <= 19 else { return nil }
        if ASCII.isExponentMark(cursor.pointee) {
            let isDown = cursor[1] == ASCII.minus
            cursor += ASCII.isDigit(cursor[1]) ? 1 : 2
            let exponentStart = cursor
            let exponent = Int(truncatingIfNeeded: appendDigits(at: &cursor, to: 0))
            guard cursor - exponentStart <= 4 else { return nil }
            power &+= isDown ? 0 &- exponent : exponent
        }
        guard let magnitude = nearest(digits, power) else { return nil }
        return isNegative ? -magnitude : magnitude
    }

    /// Wraps on overflow; callers count the digits.
    @inline(__always)
    private static func appendDigits(
        at cursor: inout UnsafePointer<UInt8>, to start: UInt64
    ) -> UInt64 {
        var value = start
        while Word.notDigits(Word.load(cursor)) == 0 {
            // Neighbouring digits are joined into pairs, then into fours, then into one number.
            var word = Word.load(cursor) &- Word.zeroDigits
            word = (word &* 10 &+ word &>> 8) & 0x00FF_00FF_00FF_00FF
            word = (word &* 100 &+ word &>> 16) & 0x0000_FFFF_0000_FFFF
            value = value &* 100_000_000 &+ (word &* 10_000 &+ word &>> 32) & 0xFFFF_FFFF
            cursor += 8
        }
        while ASCII.isDigit(cursor.pointee) {
            value = value &* 10 &+ UInt64(cursor.pointee &- ASCII.zero)
            cursor += 1
        }
        return value
    }

    /// `digits` × 10^`power` by the method of Eisel and Lemire ("Number Parsing at a Gigabyte per
    /// Second", 2021): a truncated product decides the rounding unless it is next to a tie.
    @inline(__always)
    private static func nearest(_ digits: UInt64, _ power: Int) -> Double? {
        if digits == 0 || power == 0 { return Double(digits) }
        guard PowersOfTen.range.contains(power) else { return nil }
        let shift = digits.leadingZeroBitCount
        let scaled = digits &<< UInt64(truncatingIfNeeded: shift)
        let factor = PowersOfTen.significand(power)
        var (high, low) = scaled.multipliedFullWidth(by: factor.high)
        let carried = scaled.multipliedFullWidth(by: factor.low).high
        low &+= carried
        if low < carried { high &+= 1 }

        // The true product is less than two units of `low` above this one. Keep 53 bits and a
        // rounding bit.
        let top = high &>> 63
        let kept = high &>> (9 &+ top)
        let restMask = (1 &<< (9 &+ top)) &- 1
        let isNextToTie =
            kept & 1 == 1
            ? high & restMask == 0 && low == 0 : high & restMask == restMask && low >= .max - 1
        let exponent =
            PowersOfTen.binaryExponent(power) &+ 1086 &+ Int(truncatingIfNeeded: top) &- shift
        guard !isNextToTie, exponent >= 1, exponent <= 2045 else { return nil }
        // The leading bit adds one to the exponent, and so does a carry out of the rounding.
        return Double(
            bitPattern: UInt64(truncatingIfNeeded: exponent &- 1) &<< 52 &+ (kept &+ 1) &>> 1)
    }
}
