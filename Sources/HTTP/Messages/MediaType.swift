/// A media type with its parameters (RFC 9110 section 8.3.1).
public struct MediaType: Hashable, Sendable {
    /// The type and subtype in lower case, such as `text/csv`.
    public let essence: String
    private var parameters: [HTTPHeaders.Field] = []

    /// Reads a header value. It fails unless the text starts with `type/subtype`.
    public init?(parsing text: String) {
        // Most responses have just this, and parsing it costs 1% of a call.
        if text == Self.json.essence {
            self = .json
            return
        }
        self = MediaType(lenient: text)
        var slashes = 0
        let hasOnlyTokens = essence.allBytes { byte in
            if byte == UInt8(ascii: "/") { slashes += 1 }
            return byte == UInt8(ascii: "/") || byte.isTokenCharacter
        }
        guard hasOnlyTokens, slashes == 1, essence.utf8.first != UInt8(ascii: "/"),
            essence.utf8.last != UInt8(ascii: "/")
        else { return nil }
    }

    private init(lenient text: String) {
        let (start, rest) = text.cut(at: ";")
        essence = start.trimmed.asciiLowercased
        if let rest { parameters = Self.parameters(in: Array(rest.utf8)[...]) }
    }

    /// The parameter called `name`, such as `charset`.
    public subscript(parameter name: String) -> String? {
        get { parameters.first { $0.name.equalsIgnoringCase(name) }?.value }
        set {
            parameters.removeAll { $0.name.equalsIgnoringCase(name) }
            if let newValue {
                parameters.append(.init(name: name.asciiLowercased, value: newValue))
            }
        }
    }

    /// Whether this is `application/json`, `text/json` or any `+json` type.
    public var isJSON: Bool { essence.hasSuffix("/json") || essence.hasSuffix("+json") }

    /// Whether this type falls under `pattern`, which may be `*/*` or `image/*`. Parameters do not
    /// count, and any JSON type falls under `application/json`.
    public func matches(_ pattern: MediaType) -> Bool {
        if pattern.essence == essence || pattern.essence == "*/*" { return true }
        if pattern.essence == Self.json.essence { return isJSON }
        return pattern.essence.hasSuffix("/*") && essence.hasPrefix(pattern.essence.dropLast())
    }

    /// `application/json`
    public static let json: MediaType = "application/json"
    /// `application/x-www-form-urlencoded`
    public static let urlEncoded: MediaType = "application/x-www-form-urlencoded"
    /// `multipart/form-data`
    public static let multipart: MediaType = "multipart/form-data"
    /// `text/plain; charset=utf-8`
    public static let text: MediaType = "text/plain; charset=utf-8"
    /// `application/octet-stream`
    public static let binary: MediaType = "application/octet-stream"

    package static func parameters(in text: ArraySlice<UInt8>) -> [HTTPHeaders.Field] {
        var rest = text
        var result: [HTTPHeaders.Field] = []
        while !rest.isEmpty {
            let name = rest.prefix { $0 != UInt8(ascii: "=") && $0 != UInt8(ascii: ";") }
            rest = rest.dropFirst(name.count)
            guard rest.popFirst() == UInt8(ascii: "=") else { continue }
            rest = rest.drop(while: \.isBlank)
            let value =
                rest.popQuotedString()
                ?? String(
                    decoding: rest.prefix { $0 != UInt8(ascii: ";") }.trimmingBlanks, as: UTF8.self)
            rest = rest.drop { $0 != UInt8(ascii: ";") }.dropFirst()
            result.append(
                HTTPHeaders.Field(
                    name: String(decoding: name.trimmingBlanks, as: UTF8.self).asciiLowercased,
                    value: value))
        }
        return result
    }
}

extension MediaType: ExpressibleByStringLiteral, CustomStringConvertible {
    public init(stringLiteral value: String) {
        self.init(lenient: value)
    }

    /// The type as a header value.
    public var description: String {
        parameters.reduce(into: essence) { text, parameter in
            text += "; \(parameter.name)="
            if parameter.value.isToken {
                text += parameter.value
                return
            }
            text += "\""
            for scalar in parameter.value.unicodeScalars {
                if scalar == "\"" || scalar == "\\" { text += "\\" }
                text.unicodeScalars.append(scalar)
            }
            text += "\""
        }
    }
}
