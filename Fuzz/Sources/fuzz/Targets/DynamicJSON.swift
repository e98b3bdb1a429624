import Errand
import Foundation

extension Target {
    static let jsonWords: [String] = [
        "null", "true", "false", "\\u00e9", "\\ud83d", "\\ude00", "\\\"", "\":", "{}", "[]", "e-",
        "1e308", "4.9e-324", "-0", "18446744073709551615", "9007199254740993", "[[[[[[[[[[[[[[[[",
    ]

    static let json: Target = Target(
        "json",
        seeds: [
            #"{"a":[1,-2.5e3,true,null],"é\n":{"b":"\ud83d\ude00 😀"},"a":0}"#,
            "[0.1,1e23,2.2250738585072011e-308,16777217.0,-9223372036854775808,1.10]",
            "{" + (0..<20).map { "\"k\($0)\":\($0)" }.joined(separator: ",") + "}",
            String(repeating: "[", count: 512) + String(repeating: "]", count: 512),
            "[\01\0]\0", "\0\0\01",
        ], words: jsonWords
    ) { (input: Input) in
        let parsed = try? JSON(parsing: input.data)
        let plain = PlainJSON(input.bytes)
        let isWide = input.bytes.prefix(2).contains { $0 == 0 || $0 >= 0xFE }
        if !isWide { expectEqual(parsed != nil, plain.root != nil && !plain.hasBrokenString) }
        guard let parsed else { return }
        if let root = plain.root { compare(parsed, root) }
        for number in plain.numbers.suffix(4) { try checkNumber(number) }

        let coder = JSONCoder(formatting: .init(rawValue: input.number % 4))
        let written = try coder.encode(parsed)
        let again = try coder.decode(JSON.self, from: written)
        expectEqual(again, parsed)
        expectEqual(again.hashValue, parsed.hashValue)
        expectEqual(try coder.encode(again), written)
        let wide = Data(parsed.description.utf16.flatMap { [UInt8($0 >> 8), UInt8($0 & 255)] })
        expectEqual(try JSON(parsing: wide), parsed)
    }
}

private func compare(_ json: JSON, _ plain: PlainJSON.Value) {
    switch plain {
    case .literal(let text), .number(let text):
        expectEqual(json.description, text)
    case .string(let text):
        expectEqual(json.string.map { Array($0.utf8) }, Array(text.utf8))
    case .array(let elements):
        expectEqual(json.array?.count, elements.count)
        for (index, element) in elements.enumerated() { compare(json[index], element) }
    case .object(let members):
        var seen: Set<String> = []
        let firsts = members.filter { seen.insert($0.key).inserted }
        expectEqual(json.members?.map(\.key), firsts.map(\.key))
        for (key, value) in firsts { compare(json[key], value) }
    }
}

/// The library has its own fast conversions, which must agree with the C library's to the bit.
private func checkNumber(_ text: String) throws {
    let coder = JSONCoder()
    let data = Data(text.utf8)
    let isZero = text.prefix { $0 != "e" && $0 != "E" }.allSatisfy("-0.".contains)
    func check<Value: BinaryFloatingPoint & Codable>(_ convert: (String) -> Value) throws {
        let wanted = convert(text)
        let found = try? coder.decode(Value.self, from: data)
        expectEqual(found, wanted.isFinite && (wanted != 0 || isZero) ? wanted : nil)
        guard let found else { return }
        expectEqual(found.sign, wanted.sign)
        expectEqual(convert(String(decoding: try coder.encode(found), as: UTF8.self)), found)
    }
    try check { strtod($0, nil) }
    try check { strtof($0, nil) }
    guard text.allSatisfy("-0123456789".contains) else { return }
    expectEqual(try? coder.decode(Int64.self, from: data), Int64(text))
    expectEqual(try? coder.decode(UInt64.self, from: data), UInt64(text))
    expectEqual(try? coder.decode(Int8.self, from: data), Int8(text))
}
