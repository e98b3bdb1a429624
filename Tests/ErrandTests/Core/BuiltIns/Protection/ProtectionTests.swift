import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct RateLimiterTests {
    let elsewhere = Endpoint<String>(.get, url: url("https://other.test"))

    @Test func noWindowHoldsMoreThanTheLimit() async throws {
        let stage = Stage {
            $0.rateLimiter = RateLimiter(requests: 3, per: .seconds(10))
        } respond: {
            _, _ in
            .say()
        }
        var random = Seeded(9)
        var starts: [Duration] = []
        for _ in 0..<200 {
            stage.clock.advance(by: .seconds(Int.random(in: 0...5, using: &random)))
            let earliest = max(
                stage.clock.now, starts.count < 3 ? .zero : starts[starts.count - 3] + .seconds(10))
            try await stage.get()
            #expect(stage.clock.now == earliest)
            starts.append(earliest)
        }
        #expect(!stage.clock.sleeps.isEmpty)
    }

    @Test func waitersTakeTurnsAndACancelledOneCostsNothing() async throws {
        let stage = Stage(skipsSleeps: false) {
            $0.rateLimiter = RateLimiter(requests: 1)
        } respond: {
            _, _ in
            .say()
        }
        try await stage.get()
        let quitter = stage.start()
        try await stage.clock.waitForSleepers()
        let calls = (0..<3).map { _ in stage.start() }
        try await stage.get(elsewhere)
        quitter.cancel()
        await #expect(throws: CancellationError.self) { try await quitter.value }
        for count in 3...5 {
            try await waitUntil("the next call sleeps") { stage.clock.sleeps.count == count - 1 }
            try await stage.clock.waitForSleepers()
            stage.clock.advance(by: .seconds(1))
            try await waitUntil("one more is sent") { stage.requests.count == count }
        }
        for call in calls { _ = try await call.value }
    }

    @Test func aTurnPastTheDeadlineFailsAtOnceAndHitsAreFree() async throws {
        let stage = Stage.caching(CacheTests.minute) {
            $0.rateLimiter = RateLimiter(requests: 1, per: .seconds(500))
        }
        #expect(try await [stage.outcome(), stage.outcome()] == ["1 miss", "1 hit"])
        let error = try await stage.failure(.get("y"))
        #expect(
            error.kind == .rateLimited && error.retryAfter == .seconds(500)
                && !error.mayHaveBeenSent)
        #expect(
            try await stage.failure(
                .get("y").configured { $0.rateLimiter = RateLimiter(requests: 0) }
            ).kind == .invalidRequest)
        #expect(stage.clock.now == .zero)
    }

    static let pauses: [(Int, HTTPHeaders, Int)] = [
        (429, ["Retry-After": "3"], 3), (503, ["Retry-After": "Tue, 14 Nov 2023 22:13:25 GMT"], 5),
        (202, ["Retry-After": "3"], 0),
        (403, ["x-ratelimit-remaining": "0", "x-ratelimit-reset": "1700000042"], 42),
        (200, ["X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1700000007000"], 7),
        (200, ["X-RateLimit-Remaining": "1", "X-RateLimit-Reset": "9"], 0),
        (200, ["RateLimit-Remaining": "0", "RateLimit-Reset": "9"], 9),
        (200, ["RateLimit": "limit=5, remaining=0, reset=8"], 8),
        (200, ["RateLimit": #""day";r=4;t=50, "min";r=0;t=6"#], 6),
        (200, ["RateLimit-Remaining": "0", "RateLimit-Reset": "nan"], 0),
    ]

    @Test(arguments: pauses) func aServerPausesItsOwnOrigin(
        status: Int, headers: HTTPHeaders, seconds: Int
    ) async throws {
        let stage = Stage {
            ($0.rateLimiter, $0.retry) = (RateLimiter(), .never)
        } respond: { _, number in
            number == 1 ? .say("", HTTPStatus(status), headers) : .say()
        }
        try await stage.get(.get().accepting(status))
        try await stage.get(elsewhere)
        #expect(stage.clock.now == .zero)
        try await stage.get(.get("y"))
        #expect(stage.clock.now == .seconds(seconds))
    }

    @Test func aCustomRuleAndAPauseTooLongToWaitOut() async throws {
        let stage = Stage {
            $0.rateLimiter = RateLimiter { head, _ in
                head.headers["X-Wait"].flatMap { Int($0) }.map { .seconds($0) }
            }
        } respond: { _, number in
            number == 1 ? .say("", 403, ["X-Wait": "\(Int.max)"]) : .say()
        }
        #expect(try await stage.failure().status == 403)
        let error = try await stage.failure(.get().timeout(nil))
        #expect(
            error.kind == .rateLimited && error.retryAfter == .seconds(86400)
                && stage.requests.count == 1)
        stage.clock.advance(by: .seconds(86400 - 60))
        try await stage.get()
        #expect(stage.clock.sleeps == [.seconds(60)])
    }
}

@Suite struct CircuitBreakerTests {
    let latch = Latch()
    let stage: Stage

    /// The path says what the server does.
    init() {
        stage = Stage {
            ($0.circuitBreaker, $0.retry) = (CircuitBreaker(failures: 2), .never)
        } respond: {
            [latch] request, _ in
            let path = request.url.lastPathComponent
            if path == "slow" { try await latch.wait() }
            if ["connection", "offline"].contains(path) {
                throw ClientError(.init(rawValue: path), "down")
            }
            return .say("", HTTPStatus(Int(path) ?? 200))
        }
    }

    func call(_ paths: String...) async {
        for path in paths { _ = try? await stage.get(.get(path)) }
    }

    @Test func opensAfterFailuresInARowAndOnlyForThatOrigin() async throws {
        await call("500", "404", "503", "200", "offline", "offline", "connection", "502")
        stage.clock.advance(by: .seconds(10))
        let error = try await stage.failure(.get().retry(RetryPolicy()))
        #expect(
            error.kind == .circuitOpen && error.retryAfter == .seconds(20) && !error.mayHaveBeenSent
        )
        #expect(stage.requests.count == 8 && error.attempts == 1)
        try await stage.get(Endpoint(.get, url: url("https://other.test")))
    }

    @Test func oneTrialAtATimeDecides() async throws {
        await call("500", "500")
        stage.clock.advance(by: .seconds(30))
        #expect(
            try await [stage.failure(.get("500")).kind, stage.failure().kind] == [
                .status, .circuitOpen,
            ])
        stage.clock.advance(by: .seconds(30))
        let trial = stage.start(.get("slow"))
        try await latch.waitForArrivals()
        #expect(try await stage.failure().kind == .circuitOpen)
        trial.cancel()
        _ = await trial.result
        try await stage.get()
        #expect(
            try await [stage.failure(.get("500")).kind, stage.failure(.get("500")).kind] == [
                .status, .status,
            ])
    }

    @Test func deadlinesCountAndALateSuccessDoesNotClose() async throws {
        let calls = [1, 1, 99].map { stage.start(.get("slow").timeout(.seconds($0))) }
        try await latch.waitForArrivals(3)
        stage.clock.advance(by: .seconds(1))
        for call in calls.prefix(2) { _ = await call.result }
        latch.open()
        _ = try await calls[2].value
        #expect(try await stage.failure().kind == .circuitOpen)
    }
}
