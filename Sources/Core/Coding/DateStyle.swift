import Foundation

/// How a `Date` is spelled on the wire, in JSON, queries and forms.
public struct DateStyle: Sendable {
    package enum Form: Sendable {
        case rfc3339
        case epochSeconds
        case epochMilliseconds
        case text(
            parse: @Sendable (String) throws -> Date, format: @Sendable (Date) throws -> String)
    }

    package let form: Form

    /// `2022-11-15T02:17:27Z`. Reads any RFC 3339 spelling, also with a space for the `T` or an
    /// offset of `+hhmm` or `+hh`. Writes UTC, with a fraction down to microseconds if there is one.
    public static let rfc3339: DateStyle = DateStyle(form: .rfc3339)

    /// Seconds since 1970 as a number, with a fraction if the date has one.
    public static let epochSeconds: DateStyle = DateStyle(form: .epochSeconds)

    /// Milliseconds since 1970 as a number, written to the nearest whole one.
    public static let epochMilliseconds: DateStyle = DateStyle(form: .epochMilliseconds)

    /// Text in a `DateFormatter` pattern, such as `"EEE MMM dd HH:mm:ss Z yyyy"`.
    public static func formatted(
        _ pattern: String, timeZone: TimeZone = .gmt,
        locale: Locale = Locale(identifier: "en_US_POSIX")
    ) -> DateStyle {
        let formatter: DateFormatter = DateFormatter()
        formatter.locale = locale
        formatter.timeZone = timeZone
        formatter.dateFormat = pattern
        let shared: Locked<DateFormatter> = Locked(formatter)
        return custom { (text: String) throws -> Date in
            guard let date: Date = shared.withLock({ $0.date(from: text) }) else {
                throw DateProblem("it does not match the pattern \"\(pattern)\"")
            }
            return date
        } format: { (date: Date) -> String in
            shared.withLock { $0.string(from: date) }
        }
    }

    /// Text of your own. `parse` gets a string's contents, or a number as it was written.
    public static func custom(
        parse: @escaping @Sendable (String) throws -> Date,
        format: @escaping @Sendable (Date) throws -> String
    ) -> DateStyle {
        DateStyle(form: .text(parse: parse, format: format))
    }

    /// The date as the value of a query item or a form field.
    package func parameterText(for date: Date) throws -> String {
        let seconds: Double = date.timeIntervalSince1970
        guard (seconds * 1000).isFinite else { throw DateProblem("it is not a finite time") }
        switch form {
        case .rfc3339: return try RFC3339.text(for: date)
        case .epochSeconds: return Self.text(for: seconds)
        case .epochMilliseconds: return Self.text(for: (seconds * 1000).rounded())
        case .text(_, let format): return try format(date)
        }
    }

    private static func text(for number: Double) -> String {
        Int64(exactly: number).map { String($0) } ?? String(number)
    }
}

/// Why a date could not be read or written. It never quotes the value.
package struct DateProblem: Error, CustomStringConvertible {
    package let reason: String

    package init(_ reason: String) {
        self.reason = reason
    }

    package var description: String { "Invalid date: \(reason)." }
}
