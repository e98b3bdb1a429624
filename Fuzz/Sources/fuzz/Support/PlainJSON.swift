import Foundation

/// A slow and direct reading of RFC 8259 in UTF-8, which shares no code with the library.
struct PlainJSON {
    enum Value {
        case literal(String)
        case number(String)
        case string(String)
        case array([Value])
        case object([(key: String, value: Value)])
    }

    private struct Invalid: Error {}

    private var rest: ArraySlice<UInt8>
    /// Whether a string holds half of a surrogate pair, which the grammar allows.
    private(set) var hasBrokenString: Bool = false
    private(set) var numbers: [String] = []
    /// Nil unless the text is valid.
    private(set) var root: Value?

    init(_ bytes: [UInt8]) {
        rest = bytes[...]
        _ = take("\u{FEFF}")
        let value = try? value(depth: 0)
        if rest.isEmpty { root = value }
    }

    private mutating func take(_ word: String) -> Bool {
        guard rest.starts(with: word.utf8) else { return false }
        rest = rest.dropFirst(word.utf8.count)
        return true
    }

    private mutating func skipSpace() {
        rest = rest.drop { $0 == 0x20 || $0 == 0x09 || $0 == 0x0A || $0 == 0x0D }
    }

    private mutating func value(depth: Int) throws -> Value {
        skipSpace()
        defer { skipSpace() }
        if rest.first == UInt8(ascii: "\"") { return .string(try string()) }
        for word in ["null", "true", "false"] where take(word) { return .literal(word) }
        let isObject = take("{")
        guard isObject || take("[") else { return .number(try number()) }
        guard depth < 512 else { throw Invalid() }
        var members: [(key: String, value: Value)] = []
        skipSpace()
        while !take(isObject ? "}" : "]") {
            guard members.isEmpty || take(",") else { throw Invalid() }
            skipSpace()
            let key = isObject ? try string() : ""
            skipSpace()
            guard !isObject || take(":") else { throw Invalid() }
            members.append((key, try value(depth: depth + 1)))
        }
        return isObject ? .object(members) : .array(members.map(\.value))
    }

    private mutating func number() throws -> String {
        let start = rest
        _ = take("-")
        if !take("0") { try digits() }
        if take(".") { try digits() }
        if take("e") || take("E") {
            _ = take("+") || take("-")
            try digits()
        }
        let text = String(decoding: start.dropLast(rest.count), as: UTF8.self)
        numbers.append(text)
        return text
    }

    private mutating func digits() throws {
        let count = rest.prefix { (0x30...0x39).contains($0) }.count
        guard count > 0 else { throw Invalid() }
        rest = rest.dropFirst(count)
    }

    private mutating func string() throws -> String {
        guard take("\"") else { throw Invalid() }
        var units: [UInt16] = []
        while true {
            let run = rest.prefix { $0 >= 0x20 && $0 != 0x22 && $0 != 0x5C }
            let text = String(decoding: run, as: UTF8.self)
            guard text.utf8.elementsEqual(run) else { throw Invalid() }
            units += text.utf16
            rest = rest.dropFirst(run.count)
            if take("\"") { break }
            guard take("\\") else { throw Invalid() }
            units.append(try escape())
        }
        let text = String(decoding: units, as: UTF16.self)
        if !text.utf16.elementsEqual(units) { hasBrokenString = true }
        return text
    }

    private mutating func escape() throws -> UInt16 {
        for (name, meaning) in zip(#""\/bfnrt"#.utf8, "\"\\/\u{8}\u{C}\n\r\t".utf8)
        where rest.first == name {
            rest.removeFirst()
            return UInt16(meaning)
        }
        guard take("u"), rest.prefix(4).count(where: { isxdigit(Int32($0)) != 0 }) == 4,
            let unit = UInt16(String(decoding: rest.prefix(4), as: UTF8.self), radix: 16)
        else { throw Invalid() }
        rest = rest.dropFirst(4)
        return unit
    }
}
