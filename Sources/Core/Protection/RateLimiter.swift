import Foundation

/// Paces the requests to each origin, and holds them all back when the server asks for a pause.
///
/// Waiting calls go in order. Clients that share a limiter share its allowance.
public final class RateLimiter: Sendable {
    /// How long a reply asks its origin's calls to pause, if at all. It also gets the current date.
    public typealias PauseRule = @Sendable (HTTPResponse.Head, Date) -> Duration?

    /// A faulty header must not lock a client out for good.
    private static let longestPause: Duration = .seconds(86400)

    private let rate: RateLane.Rate?
    private let maxWait: Duration
    private let pause: PauseRule
    private let lanes: Locked<OriginTable<RateLane>> = Locked(OriginTable())
    /// Lets one call for each origin wait on the clock, and keeps the rest in order behind it.
    private let turnstile: OriginGate = OriginGate()

    /// Makes a limiter.
    ///
    /// - Parameters:
    ///   - requests: How many may start within any `interval`. With nil, only pauses apply.
    ///   - interval: The length of that window.
    ///   - maxWait: The longest pause that a call waits out. During a longer one it fails at once.
    ///   - pause: Reads a pause from a reply.
    public init(
        requests: Int? = nil, per interval: Duration = .seconds(1),
        maxWait: Duration = .seconds(60), pause: @escaping PauseRule = RateLimiter.standardPause
    ) {
        rate = requests.map { RateLane.Rate(requests: $0, interval: interval.clamped) }
        self.maxWait = maxWait.clamped
        self.pause = pause
    }

    /// Reads `Retry-After` on a 403, 429 or 503, and the reset time of a quota that is used up,
    /// from `RateLimit`, `RateLimit-Reset` or `X-RateLimit-Reset`.
    @Sendable public static func standardPause(_ head: HTTPResponse.Head, now: Date) -> Duration? {
        let headers: HTTPHeaders = head.headers
        if [403, 429, 503].contains(head.status.code),
            let wait: Duration = headers.retryAfter(now: now)
        {
            return wait
        }
        var quotas: [(remaining: String?, reset: String?)] = [
            "RateLimit-", "X-RateLimit-", "X-Rate-Limit-",
        ].map { (headers[$0 + "Remaining"], headers[$0 + "Reset"]) }
        // The drafts of the standard spell it `remaining=0, reset=30` and `"name";r=0;t=30`.
        let items: [String] = headers.tokens(in: "RateLimit")
        for group: [String] in [items] + items.map({ $0.pieces(separatedBy: ";") }) {
            func value(_ names: String...) -> String? {
                group.map { $0.trimmed.cut(at: "=") }.first { names.contains($0.before) }?.after
            }
            quotas.append((value("r", "remaining"), value("t", "reset")))
        }
        return quotas.compactMap { quota -> Duration? in
            guard quota.remaining.flatMap({ Double($0) }) == 0,
                var seconds: Double = quota.reset.flatMap({ Double($0) })
            else { return nil }
            // No wait is 30 years long, so a larger number is a time, in seconds or milliseconds.
            if seconds > 1e12 { seconds /= 1000 }
            if seconds > 1e9 {
                seconds -= (headers["Date"].flatMap(HTTPDate.parse) ?? now).timeIntervalSince1970
            }
            return Duration(clampingSeconds: seconds)
        }.max()
    }

    fileprivate func admit(to origin: Origin, next: Next) async throws {
        guard rate?.requests ?? 1 > 0 else {
            throw ClientError(.invalidRequest, "a rate limiter must allow at least one request")
        }
        let clock: any ClientClock = next.configuration.clock
        /// Starts the request and returns nil, or returns how long it would have to wait.
        func attempt(isFirstInLine: Bool) throws -> Duration? {
            let (now, remaining): (Duration, Duration?) = (clock.now, next.timeRemaining)
            return try withLane(origin, now: now) { lane in
                let ahead: Int = isFirstInLine ? 0 : lane.waiting
                let wait: Duration = lane.wait(behind: ahead, rate: rate, now: now)
                if wait == .zero, ahead == 0 {
                    if rate != nil { lane.starts.append(now) }
                    return nil
                }
                let isPaused: Bool = lane.pauseEnd > now
                guard lane.pauseEnd - now <= maxWait, remaining.map({ wait < $0 }) ?? true else {
                    throw ClientError(
                        .rateLimited,
                        isPaused
                            ? "\(origin) has asked for a pause"
                            : "the rate limit for \(origin) leaves no turn before the deadline",
                        retryAfter: wait)
                }
                if !isFirstInLine { lane.waiting += 1 }
                return wait
            }
        }
        if try attempt(isFirstInLine: false) == nil { return }
        defer { lanes.withLock { $0.values[origin]?.waiting -= 1 } }
        let turn: OriginGate.Permit = try await turnstile.enter(origin, limit: 1)
        defer { turn.release() }
        while let wait: Duration = try attempt(isFirstInLine: true) {
            try await clock.sleep(for: wait)
        }
    }

    fileprivate func observe(_ head: HTTPResponse.Head, from origin: Origin, clock: any ClientClock)
    {
        guard let wait: Duration = pause(head, clock.date), wait > .zero else { return }
        let now: Duration = clock.now
        withLane(origin, now: now) {
            $0.pauseEnd = max($0.pauseEnd, now + min(wait, Self.longestPause))
        }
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
        var time: Duration = max(pauseEnd, now)
        guard let rate else { return time - now }
        starts = starts.drop { $0 + rate.interval <= now }
        // It takes over the place of an earlier request, one interval after that began.
        let place: Int = ahead % rate.requests - (rate.requests - starts.count)
        if place >= 0 { time = max(time, starts[starts.startIndex + place] + rate.interval) }
        return time - now + rate.interval * (ahead / rate.requests)
    }

    func isIdle(rate: Rate?, now: Duration) -> Bool {
        waiting == 0 && pauseEnd <= now
            && starts.last.map { $0 + (rate?.interval ?? .zero) <= now } ?? true
    }
}

/// Applies the call's ``RateLimiter`` to each request that goes to the network.
public struct RateLimitInterceptor: Interceptor {
    /// Makes the interceptor.
    public init() {}

    public func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        guard let limiter: RateLimiter = next.configuration.rateLimiter,
            let origin: Origin = request.origin
        else { return try await next(request) }
        if !TokenRefresh.isRunningInThisTask { try await limiter.admit(to: origin, next: next) }
        let response: HTTPResponse = try await next(request)
        limiter.observe(response.head, from: origin, clock: next.configuration.clock)
        return response
    }
}

extension ClientError.Kind {
    /// The rate limiter would have held the request too long. ``ClientError/retryAfter`` says how long.
    public static let rateLimited: Self = Self(rawValue: "rateLimited")
}
