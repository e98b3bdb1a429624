/// The leading 128 bits of each power of ten that a `Double` can need, rounded down.
///
/// They are computed on first use, which takes less time than reading a few kilobytes of JSON.
enum PowersOfTen {
    typealias Significand = (high: UInt64, low: UInt64)

    @inline(__always) static var range: ClosedRange<Int> { -342...324 }

    @inline(__always)
    static func significand(_ power: Int) -> Significand {
        table[power &- range.lowerBound]
    }

    /// The whole part of the binary logarithm of 10^`power`, exact throughout `range`.
    @inline(__always)
    static func binaryExponent(_ power: Int) -> Int {
        (power &* 217_706) &>> 16
    }

    // A power of ten has the significand of the same power of five. Numbers here are arrays of
    // words, the highest first.
    private static let table: [Significand] = {
        var table: [Significand] = []
        // Dividing 2^1024 leaves over 200 exact bits even at the lowest power.
        var number: [UInt64] = [1] + Array(repeating: 0, count: 16)
        for _ in range.lowerBound..<0 {
            var remainder: UInt64 = 0
            for index in number.indices {
                (number[index], remainder) = UInt64(5).dividingFullWidth((remainder, number[index]))
            }
            if number[0] == 0 { number.removeFirst() }
            table.append(leadingBits(of: number))
        }
        table.reverse()

        number = [1, 0, 0]
        for _ in 0...range.upperBound {
            table.append(leadingBits(of: number))
            var carry: UInt64 = 0
            for index in number.indices.reversed() {
                let product = number[index].multipliedFullWidth(by: 5)
                number[index] = product.low &+ carry
                carry = product.high + (number[index] < carry ? 1 : 0)
            }
            if carry != 0 { number.insert(carry, at: 0) }
        }
        return table
    }()

    private static func leadingBits(of number: [UInt64]) -> Significand {
        let shift = number[0].leadingZeroBitCount
        return (
            number[0] << shift | number[1] >> (64 - shift),
            number[1] << shift | number[2] >> (64 - shift)
        )
    }
}
