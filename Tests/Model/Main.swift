import Foundation

/// Turns on random sets of features over simulated servers, and checks what the manual promises.
@main
struct Main {
    /// What a run of any length must come across, or its checks prove little.
    static let expected = [
        "value", "cache hit", "cache stale", "cache revalidated", "cache miss", "redirect", "retry",
        "cancelled", "timeout", "rateLimited", "circuitOpen", "status", "sign-out", "expiry",
    ]

    static func main() {
        let numbers = CommandLine.arguments.dropFirst().map { UInt64($0) }
        guard numbers.count == 2, let first = numbers[0], let count = numbers[1],
            Scheduler.install()
        else {
            print("Usage: errand-model FIRST_SEED COUNT")
            exit(2)
        }
        var counts: [String: Int] = [:]
        var failures = 0
        for offset in 0..<count where failures < 10 {
            var scenario = Scenario(seed: first &+ offset)
            scenario.run(steps: 150)
            counts.merge(scenario.findings.counts, uniquingKeysWith: +)
            guard let violation = scenario.findings.violations.first else { continue }
            failures += 1
            print("FAILED with seed \(first &+ offset): \(violation)\n  \(scenario.features)")
        }
        let unseen = count < 40 ? [] : expected.filter { counts[$0] == nil }
        if !unseen.isEmpty { print("FAILED: no call met \(unseen)") }
        print(counts.sorted { $0.key < $1.key }.map { "\($0) \($1)" }.joined(separator: ", "))
        if failures > 0 || !unseen.isEmpty { exit(1) }
        print("Passed.")
    }
}
