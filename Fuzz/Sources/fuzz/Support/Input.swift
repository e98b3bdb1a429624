import Foundation

@testable import ErrandHTTP

/// The fuzzer's bytes, in the forms that parsers take.
struct Input: Sendable {
    let bytes: [UInt8]
    /// For choices. It comes from all the bytes, so that a saved input is a plain sample of its format.
    let number: Int

    init(_ bytes: [UInt8]) {
        self.bytes = bytes
        number = Int(
            bytes.reduce(UInt32(17)) { ($0 ^ UInt32($1)) &* 16_777_619 } >> 4)
    }

    var data: Data { Data(bytes) }

    var text: String { String(wireBytes: bytes) }

    /// Header values as a transport delivers them, one a line. There is at least one.
    var lines: [String] {
        bytes.filter { $0 != 0 && $0 != 0x0D }
            .split(separator: 0x0A, omittingEmptySubsequences: false).map { String(wireBytes: $0) }
    }

    /// A line by its position, starting over after the last.
    func line(_ position: Int) -> String {
        let lines = lines
        return lines[position % lines.count]
    }

    func headers(named name: String) -> HTTPHeaders {
        HTTPHeaders(lines.map { HTTPHeaders.Field(name: name, value: $0) })
    }

    /// The bytes whole, one by one, and in uneven pieces.
    var splits: [[Data]] {
        [[bytes.count + 1], [1], [1 + number % 5, 1 + number % 13, 1 + number % 67]].map(chunks)
    }

    private func chunks(ofSizes sizes: [Int]) -> [Data] {
        var rest = bytes[...]
        var chunks: [Data] = []
        while !rest.isEmpty {
            let size = sizes[chunks.count % sizes.count]
            chunks.append(Data(rest.prefix(size)))
            rest = rest.dropFirst(size)
        }
        return chunks
    }
}

extension String {
    /// The text as a quoted string (RFC 9110 section 5.6.4).
    var inQuotes: String {
        let escaped = utf8.flatMap { $0 == 0x22 || $0 == 0x5C ? [0x5C, $0] : [$0] }
        return "\"" + String(decoding: escaped, as: UTF8.self) + "\""
    }
}
