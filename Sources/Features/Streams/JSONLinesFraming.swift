import ErrandCore
import Foundation

/// One JSON text on each line. Blank lines, CRLF, a byte order mark and the record separators of
/// RFC 7464 are allowed.
public struct JSONLinesFraming: Framing {
    /// How much of the buffer is known to hold no line break.
    private var searched: Int = 0

    /// Makes the framing.
    public init() {}

    public var mediaType: MediaType? { .json }

    public mutating func nextFrame(from buffer: inout Data, isAtEnd: Bool) throws -> Data? {
        while !buffer.isEmpty {
            let end = buffer.offset(from: searched) { $0 == 0x0A }
            guard let length = end ?? (isAtEnd ? buffer.count : nil) else {
                searched = buffer.count
                return nil
            }
            var line = buffer.prefix(length)
            (buffer, searched) = (buffer.dropFirst(length + 1), 0)
            if line.first == 0xEF, line.starts(with: byteOrderMark) { line = line.dropFirst(3) }
            if line.first == 0x1E { line = line.dropFirst() }
            if line.last == 0x0D { line = line.dropLast() }
            if line.offset(from: 0, where: { !$0.isBlank }) != nil { return line }
        }
        return nil
    }
}

extension Framing where Self == JSONLinesFraming {
    /// One JSON text on each line.
    public static var jsonLines: JSONLinesFraming { JSONLinesFraming() }
}

let byteOrderMark: [UInt8] = [0xEF, 0xBB, 0xBF]

extension Data {
    /// How far from the start the first matching byte is, looking from `start` on. `Data`'s own
    /// `firstIndex` is many times slower.
    @inline(__always) func offset(from start: Int, where matches: (UInt8) -> Bool) -> Int? {
        withUnsafeBytes { (bytes: UnsafeRawBufferPointer) in
            bytes.dropFirst(start).firstIndex(where: matches)
        }
    }

    /// Removes a byte order mark. It returns false while the bytes so far could be the start of one.
    mutating func dropByteOrderMark(isAtEnd: Bool) -> Bool {
        if count < 3, !isAtEnd, byteOrderMark.starts(with: self) { return false }
        if starts(with: byteOrderMark) { self = dropFirst(3) }
        return true
    }
}
