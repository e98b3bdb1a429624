/// Gives the requests to each origin their turns, within a rate and outside the pauses.
struct RateSchedule: Sendable {
    private let rate: RateLane.Rate?
    private let maxWait: Duration
    private let lanes: Locked<OriginTable<RateLane>> = Locked(OriginTable())
    /// Lets one request of each queue wait for its turn, and keeps the rest in order behind it.
    private let turnstile: OriginGate = OriginGate()

    init(requests: Int?, per interval: Duration, maxWait: Duration) {
        rate = requests.map { RateLane.Rate(requests: $0, interval: interval.clamped) }
        self.maxWait = maxWait.clamped
    }

    /// Returns when the request has both its turn and the place that `enter` waits for.
    ///
    /// - Parameters:
    ///   - queue: Whose places those are. A full queue holds up no other.
    ///   - check: Throws if waiting has become pointless.
    func admit<Place>(
        to origin: Origin, queue: ObjectIdentifier?, next: Next, check: () throws -> Void,
        enter: () async throws -> Place
    ) async throws -> Place {
        guard rate?.requests ?? 1 > 0 else {
            throw ClientError(.invalidRequest, "a rate limiter must allow at least one request")
        }
        let clock = next.configuration.clock
        func wait(isFirst: Bool) throws -> Duration {
            try check()
            let (now, deadline) = (clock.now, next.deadline)
            let wait = try withLane(origin, now: now) { lane in
                let wait = lane.wait(behind: isFirst ? 0 : lane.waiting, rate: rate, now: now)
                guard lane.pauseEnd - now <= maxWait,
                    wait == .zero || deadline.map({ now + wait < $0 }) ?? true
                else {
                    throw ClientError(
                        .rateLimited,
                        lane.pauseEnd > now
                            ? "\(origin) has asked for a pause"
                            : "the rate limit for \(origin) leaves no turn before the deadline",
                        retryAfter: wait)
                }
                if !isFirst { lane.waiting += 1 }
                return wait
            }
            next.detached?.expectedStart = wait > .zero ? now + wait : nil
            return wait
        }
        _ = try wait(isFirst: false)
        var hasStarted = false
        defer { if !hasStarted { lanes.withLock { $0.values[origin]?.waiting -= 1 } } }
        let turn = try await turnstile.enter(origin, limit: 1, owner: queue)
        defer { turn.release() }
        while true {
            let delay = try wait(isFirst: true)
            guard delay == .zero else {
                try await clock.sleep(for: delay)
                continue
            }
            // A pause may begin, or another queue take the turn, during the wait for a place.
            let place = try await enter()
            try Task.checkCancellation()
            let now = clock.now
            hasStarted = withLane(origin, now: now) { $0.start(rate: rate, now: now) }
            if hasStarted { return place }
        }
    }

    func pause(_ origin: Origin, for length: Duration, now: Duration) {
        withLane(origin, now: now) { $0.pauseEnd = max($0.pauseEnd, now + length) }
    }

    private func withLane<Value>(
        _ origin: Origin, now: Duration, _ body: (inout RateLane) throws -> Value
    ) rethrows -> Value {
        try lanes.withLock { lanes in
            lanes.prune { $0.isIdle(rate: rate, now: now) }
            return try body(&lanes.values[origin, default: RateLane(pauseEnd: now)])
        }
    }
}

/// The recent requests to one origin.
private struct RateLane {
    struct Rate {
        let requests: Int
        let interval: Duration
    }

    var pauseEnd: Duration
    /// When each request in the current window started.
    var starts: ArraySlice<Duration> = []
    var waiting: Int = 0

    /// The wait of a request that has `ahead` others before it.
    mutating func wait(behind ahead: Int, rate: Rate?, now: Duration) -> Duration {
        var time = max(pauseEnd, now)
        guard let rate else { return time - now }
        starts = starts.drop { $0 + rate.interval <= now }
        // It takes over the place of an earlier request, one interval after that began.
        let place = ahead % rate.requests - (rate.requests - starts.count)
        if place >= 0 { time = max(time, starts[starts.startIndex + place] + rate.interval) }
        return time - now + rate.interval * (ahead / rate.requests)
    }

    /// Starts a waiting request, if that is allowed now.
    mutating func start(rate: Rate?, now: Duration) -> Bool {
        guard wait(behind: 0, rate: rate, now: now) == .zero else { return false }
        if rate != nil { starts.append(now) }
        waiting -= 1
        return true
    }

    func isIdle(rate: Rate?, now: Duration) -> Bool {
        waiting == 0 && pauseEnd <= now
            && starts.last.map { $0 + (rate?.interval ?? .zero) <= now } ?? true
    }
}
