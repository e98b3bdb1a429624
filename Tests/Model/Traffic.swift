import Errand

/// One origin's view of the requests that reach it, which shows whether the limits hold.
struct Traffic {
    private var arrivals: [Duration] = []
    private var pause: Range<Duration> = .zero ..< .zero
    /// When each request in the current run of failures arrived.
    private var failures: [Duration] = []
    private var lastSuccess: Duration?
    private var closure: Range<Duration> = .zero ..< .zero

    /// Within one tick the order of things is open, so a pause or an open circuit counts from the next.
    mutating func arrive(at now: Duration, _ features: Features, _ findings: Findings) {
        arrivals = arrivals.filter { now - $0 < .seconds(1) } + [now]
        findings.check(
            arrivals.count <= features.rate ?? .max,
            "\(arrivals.count) requests in the second to \(now)")
        findings.check(
            !features.hasLimiter || !pause.contains(now),
            "a request at \(now), in the pause \(pause)")
        findings.check(
            !features.hasBreaker || !closure.contains(now),
            "a request at \(now), while the circuit must be open for \(closure)")
    }

    mutating func answer(_ response: HTTPResponse, arrived: Duration, at now: Duration) {
        if let seconds = response.headers["Retry-After"].flatMap({ Int($0) }) {
            pause = now + Features.tick..<now + .seconds(seconds)
        }
        guard response.status.isServerError else {
            (failures, lastSuccess) = ([], now)
            if closure.lowerBound > now { closure = .zero ..< .zero }
            return
        }
        if lastSuccess != now { failures.append(arrived) }
        guard failures.count == Features.failuresToOpen, let first = failures.min() else { return }
        // The circuit opened after the first of them arrived, and by now at the latest.
        closure = now + Features.tick..<max(first + Features.cooldown, now + Features.tick)
    }
}
