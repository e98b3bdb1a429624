import Foundation

/// Load generators in C, which only count bytes. They show the most that nginx and the machine allow.
enum LoadTools {
    static func wrk(_ load: Load, on site: CallSite, seconds: Double) throws -> CallSample {
        let (report, cpu) = try run(
            ["wrk", "--latency", "-t1", "-c\(load.inFlight)", "-d\(max(Int(seconds), 1))"]
                + (load.posts ? ["-s", site.postScript.path] : []), load, site)
        try require(!report.words.contains("Non-2xx"), "wrk gets only successes")
        return CallSample(
            perSecond: try report.number(1, from: "Requests/sec:"),
            cpu: cpu / (try report.number(-1, from: "requests")) * 1e6,
            median: try report.microseconds(after: "50%"),
            p99: try report.microseconds(after: "99%"))
    }

    /// wrk does not speak HTTP/2.
    static func h2load(_ load: Load, on site: CallSite, seconds: Double) throws -> CallSample {
        let duration = max(Int(seconds), 1)
        let (report, cpu) = try run(
            ["h2load", "-c1", "-m\(load.inFlight)", "-D\(duration)"], load, site)
        let count = try report.number(-1, from: "succeeded,")
        return CallSample(perSecond: count / Double(duration), cpu: cpu / count * 1e6)
    }

    private static func run(_ words: [String], _ load: Load, _ site: CallSite) throws
        -> (Report, cpu: Double)
    {
        let before = Usage.childrenCPUSeconds
        let text = try command(words + ["\(site.base(for: load))/\(CallSite.path)?page=1"])
        return (
            Report(words: text.split(whereSeparator: \.isWhitespace)),
            Usage.childrenCPUSeconds - before
        )
    }

    private struct Report {
        let words: [Substring]

        func number(_ offset: Int, from label: Substring) throws -> Double {
            let digits = try word(offset, from: label).prefix { !$0.isLetter }
            guard let number = Double(digits) else { throw unreadable(label) }
            return number
        }

        /// wrk writes `41.00us`, `1.20ms` or `2.00s`.
        func microseconds(after label: Substring) throws -> Double {
            let text = try word(1, from: label)
            return try number(1, from: label)
                * (text.hasSuffix("us") ? 1 : text.hasSuffix("ms") ? 1e3 : 1e6)
        }

        private func word(_ offset: Int, from label: Substring) throws -> Substring {
            guard let index = words.firstIndex(of: label), words.indices.contains(index + offset)
            else { throw unreadable(label) }
            return words[index + offset]
        }

        private func unreadable(_ label: Substring) -> BenchError {
            BenchError("no figure beside \(label) in: \(words.joined(separator: " "))")
        }
    }
}
