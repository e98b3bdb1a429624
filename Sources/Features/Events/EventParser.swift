import ErrandCore
import Foundation

/// Parses an event stream, by section 9.2.6 of the WHATWG HTML standard.
struct EventParser: Sendable {
    struct RawEvent: Equatable {
        let name: String
        /// An event without data is never delivered, but its name can be an end marker.
        let data: Data?
    }

    /// The id as of the last whole event, which is where a reconnection resumes.
    private(set) var lastID: String?
    private(set) var retryDelay: Duration?

    private let limit: Int
    private var hasStarted: Bool = false
    private var followsCR: Bool = false
    private var searched: Int = 0
    private var name: String = ""
    private var id: String?
    private var data: Data?

    init(limit: Int, lastID: String?) {
        (self.limit, self.lastID, id) = (limit, lastID, lastID)
    }

    /// A parser for the next connection, with only what outlasts one.
    var restarted: EventParser {
        var parser = EventParser(limit: limit, lastID: lastID)
        parser.retryDelay = retryDelay
        return parser
    }

    /// After the end of the stream, the event that it was in the middle of.
    var unfinished: RawEvent? {
        data == nil && name.isEmpty ? nil : RawEvent(name: name, data: data)
    }

    mutating func nextEvent(from buffer: inout Data, isAtEnd: Bool) throws -> RawEvent? {
        guard hasStarted || buffer.dropByteOrderMark(isAtEnd: isAtEnd) else { return nil }
        hasStarted = true
        while !buffer.isEmpty {
            if followsCR, buffer.first == 0x0A { buffer = buffer.dropFirst() }
            followsCR = false
            guard let length = buffer.offset(from: searched, where: { $0 == 0x0A || $0 == 0x0D })
            else {
                searched = buffer.count
                if isAtEnd, !buffer.isEmpty { try read(buffer) }
                return nil
            }
            let line = buffer.prefix(length)
            followsCR = buffer[buffer.startIndex + length] == 0x0D
            (buffer, searched) = (buffer.dropFirst(length + 1), 0)
            guard line.isEmpty else {
                try read(line)
                continue
            }
            if let event = endEvent() { return event }
        }
        return nil
    }

    /// Does what a blank line does.
    mutating func endEvent() -> RawEvent? {
        lastID = id
        defer { name = "" }
        guard data != nil || !name.isEmpty else { return nil }
        return RawEvent(name: name.isEmpty ? "message" : name, data: data.take())
    }

    private mutating func read(_ line: Data) throws {
        let colon = line.offset(from: 0) { $0 == UInt8(ascii: ":") } ?? line.count
        var value = line.dropFirst(colon + 1)
        if value.first == 0x20 { value = value.dropFirst() }
        // The whole line counts, or one that arrives at once could pass where its pieces would not.
        guard value.count <= limit, line.count - 32 <= limit else {
            throw ClientError.oversizedElement(limit)
        }
        switch String(decoding: line.prefix(min(colon, 6)), as: UTF8.self) {
        case "data":
            if data == nil { data = Data() } else { data?.append(0x0A) }
            data?.append(value)
            guard data?.count ?? 0 <= limit else { throw ClientError.oversizedElement(limit) }
        case "event":
            name = String(decoding: value, as: UTF8.self)
        case "id" where !value.contains(0):
            id = value.isEmpty ? nil : String(decoding: value, as: UTF8.self)
        case "retry" where value.allSatisfy(\.isDigit):
            let milliseconds = Double(String(decoding: value, as: UTF8.self))
            retryDelay = milliseconds.map { Duration(clampingSeconds: $0 / 1000) } ?? retryDelay
        default:
            break
        }
    }
}
