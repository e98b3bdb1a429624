import Foundation

@testable import ErrandHTTP
@testable import ErrandTransport

extension Target {
    static let head: Target = Target(
        "head",
        seeds: [
            "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 5, 5\r\n\r\n",
            "HTTP/2 200\nA: b\n\tc\nTransfer-Encoding: chunked\n\nTrailer: 1\n",
            "HTTP/1.1 200 OK\nExpires : 0\nContent-Length: 12\n\n",
        ], words: ["Content-Length:", "Transfer-Encoding:", "HTTP/1.1 304\n", "\n "]
    ) { (input: Input) in
        let limit = input.number % 8 == 0 ? 64 : 1 << 20
        guard let parser = parse(input.bytes, limit: limit) else { return }
        expect(input.bytes.count <= limit, "the head is over its limit")
        let head = parser.response(.empty).head
        expect(
            head.status == 101 || (200...999).contains(head.status.code), "status \(head.status)")
        var written = "HTTP/1.1 \(head.status.code)\r\n"
        for field in head.headers {
            let line = "\(field.name): \(field.value)"
            expect(!line.utf8.contains(where: "\0\r\n".utf8.contains), "a field holds a break")
            expectEqual(field.value, field.value.trimmed)
            written += line + "\r\n"
        }
        let again = parse(Array((written + "\r\n").utf8), limit: .max)
        expectEqual(again?.response(.empty).head, head)
        expectEqual(again?.bodyLength, parser.bodyLength)

        // libcurl frames the body, and sees a length only in a line that starts with the name.
        guard let length = parser.bodyLength, length != 0 else { return }
        let lines = input.bytes.map(\.lowercased).split(separator: 0x0A)
        expect(lines.contains { $0.starts(with: "content-length:".utf8) }, "libcurl sees no length")
        for text in head.headers.tokens(in: "Content-Length") {
            expect(text.utf8.allSatisfy(\.isDigit) && Int64(text) == length, "a length of \(text)")
        }
    }
}

/// Feeds whole lines, as libcurl does. Nil unless they make a complete head.
private func parse(_ bytes: [UInt8], limit: Int) -> HeadParser? {
    var parser = HeadParser(limit: limit, isHead: false)
    var rest = bytes[...]
    while !rest.isEmpty {
        let line = rest[...(rest.firstIndex(of: 0x0A) ?? rest.endIndex - 1)]
        guard (try? line.withUnsafeBytes({ try parser.read($0) })) != nil else { return nil }
        rest = rest.dropFirst(line.count)
    }
    return parser.isComplete ? parser : nil
}
