extension HTTPHeaders {
    /// The elements of a comma-separated field, as `name` or `name=value` (RFC 9110 section 5.6).
    /// A quoted value may hold commas, and loses its quotes. Names are in lower case.
    package func parameters(in name: String) -> [(name: String, value: String?)] {
        values(for: name).flatMap(Self.elements).compactMap { (element: String) in
            let (name, value): (String, String?) = element.cut(at: "=")
            if name.trimmed.isEmpty { return nil }
            return (name.trimmed.asciiLowercased, value.map { Self.unquoted($0.trimmed) })
        }
    }

    private static func elements(of line: String) -> [String] {
        var isQuoted: Bool = false
        var isEscaped: Bool = false
        return line.utf8.split { (byte: UInt8) in
            if byte == UInt8(ascii: "\""), !isEscaped { isQuoted.toggle() }
            isEscaped = isQuoted && !isEscaped && byte == UInt8(ascii: "\\")
            return byte == UInt8(ascii: ",") && !isQuoted
        }.map { String(decoding: $0, as: UTF8.self) }
    }

    private static func unquoted(_ text: String) -> String {
        var rest: Substring.UTF8View = text.utf8[...]
        guard rest.popFirst() == UInt8(ascii: "\"") else { return text }
        var value: [UInt8] = []
        while let byte: UInt8 = rest.popFirst(), byte != UInt8(ascii: "\"") {
            value.append(byte == UInt8(ascii: "\\") ? rest.popFirst() ?? byte : byte)
        }
        return String(decoding: value, as: UTF8.self)
    }
}
