/// Where and why a text is not JSON. Callers see it as a `DecodingError`.
struct JSONSyntaxError: Error {
    enum Problem {
        case expected(StaticString)
        case trailingText
        case leadingZero
        case controlCharacter
        case invalidEscape
        case unpairedSurrogate
        case invalidUTF8
        case tooDeep(limit: Int)
    }

    let problem: Problem
    let offset: Int

    /// `text` is the UTF-8 that was parsed, before any unescaping.
    func decodingError(in text: UnsafeRawBufferPointer) -> DecodingError {
        var line = 1
        var column = 1
        for byte in text.prefix(offset) {
            if byte == ASCII.newline {
                (line, column) = (line + 1, 1)
            } else if byte & 0xC0 != 0x80 {
                column += 1
            }
        }
        let cause = cause(found: offset < text.count ? text[offset] : nil)
        return .invalidJSON("Invalid JSON at line \(line), column \(column): \(cause).")
    }

    private func cause(found byte: UInt8?) -> String {
        switch problem {
        case .expected(let what): "expected \(what) but found \(Self.describe(byte))"
        case .trailingText: "found \(Self.describe(byte)) after the end of the value"
        case .leadingZero: "a number has a leading zero"
        case .controlCharacter where byte == nil: "the text ends inside a string"
        case .controlCharacter: "a string holds an unescaped control character or line break"
        case .invalidEscape: "a string holds an invalid escape"
        case .unpairedSurrogate: "a key holds half of a surrogate pair"
        case .invalidUTF8: "a string is not valid UTF-8"
        case .tooDeep(let limit): "arrays and objects are nested more than \(limit) deep"
        }
    }

    private static func describe(_ byte: UInt8?) -> String {
        guard let byte: UInt8 else { return "the end of the text" }
        guard byte > ASCII.space, byte < 0x7F else {
            return "the byte 0x\(byte < 16 ? "0" : "")\(String(byte, radix: 16, uppercase: true))"
        }
        return "'\(Unicode.Scalar(byte))'"
    }
}

extension DecodingError {
    static func invalidJSON(_ message: String) -> DecodingError {
        .dataCorrupted(Context(codingPath: [], debugDescription: message))
    }
}
