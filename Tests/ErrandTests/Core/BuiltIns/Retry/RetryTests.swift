import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct RetryTests {
    let clock = TestClock(skipsSleeps: true)
    let busy = ScriptedReply(status: 503)

    func timed(_ replies: ScriptedReply..., configure: Configure = { _ in }) throws -> Rig {
        let rig = try Rig {
            ($0.clock, $0.retry) = (clock, RetryPolicy())
            configure(&$0)
        }
        rig.server.enqueue(replies)
        return rig
    }

    @Test func threeAttemptsWithGrowingBackoff() async throws {
        let error = try await timed(busy, busy, busy).failure(Endpoint<User>.get())
        #expect(
            error.status == 503 && error.attempts == 3 && error.description.contains("3 attempts"))
        try #require(clock.sleeps.count == 2)
        #expect((.milliseconds(187) ... .milliseconds(313)).contains(clock.sleeps[0]))
        #expect((.milliseconds(375) ... .milliseconds(625)).contains(clock.sleeps[1]))
    }

    @Test(arguments: [408, 429, 500, 502, 503, 504, 400, 401, 404, 501])
    func whichStatuses(code: Int) async throws {
        let rig = try Rig(ScriptedReply(status: HTTPStatus(code)))
        let user = try? await rig.send(Endpoint<User>.get())
        #expect((user == .bob) == ![400, 401, 404, 501].contains(code))
    }

    @Test func onlyWhatIsSafeIsSentAgain() async throws {
        let cases: [(Endpoint<Void>, Int)] = [
            (.post(), 1), (Endpoint(.patch, "x"), 1), (Endpoint(.put, "x").body("a"), 3),
            (Endpoint(.delete, "x"), 3),
            (.post().idempotent(), 3), (.post().idempotencyKey("k"), 3),
            (.get().idempotent(false), 1),
            (.get().retry(.never), 1), (Endpoint(.put, "x").body(HTTPBody.oneShot([Data("a")])), 1),
        ]
        for (endpoint, attempts) in cases {
            let rig = try Rig(always: { _ in busy })
            #expect(try await rig.failure(endpoint).attempts == attempts)
            #expect(rig.requests.count == attempts)
        }
    }

    @Test func aPostThatNeverLeftIsRetried() async throws {
        let server = try LoopbackServer.refusing()
        defer { server.stop() }
        let error = try await clientError {
            try await Client.test(server.url).send(Endpoint<Void>.post())
        }
        #expect(error.kind == .connection && error.attempts == 3 && !error.mayHaveBeenSent)
    }

    @Test func anInterceptorsErrorCannotClaimThatASentPostNeverLeft() async throws {
        let rig = try Rig()
        let audit = ClosureInterceptor { request, next in
            _ = try await next(request)
            throw ClientError(.connection, "the audit server refused")
        }
        #expect(
            try await rig.failure(Endpoint<Void>.post().networkInterceptor(audit)).mayHaveBeenSent)
        #expect(rig.requests.count == 1)
    }

    @Test func aTestCanStepThroughEachBackoff() async throws {
        let clock = TestClock()
        let rig = try Rig(busy, busy) { $0.clock = clock }
        async let user = rig.send(Endpoint<User>.get())
        for count in 1...2 {
            try await clock.waitForSleepers()
            #expect(rig.requests.count == count)
            clock.advance(by: .seconds(1))
        }
        #expect(try await user == .bob)
    }

    @Test func aFileIsSentAgainWhole() async throws {
        let folder = try TemporaryFolder()
        let content = Data.noise(400_000)
        let rig = try Rig(busy)
        try await rig.send(
            Endpoint<Void>(.put, "x").body(HTTPBody(file: folder.file("f", content))))
        #expect(rig.requests.map { $0.body == content } == [true, true])
        withExtendedLifetime(folder) {}
    }

    @Test func aCutReplyIsRetried() async throws {
        let rig = try Rig(.json(User.bobJSON).with(.close, at: .body(after: 5)))
        let response = try await rig.client.response(for: Endpoint<User>.get())
        #expect(response.value == .bob && response.attempts == 2 && rig.requests.count == 2)
    }

    @Test(
        arguments: [
            ["Retry-After": "3"], ["Retry-After": "Tue, 14 Nov 2023 22:13:23 GMT"],
            [
                "Retry-After": "Sun, 06 Nov 1994 08:49:40 GMT",
                "Date": "Sun, 06 Nov 1994 08:49:37 GMT",
            ],
        ] as [HTTPHeaders])
    func retryAfterIsAMinimum(headers: HTTPHeaders) async throws {
        #expect(
            try await timed(ScriptedReply(status: 429, headers: headers)).send(Endpoint<User>.get())
                == .bob)
        #expect(clock.sleeps == [.seconds(3)])
    }

    @Test func aWaitPastTheCapOrTheDeadlineFailsAtOnce() async throws {
        let waits = ["61", "5", String(repeating: "9", count: 400)]
        let rig = try timed()
        rig.server.enqueue(waits.map { ScriptedReply(status: 429, headers: ["Retry-After": $0]) })
        let capped = try await rig.failure(Endpoint<Void>.get())
        #expect(
            capped.status == 429 && capped.retryAfter == .seconds(61)
                && capped.message.contains("retry after 61 s"))
        #expect(
            try await rig.failure(Endpoint<Void>.get().timeout(.seconds(4))).retryAfter
                == .seconds(5))
        #expect(try await rig.failure(Endpoint<Void>.get()).retryAfter! > .seconds(1_000_000))
        #expect(clock.sleeps.isEmpty && rig.requests.count == 3)
    }

    @Test func theBudgetStopsAStormAndSuccessRefillsIt() async throws {
        let stub = StubTransport { HTTPResponse(status: $0.url.path == "/ok" ? 200 : 503) }
        let client = Client.test(url("https://h"), transport: stub) { $0.clock = clock }
        func attempts() async throws -> Int {
            try await clientError { try await client.send(Endpoint<Void>.get()) }.attempts
        }
        for _ in 0..<50 { #expect(try await attempts() == 3) }
        #expect(try await attempts() == 1)
        for _ in 0..<9 { try await client.send(Endpoint<Void>.get("ok")) }
        #expect(try await attempts() == 1)
        try await client.send(Endpoint<Void>.get("ok"))
        #expect(try await attempts() == 2)
    }

    @Test func aRuleSeesStatusHeadersAndBody() async throws {
        let rig = try timed(.text("slow down", status: 403, headers: ["X-Wait": "7"]), busy) {
            $0.retry.rule = { attempt in
                guard attempt.response?.status == 403, attempt.body == Data("slow down") else {
                    return .stop
                }
                return .retry(after: .seconds(Int(attempt.response!.headers["X-Wait"]!)!))
            }
        }
        #expect(try await rig.failure(Endpoint<Void>.get()).attempts == 2)
        #expect(clock.sleeps == [.seconds(7)])
    }

    @Test(arguments: [ClientError.Kind.tls, .decoding, .compression])
    func someFailuresAreNeverRetried(kind: ClientError.Kind) async throws {
        let stub = StubTransport { _ in throw ClientError(kind, "no") }
        let client = Client.test(url("https://h"), transport: stub) {
            $0.retry.rule = { _ in .retry }
        }
        #expect(try await clientError { try await client.send(Endpoint<Void>.get()) }.attempts == 1)
    }

    @Test func aDiscardedStreamIsClosed() async throws {
        let rig = try Rig(
            ScriptedReply(status: 503, body: Data(count: 9)).with(.stall, at: .body(after: 1)))
        let text = try await rig.client.stream(Endpoint<Void>.get().accepting(503)) {
            try await $0.body.collect(upTo: 100).text
        }
        #expect(text == User.bobJSON)
        try await waitUntil("the first connection closes") { rig.server.openConnectionCount == 1 }
    }

    @Test func extremeSettingsDoNotTrap() async throws {
        let rig = try timed(busy, busy) {
            $0.retry = RetryPolicy(
                maxAttempts: .max, baseDelay: .seconds(Int64.max), maxDelay: .seconds(-1))
            ($0.retry.jitter, $0.retry.budget) = (.nan, .max)
            ($0.timeouts.call, $0.timeouts.idle, $0.timeouts.connect) = (
                .seconds(Int64.max) * 4, .seconds(Int64.max), nil
            )
            ($0.limits.errorBodyBytes, $0.limits.requestsPerOrigin, $0.limits.responseBytes) = (
                .min, .min, .max
            )
        }
        #expect(try await rig.send(Endpoint<User>.get()) == .bob)
    }
}
