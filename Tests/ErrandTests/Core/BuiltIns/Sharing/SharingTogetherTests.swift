import Errand
import ErrandTesting
import Foundation
import Testing

@testable import ErrandCore
@testable import ErrandHTTP

/// Shared requests beside the cache, retry, the breaker, the limiter and users' interceptors.
@Suite struct SharingTogetherTests {
    enum Tenant: CallOptionKey {
        static let defaultValue = ""
    }

    enum Opaque: CallOptionKey {
        static let defaultValue: @Sendable () -> String = { "" }
    }

    let latch = Latch()

    func waitForCallers(_ count: Int, of stage: Stage) async throws {
        try await waitUntil("\(count) wait") { stage.client.sharedRequests.callerCount == count }
    }

    @Test(arguments: ["remove", "removeAll", "put"])
    func anInvalidationIsNotUndoneByASharedRequest(how: String) async throws {
        let cache = HTTPCache()
        let configure: Configure = { ($0.cache, $0.sharesIdenticalRequests) = (cache, true) }
        let stage = Stage(configure) { [latch] _, number in
            try await latch.wait()
            return .say(number == 1 ? "old" : "new", 200, ["Cache-Control": "max-age=60"])
        }
        let early = stage.start()
        try await latch.waitForArrivals()
        switch how {
        case "remove": await cache.remove(url("https://api.test/x"))
        case "removeAll": await cache.removeAll()
        default: try await Stage(configure) { _, _ in .say() }.get(Endpoint(.put, "x"))
        }
        let late = stage.start()
        try await waitForCallers(2, of: stage)
        latch.open()
        _ = try await early.value
        #expect(try await late.value == "new")
        #expect(try await stage.get().value == "new")
    }

    @Test func twoJarsDoNotGetOneSession() async throws {
        let stage = Stage {
            $0.sharesIdenticalRequests = true
        } respond: { [latch] _, _ in
            try await latch.wait()
            return .say()
        }
        let calls = (0..<2).map { _ in stage.start(.get().configured { $0.cookies = CookieJar() }) }
        try await waitForCallers(2, of: stage)
        latch.open()
        for call in calls { _ = try await call.value }
        #expect(stage.requests.count == 2)
    }

    @Test func oneRetryServesAll() async throws {
        let stage = Stage(skipsSleeps: false) {
            ($0.sharesIdenticalRequests, $0.retry.budget) = (true, 2)
        } respond: { [latch] _, number in
            try await latch.wait()
            return number == 1 ? .say("", 503) : .say("ok")
        }
        let calls = (0..<500).map { _ in stage.start() }
        try await waitForCallers(500, of: stage)
        latch.open()
        try await waitUntil("each call sleeps or has failed") {
            stage.clock.sleeps.count == stage.client.calls.interrupters.count
        }
        try #require(stage.clock.sleeps.count == 500)
        try await stage.clock.waitForSleepers(500)
        stage.clock.advance(by: .seconds(1))
        for call in calls { #expect(try await call.value == "ok") }
        #expect(stage.requests.count == 2)
    }

    @Test func timeOutsCountForTheBreaker() async throws {
        let stage = Stage {
            ($0.sharesIdenticalRequests, $0.circuitBreaker) = (true, CircuitBreaker(failures: 2))
        } respond: { [latch] request, _ in
            if request.url.path == "/x" { try await latch.wait() }
            return .say()
        }
        for round in 1...2 {
            let calls = (1...3).map { stage.start(.get().timeout(.seconds($0))) }
            try await waitForCallers(3, of: stage)
            try await latch.waitForArrivals(round)
            stage.clock.advance(by: .seconds(3))
            for call in calls { _ = await call.result }
        }
        #expect(try await stage.failure(.get("y")).kind == .circuitOpen)
    }

    @Test func theLimiterJudgesEachCallerByItsOwnDeadline() async throws {
        let stage = Stage(skipsSleeps: false) {
            $0.sharesIdenticalRequests = true
            $0.rateLimiter = RateLimiter(requests: 1, per: .seconds(50))
        } respond: { _, _ in
            .say("ok")
        }
        func hurried() async throws -> ClientError.Kind {
            let call = stage.start(.get().timeout(.seconds(5)))
            let watchdog = Task {
                try await Task.sleep(for: .seconds(60))
                stage.clock.advance(by: .seconds(5))
            }
            defer { watchdog.cancel() }
            return try await clientError { _ = try await call.value }.kind
        }
        try await stage.get()
        try #require(try await hurried() == .rateLimited)
        let patient = stage.start()
        try await stage.clock.waitForSleepers()
        #expect(try await hurried() == .rateLimited)
        stage.clock.advance(by: .seconds(50))
        #expect(try await patient.value == "ok")
    }

    @Test func callsThatALowerInterceptorCanTellApartAreNotShared() async throws {
        let stage = Stage {
            $0.sharesIdenticalRequests = true
            $0.options[Opaque.self] = { "" }
            $0.builtIns.gzip = ClosureInterceptor { request, next in
                var request = request
                request.headers["Who"] =
                    request.options[Tenant.self] + request.options[Opaque.self]()
                    + (request.endpoint?.name == "named" ? "n" : "")
                return try await next(request)
            }
        } respond: { [latch] request, _ in
            try await latch.wait()
            return .say(request.headers["Who"] ?? "own")
        }
        let plain = Endpoint<String>.get()
        let calls = [
            plain, plain, plain.option(Tenant.self, "a"), plain.option(Tenant.self, "a"),
            plain.option(Tenant.self, "b"), plain.option(Opaque.self) { "c" },
            plain.option(Opaque.self) { "d" }, plain.named("named"),
            plain.configured { $0.builtIns.gzip = nil },
        ].map(stage.start)
        try await waitForCallers(9, of: stage)
        latch.open()
        var values: [String] = []
        for call in calls { values.append(try await call.value) }
        #expect(values == ["", "", "a", "a", "b", "c", "d", "n", "own"])
        #expect(stage.requests.count == 7)
    }
}
