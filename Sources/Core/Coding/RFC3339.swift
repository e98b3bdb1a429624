import Foundation

/// Reads and writes the timestamps of RFC 3339, section 5.6, without a formatter or a calendar.
///
/// Invariant: a buffer is indexed only below a count that was checked first.
package enum RFC3339 {
    /// The length of `2022-04-20T10:57:26.413878Z`.
    package static var longestText: Int { 27 }

    private static var secondsFrom1970To2001: Int64 { 978_307_200 }

    package static func date(from text: UnsafeBufferPointer<UInt8>) throws(DateProblem) -> Date {
        let day: CivilDay = try leadingDay(of: text)
        guard text.count > 10 else { throw DateProblem("it has a day but no time") }
        guard text.count >= 19, text[10] | 0x20 == UInt8(ascii: "t") || text[10] == 0x20,
            text[13] == UInt8(ascii: ":"), text[16] == UInt8(ascii: ":"),
            let hour: Int = twoDigits(text, 11), let minute: Int = twoDigits(text, 14),
            let second: Int = twoDigits(text, 17)
        else { throw DateProblem("its time is not written as Thh:mm:ss") }
        // A leap second reads as the second after it, as in POSIX time.
        guard hour < 24, minute < 60, second <= 60 else {
            throw DateProblem("its time of day does not exist")
        }

        var position: Int = 19
        var fraction: Double = 0
        var scale: Double = 1
        if position < text.count, text[position] == UInt8(ascii: ".") {
            position += 1
            while position < text.count, text[position] &- 0x30 < 10 {
                if scale < 1e15 {
                    fraction = fraction * 10 + Double(text[position] &- 0x30)
                    scale *= 10
                }
                position += 1
            }
            guard scale > 1 else { throw DateProblem("its fraction has no digits") }
        }

        let time: Int = try hour * 3600 + minute * 60 + second - offset(in: text, at: position)
        let whole: Int64 = Int64(day.daysSince1970) * 86_400 + Int64(time) - secondsFrom1970To2001
        return Date(timeIntervalSinceReferenceDate: Double(whole) + fraction / scale)
    }

    /// The `yyyy-mm-dd` that `text` starts with.
    package static func leadingDay(
        of text: UnsafeBufferPointer<UInt8>
    ) throws(DateProblem) -> CivilDay {
        guard text.count >= 10, text[4] == UInt8(ascii: "-"), text[7] == UInt8(ascii: "-"),
            let century: Int = twoDigits(text, 0), let year: Int = twoDigits(text, 2),
            let month: Int = twoDigits(text, 5), let day: Int = twoDigits(text, 8)
        else { throw DateProblem("it does not start with yyyy-mm-dd, as RFC 3339 requires") }
        guard let result: CivilDay = CivilDay(year: century * 100 + year, month: month, day: day)
        else { throw DateProblem("its day does not exist") }
        return result
    }

    /// Seconds ahead of UTC, from the text's last part.
    private static func offset(
        in text: UnsafeBufferPointer<UInt8>, at start: Int
    ) throws(DateProblem) -> Int {
        let length: Int = text.count - start
        guard length > 0 else { throw DateProblem("it has no time zone, such as Z or +02:00") }
        if length == 1, text[start] | 0x20 == UInt8(ascii: "z") { return 0 }

        let isBehind: Bool = text[start] == UInt8(ascii: "-")
        guard isBehind || text[start] == UInt8(ascii: "+"),
            length == 3 || length == 5 || (length == 6 && text[start + 3] == UInt8(ascii: ":")),
            let hours: Int = twoDigits(text, start + 1), hours < 24,
            let minutes: Int = length == 3 ? 0 : twoDigits(text, text.count - 2), minutes < 60
        else { throw DateProblem("its time zone is neither Z nor an offset such as +02:00") }
        return (hours * 3600 + minutes * 60) * (isBehind ? -1 : 1)
    }

    private static func twoDigits(_ text: UnsafeBufferPointer<UInt8>, _ start: Int) -> Int? {
        let tens: UInt8 = text[start] &- 0x30
        let ones: UInt8 = text[start + 1] &- 0x30
        return tens < 10 && ones < 10 ? Int(tens) * 10 + Int(ones) : nil
    }

    private static var outOfRange: DateProblem {
        DateProblem("RFC 3339 has only the years 0000 to 9999")
    }

    package static func text(for date: Date) throws -> String {
        try String(unsafeUninitializedCapacity: longestText) { try write(date, into: $0) }
    }

    /// Writes UTC into room for `longestText` bytes, and returns how many it used.
    package static func write(
        _ date: Date, into text: UnsafeMutableBufferPointer<UInt8>
    ) throws(DateProblem) -> Int {
        let interval: Double = date.timeIntervalSinceReferenceDate
        // This also refuses NaN, and makes the conversions safe.
        guard interval.magnitude < 1e12 else { throw outOfRange }
        var whole: Int64 = Int64(interval)
        if Double(whole) > interval { whole -= 1 }
        var fraction: Int = Int((interval - Double(whole)) * 1e6 + 0.5)
        if fraction == 1_000_000 { (whole, fraction) = (whole + 1, 0) }

        let firstDay: Int = CivilDay.supportedDays.lowerBound
        let seconds: Int64 = whole + secondsFrom1970To2001 - Int64(firstDay) * 86_400
        let days: Int = firstDay + Int(seconds / 86_400)
        guard seconds >= 0, CivilDay.supportedDays.contains(days) else { throw outOfRange }
        let day: CivilDay = CivilDay(daysSince1970: days)
        let time: Int = Int(seconds % 86_400)
        func put(_ value: Int, at start: Int) {
            let pair: UInt8 = UInt8(truncatingIfNeeded: value)
            text[start] = pair / 10 | 0x30
            text[start + 1] = pair % 10 | 0x30
        }
        put(day.year / 100, at: 0)
        put(day.year % 100, at: 2)
        put(day.month, at: 5)
        put(day.day, at: 8)
        put(time / 3600, at: 11)
        put(time / 60 % 60, at: 14)
        put(time % 60, at: 17)
        (text[4], text[7], text[10]) = (UInt8(ascii: "-"), UInt8(ascii: "-"), UInt8(ascii: "T"))
        (text[13], text[16], text[19]) = (UInt8(ascii: ":"), UInt8(ascii: ":"), UInt8(ascii: "."))

        if fraction != 0 {
            put(fraction / 10_000, at: 20)
            put(fraction / 100 % 100, at: 22)
            put(fraction % 100, at: 24)
        }
        let end: Int = fraction == 0 ? 19 : fraction % 1000 == 0 ? 23 : 26
        text[end] = UInt8(ascii: "Z")
        return end + 1
    }
}
