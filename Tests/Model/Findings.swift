import Errand

/// The broken promises of a run, and counts of what it came across.
final class Findings: Sendable {
    private let state = Locked<(violations: [String], counts: [String: Int])>(([], [:]))

    var violations: [String] { state.withLock { $0.violations } }
    var counts: [String: Int] { state.withLock { $0.counts } }

    func check(_ holds: Bool, _ violation: @autoclosure () -> String) {
        if !holds { state.withLock { $0.violations.append(violation()) } }
    }

    func count(_ what: String) {
        state.withLock { $0.counts[what, default: 0] += 1 }
    }
}
