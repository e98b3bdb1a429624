import Foundation

/// Reads the dates in headers.
///
/// It finds the parts by their shape, as RFC 6265 section 5.1.1 does. That covers the three forms
/// of RFC 9110 section 5.6.7 and the variants that servers send.
package enum HTTPDate {
    private static let months: [String] = [
        "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
    ]

    package static func parse(_ text: String) -> Date? {
        var time: [Int]?
        var day: Int?
        var month: Int?
        var year: Int?
        let tokens: [Substring.UTF8View] = text.utf8.split {
            !$0.isLetter && !$0.isDigit && $0 != UInt8(ascii: ":")
        }
        for token: Substring.UTF8View in tokens {
            let clock: [Int] = token.split(separator: UInt8(ascii: ":"), maxSplits: 2)
                .compactMap { number($0, digits: 1...2) }
            let name: String = String(decoding: token.prefix(3).map(\.lowercased), as: UTF8.self)
            if time == nil, clock.count == 3 {
                time = clock
            } else if day == nil, let value: Int = number(token, digits: 1...2) {
                day = value
            } else if month == nil, let index: Int = months.firstIndex(of: name) {
                month = index + 1
            } else if year == nil, let value: Int = number(token, digits: 2...4) {
                year = value < 70 ? value + 2000 : value < 100 ? value + 1900 : value
            }
        }
        guard let time, let day, let month, let year, year >= 1601,
            time[0] < 24, time[1] < 60, time[2] <= 60,
            let days: Int = CivilDay(year: year, month: month, day: day)?.daysSince1970
        else { return nil }
        let seconds: Int = time[0] * 3600 + time[1] * 60 + time[2]
        return Date(timeIntervalSince1970: Double(days) * 86400 + Double(seconds))
    }

    private static func number(_ token: Substring.UTF8View, digits: ClosedRange<Int>) -> Int? {
        let run: Substring.UTF8View = token.prefix(while: \.isDigit)
        return digits.contains(run.count) ? run.reduce(0) { $0 * 10 + Int($1 & 15) } : nil
    }
}

extension HTTPHeaders {
    /// The wait that `Retry-After` asks for. A date counts from the server's own `Date`, so that a
    /// wrong clock on the device does not shorten it.
    package func retryAfter(now: Date) -> Duration? {
        values(for: "Retry-After").compactMap { (value: String) -> Duration? in
            let text: String = value.trimmed
            if text.utf8.allSatisfy({ $0.isDigit || $0 == UInt8(ascii: ".") }) {
                return Double(text).map(Duration.init(clampingSeconds:))
            }
            let start: Date = self["Date"].flatMap(HTTPDate.parse) ?? now
            return HTTPDate.parse(text).map {
                Duration(clampingSeconds: $0.timeIntervalSince(start))
            }
        }.max()
    }
}
