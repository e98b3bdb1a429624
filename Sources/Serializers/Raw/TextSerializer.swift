import ErrandCore
import Foundation

/// Reads the raw body of a reply as a `String`, even if it is JSON, and sends a `String` as UTF-8.
///
/// A byte order mark decides the encoding, then the reply's charset, then UTF-8, then Latin-1.
public struct TextSerializer: InboundSerializer, OutboundSerializer {
    /// Makes the serializer.
    public init() {}

    public var format: BodyFormat { .text }

    public func canDecode(_ type: Any.Type) -> Bool { type == String.self }

    public func decode<Value>(
        _ type: Value.Type, from data: Data, head: HTTPResponse.Head, context: SerializerContext
    ) throws -> Value {
        try cast(Self.text(from: data, charset: head.headers.mediaType?[parameter: "charset"]))
    }

    public func canEncode(_ arguments: [BodyArgument], context: SerializerContext) -> Bool {
        arguments.soleValue.map { type(of: $0) == String.self } ?? false
    }

    public func encode(
        _ arguments: [BodyArgument], into request: inout HTTPRequest, context: SerializerContext
    ) throws {
        request.body = HTTPBody(try cast(arguments.soleValue ?? ()) as String)
        request.headers["Content-Type"] =
            request.headers["Content-Type"] ?? MediaType.text.description
    }

    package static func text(from data: Data, charset: String?) -> String {
        if data.starts(with: [0xEF, 0xBB, 0xBF]) { return String(wireBytes: data.dropFirst(3)) }
        for (mark, encoding): ([UInt8], String.Encoding) in marks where data.starts(with: mark) {
            if let text: String = String(data: Data(data.dropFirst(mark.count)), encoding: encoding)
            {
                return text
            }
        }
        let name: String? = charset?.lowercased().filter { $0 != "-" && $0 != "_" }
        return name.flatMap { encodings[$0] }.flatMap { String(data: data, encoding: $0) }
            ?? String(wireBytes: data)
    }

    private static let marks: [([UInt8], String.Encoding)] = [
        ([0xFF, 0xFE, 0, 0], .utf32LittleEndian), ([0, 0, 0xFE, 0xFF], .utf32BigEndian),
        ([0xFF, 0xFE], .utf16LittleEndian), ([0xFE, 0xFF], .utf16BigEndian),
    ]

    private static let encodings: [String: String.Encoding] = [
        "iso88591": .isoLatin1, "latin1": .isoLatin1, "iso88592": .isoLatin2, "latin2": .isoLatin2,
        "windows1250": .windowsCP1250, "windows1251": .windowsCP1251, "windows1252": .windowsCP1252,
        "cp1252": .windowsCP1252, "windows1253": .windowsCP1253, "windows1254": .windowsCP1254,
        "utf16": .utf16BigEndian, "utf16be": .utf16BigEndian, "utf16le": .utf16LittleEndian,
        "utf32": .utf32BigEndian, "utf32be": .utf32BigEndian, "utf32le": .utf32LittleEndian,
        "shiftjis": .shiftJIS, "eucjp": .japaneseEUC, "iso2022jp": .iso2022JP,
        "macintosh": .macOSRoman,
    ]
}
