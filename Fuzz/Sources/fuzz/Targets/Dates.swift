import Foundation

@testable import ErrandHTTP

extension Target {
    static let rfc3339: Target = Target(
        "rfc3339",
        seeds: [
            "2024-02-29T23:59:60.123456789Z", "0000-01-01 00:00:00+01:30",
            "9999-12-31t23:59:59-0800", "1969-12-31T12:00:00.5+02",
            "2018-06-20T19:08+03:00[Europe/Moscow]", "1850-01-01T00:00:00,5+05:53:28",
        ]
    ) { (input: Input) in
        let date = readTimestamp(input.bytes)
        let wanted = plainTimestamp(input.bytes)
        expectEqual(date != nil, wanted != nil)
        guard let date, let wanted else { return }
        expect(abs(date.timeIntervalSince1970 - wanted) < 1e-4, "\(date) is not \(wanted)")
        guard let text = try? RFC3339.text(for: date) else {
            return expect(
                wanted < -62_167_219_200 + 1e-4 || wanted > 253_402_300_799.9, "not written")
        }
        let error = readTimestamp(Array(text.utf8))?.timeIntervalSince(date) ?? .infinity
        expect(abs(error) <= 1e-6, "\(text) reads back \(error) seconds away")
    }

    /// The three readings of a date: for cookies, for `Expires`, and with its zone.
    static let httpDate: Target = Target(
        "http-date",
        seeds: [
            "Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT",
            "Sun Nov  6 08:49:37 1994", "29 february 2400 1:2:3", "120.5",
            "Sun Nov 06 1994 08:49:37 GMT+0200 (EET)", "Sun Nov 6 08:49:37 -03:30 1994",
        ], words: ["Jan", "Dec", "23:59:60", "1601", "9999", "UTC", "+2359"]
    ) { (input: Input) in
        let headers: HTTPHeaders = ["Retry-After": input.text, "Date": input.line(1)]
        if let wait = headers.retryAfter(now: Date(timeIntervalSince1970: 0)) {
            expect(wait >= .zero && wait <= .century, "the wait is \(wait)")
        }
        let parsed = HTTPDate.parse(input.text)
        expectEqual(
            HTTPDate.parse(input.text.pieces(separatedBy: " ").joined(separator: "-")), parsed)
        let zoned = ZonedDate(input.text)
        if let strict = HTTPDate.parseStrictly(input.text) {
            expectEqual(parsed, strict)
            expectEqual(zoned?.date, strict)
        }
        if let zoned, let date = zoned.date {
            expect(abs(date.timeIntervalSince(zoned.wallClock)) < 86400, "the offset is a day")
        }
        let seconds = parsed.map { Int($0.timeIntervalSince1970) } ?? input.number * 900
        expect(
            (-11_644_473_600...253_402_300_800).contains(seconds), "not in the years 1601 to 9999")
        // The very last leap second reads as the year 10000.
        guard seconds < 253_402_300_800 else { return }
        let hasShortYear = (0..<3_155_760_000).contains(seconds)
        for pattern in ["%a, %d %b %Y %T GMT", "%a %b %e %T %Y"]
            + (hasShortYear ? ["%A, %d-%b-%y %T GMT"] : [])
        {
            var (time, parts) = (seconds, tm())
            gmtime_r(&time, &parts)
            var text: [UInt8] = Array(repeating: 0, count: 64)
            let count = strftime(&text, 64, pattern, &parts)
            let written = String(decoding: text[..<count], as: UTF8.self)
            expectEqual(HTTPDate.parseStrictly(written)?.timeIntervalSince1970, Double(seconds))
            expectEqual(HTTPDate.parseStrictly(written + " +0130"), nil)
            expectEqual(
                ZonedDate(written + " +0130")?.date?.timeIntervalSince1970, Double(seconds - 5400))
        }
    }
}

/// The copy has no spare room, so that AddressSanitizer sees a read past its end.
private func readTimestamp(_ bytes: [UInt8]) -> Date? {
    let exact: UnsafeMutableBufferPointer<UInt8> = .allocate(capacity: bytes.count)
    defer { exact.deallocate() }
    _ = exact.initialize(from: bytes)
    return try? RFC3339.date(from: UnsafeBufferPointer(exact))
}

/// Seconds since 1970, by matching the text's shape and asking the C library's calendar.
private func plainTimestamp(_ written: [UInt8]) -> Double? {
    let bytes = usualSpelling(of: written)
    let shape = bytes.map { $0.isDigit ? UInt8(ascii: "0") : $0.lowercased }
    func has(_ range: Range<Int>, _ choices: String...) -> Bool {
        choices.contains { shape[range].elementsEqual($0.utf8) }
    }
    func number(_ start: Int, _ count: Int = 2) -> Int32 {
        bytes.dropFirst(start).prefix(count).reduce(0) { $0 * 10 + Int32($1 - 0x30) }
    }
    guard bytes.count >= 20, has(0..<19, "0000-00-00t00:00:00", "0000-00-00 00:00:00") else {
        return nil
    }
    let zone = has(19..<20, ".") ? 20 + bytes[20...].prefix(while: \.isDigit).count : 19
    guard zone != 20,
        has(
            zone..<bytes.count, "z", "+00", "-00", "+0000", "-0000", "+00:00", "-00:00",
            "+00:00:00", "-00:00:00")
    else { return nil }
    let minutes = number(zone + (bytes.count - zone > 5 ? 4 : 3))
    let seconds = number(zone + 7)
    var parts = tm()
    (parts.tm_year, parts.tm_mon, parts.tm_mday) = (number(0, 4) - 1900, number(5) - 1, number(8))
    let midnight = timegm(&parts)
    guard parts.tm_mon == number(5) - 1, parts.tm_mday == number(8), number(11) < 24,
        number(14) < 60, number(17) <= 60, number(zone + 1) < 24, minutes < 60, seconds < 60
    else { return nil }
    let distance = number(zone + 1) * 3600 + minutes * 60 + seconds
    let offset = has(zone..<zone + 1, "-") ? -distance : distance
    let time = number(11) * 3600 + number(14) * 60 + number(17) - offset
    let fraction = strtod("0" + String(decoding: bytes[19..<zone], as: UTF8.self), nil)
    return Double(midnight + Int(time)) + fraction
}

/// With seconds, a point before the fraction, and no zone name.
private func usualSpelling(of written: [UInt8]) -> [UInt8] {
    var bytes = written
    if bytes.last == UInt8(ascii: "]"), !bytes.contains(UInt8(ascii: "!")) {
        bytes = Array(bytes.prefix { $0 != UInt8(ascii: "[") })
    }
    if bytes.count > 16, !":.".utf8.contains(bytes[16]) {
        bytes.insert(contentsOf: ":00".utf8, at: 16)
    } else if bytes.count > 19, bytes[19] == UInt8(ascii: ",") {
        bytes[19] = UInt8(ascii: ".")
    }
    return bytes
}
