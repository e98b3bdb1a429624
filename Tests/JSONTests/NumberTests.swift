import ErrandSerializers
import Foundation
import Testing

@Suite struct NumberTests {
    let coder = JSONCoder()

    private func checkBounds<Value: FixedWidthInteger & Codable>(
        _ type: Value.Type, below: String, above: String
    ) throws {
        let text = "[\(Value.min),0,\(Value.max)]"
        #expect(try coder.decode([Value].self, text) == [.min, 0, .max])
        #expect(try coder.text([Value.min, 0, .max]) == text)
        for outside in [below, above] {
            #expect(
                failure { try coder.decode([Value].self, "[\(outside)]") }
                    == Failure("dataCorrupted", "[0]", "The number does not fit in \(Value.self)."))
        }
    }

    @Test func integersHoldTheirWholeRangeAndNoMore() throws {
        try checkBounds(Int8.self, below: "-129", above: "128")
        try checkBounds(UInt8.self, below: "-1", above: "256")
        try checkBounds(Int16.self, below: "-32769", above: "32768")
        try checkBounds(UInt16.self, below: "-1", above: "65536")
        try checkBounds(Int32.self, below: "-2147483649", above: "2147483648")
        try checkBounds(UInt32.self, below: "-1", above: "4294967296")
        try checkBounds(Int64.self, below: "-9223372036854775809", above: "9223372036854775808")
        try checkBounds(UInt64.self, below: "-1", above: "18446744073709551616")
        try checkBounds(Int.self, below: "-1e19", above: "1e99999999999999999999")
        if #available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *) {
            try checkBounds(Int128.self, below: "-2e38", above: "2e38")
            try checkBounds(UInt128.self, below: "-1", above: "4e38")
        }
    }

    @Test func integersOfEveryLengthAreExact() throws {
        var random = SeededRandom(state: 1)
        let powers = (0...18).map { Int64("1" + String(repeating: "0", count: $0))! }
        let values =
            powers.flatMap { [$0 - 1, $0, -$0] }
            + (0..<5000).map { Int64(truncatingIfNeeded: random.next()) >> ($0 % 64) }
        let text = "[" + values.map(String.init).joined(separator: ",") + "]"
        #expect(try coder.text(values) == text)
        #expect(try coder.decode([Int64].self, text) == values)
    }

    @Test func anIntegerMayBeSpelledAsADecimalButNeverRounded() throws {
        let text = "[1.0,1e2,1.5E+1,1200e-2,-0,-0.0,0e999999999999,18035768958676993.0]"
        #expect(
            try coder.decode([Int64].self, text) == [
                1, 100, 15, 12, 0, 0, 0, 18_035_768_958_676_993,
            ])
        for text in ["1.5", "1e-1", "1.0000000000000000000001"] {
            #expect(
                failure { try coder.decode(Int.self, text) }?.message
                    == "Expected an integer but found a number with a fraction.")
        }
    }

    @Test func aMillionRandomDoublesRoundTripExactly() throws {
        var random = SeededRandom(state: 2)
        var values: [Double] = []
        while values.count < 1_000_000 {
            let value = Double(bitPattern: random.next())
            if value.isFinite { values.append(value) }
        }
        let decoded = try coder.decode([Double].self, from: coder.encode(values))
        #expect(decoded.withUnsafeBytes { Data($0) } == values.withUnsafeBytes { Data($0) })
    }

    /// A round trip alone would pass if printing and parsing shared a fault.
    @Test func doublesArePrintedWithTheDigitsOfTheStandardLibrary() throws {
        var random = SeededRandom(state: 3)
        var values: [Double] = []
        for exponent in UInt64(0)..<2047 {
            let power = Double(bitPattern: exponent << 52)
            values += [power.nextDown, power, power.nextUp]
        }
        for round in 0..<10_000 {
            let scale = pow(10, Double(round % 12))
            values += [Double(bitPattern: random.next()), Double(random.below(1_000_000)) / scale]
        }
        values.removeAll { !$0.isFinite }
        let ours = try JSON(parsing: coder.encode(values)).array ?? []
        let theirs = try json(values.description).array ?? []
        #expect(ours.count == values.count)
        let different = zip(ours, theirs).filter { $0 != $1 }
        #expect(different.isEmpty)
    }

    @Test func doublesArePrintedPlainlyInTheUsualRange() throws {
        let values = [
            0, -0.0, 1, 0.1, -12.5, 0.0001, 0.00001234, 1e15, 1e16, 1.5e300, .leastNonzeroMagnitude,
        ]
        #expect(
            try coder.text(values)
                == "[0,-0,1,0.1,-12.5,0.0001,1.234e-5,1000000000000000,1e+16,1.5e+300,5e-324]")
        #expect(try coder.text([Float(0.1), 3, 1e30]) == "[0.1,3,1e+30]")
    }

    @Test func decimalsAreRoundedAsTheStandardLibraryRoundsThem() throws {
        var random = SeededRandom(state: 4)
        var texts = [
            "9007199254740993", "9007199254740993.0", "9007199254740995.0", "1e23", "8.5e22",
            "2.2250738585072011e-308", "2.2250738585072014e-308", "1.7976931348623157e308",
            "1.00000000000000011102230246251565404236316680908203125",
            "1.00000005960464477539062501",
            "0.000000000000000000000000000001", "4.9e-324", "-0.0", "0.5", "1e00001",
            "7.038531e-26",
        ]
        for _ in 0..<20_000 {
            let digits = String(random.next() >> UInt64(random.below(64)))
            let point = random.below(digits.count) + 1
            let exponent = random.pick([random.below(600) - 320, random.below(40) - 20])
            texts.append("\(digits.prefix(point)).\(digits.dropFirst(point))0e\(exponent)")
        }
        let doubles = try coder.decode([Double].self, "[\(texts.joined(separator: ","))]")
        #expect(zip(texts, doubles).first { Double($0)?.bitPattern != $1.bitPattern }?.0 == nil)

        texts.removeAll { Float($0)?.isFinite != true || Float($0) == 0 }
        let floats = try coder.decode([Float].self, "[\(texts.joined(separator: ","))]")
        #expect(zip(texts, floats).first { Float($0) != $1 }?.0 == nil)
    }

    @Test func numbersThatWouldBecomeInfiniteOrZeroThrow() {
        for text in ["1e309", "-1e99999999999999999999", "1e-400"] {
            #expect(failure { try coder.decode(Double.self, text) }?.kind == "dataCorrupted")
            #expect(failure { try coder.decode(Decimal.self, text) }?.kind == "dataCorrupted")
        }
        for text in ["1e39", "1e-50"] {
            #expect(failure { try coder.decode(Float.self, text) }?.kind == "dataCorrupted")
        }
    }

    @Test func decimalsKeepTheirDigits() throws {
        let long = "0." + String(repeating: "3", count: 500)
        let values = try coder.decode([Decimal].self, "[0.1,-19.990,1E3,0,1e140,\(long)]")
        #expect(values.prefix(4).map(\.description) == ["0.1", "-19.99", "1000", "0"])
        #expect(values[4].description == "1" + String(repeating: "0", count: 140))
        #expect(values[5].description.hasPrefix(long.prefix(40)))
    }
}
