import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct DeadlineTests {
    let clock = TestClock()

    @Test func aSilentServerHitsTheDeadline() async throws {
        let log = Log<String>()
        let rig = try Rig(ScriptedReply().with(.stall, at: .head)) {
            $0.clock = clock
            $0.logging = LogSettings(level: .basic) { log.add($0.text) }
        }
        async let failure = rig.failure(Endpoint<Void>.post())
        try await rig.server.waitForRequests(1)
        clock.advance(by: .seconds(120))
        let error = try await failure
        #expect(
            error.kind == .timeout && error.timeout == .call && error.mayHaveBeenSent
                && error.attempts == 1)
        #expect(log.all[0].contains("did not finish within 120 s") && !Task.isCancelled)
        try await rig.server.waitForDisconnection()
    }

    @Test func theRealClockBoundsADripAndAHungInterceptor() async throws {
        let rig = try Rig(
            ScriptedReply(body: Data(count: 100_000)).with(
                .drip(bytes: 1, every: .milliseconds(10)), at: .body(after: 0)))
        let endpoint = Endpoint<Data>.get().timeout(.milliseconds(200))
        #expect(try await rig.failure(endpoint).timeout == .call)
        let hang = ClosureInterceptor { _, _ in
            try await Task.sleep(for: .seconds(600))
            throw Boom()
        }
        let error = try await rig.failure(endpoint.interceptor(hang))
        #expect(error.timeout == .call && !error.mayHaveBeenSent)
    }

    @Test func aSpentDeadlineSendsNothing() async throws {
        let rig = try Rig()
        #expect(try await rig.failure(Endpoint<Void>.get().timeout(.zero)).timeout == .call)
        #expect(rig.server.connectionCount == 0)
    }

    @Test func aStreamHasADeadlineOnlyIfItAsks() async throws {
        let (chunks, feed) = AsyncStream.makeStream(of: Data.self)
        let stub = StubTransport { _ in HTTPResponse(status: 200, body: HTTPBody(chunks)) }
        let client = Client.test(url("https://h"), transport: stub) { $0.clock = clock }
        try await client.stream(Endpoint<Void>.get()) { response in
            clock.advance(by: .seconds(1000))
            feed.yield(Data("late"))
            let first = try await response.body.first { _ in true }
            #expect(first == Data("late"))
        }
        let error = try await clientError {
            try await client.stream(Endpoint<Void>.get().timeout(.seconds(5))) { response in
                async let body = response.body.collect(upTo: 100)
                clock.advance(by: .seconds(5))
                _ = try await body
            }
        }
        #expect(error.timeout == .call && error.endpoint?.name == "GET x" && error.status == 200)
    }

    @Test func cancellationIsBareAndSendsNothingMore() async throws {
        let rig = try Rig(ScriptedReply().with(.stall, at: .head), ScriptedReply(status: 503)) {
            $0.clock = clock
        }
        let before = Task {
            withUnsafeCurrentTask { $0?.cancel() }
            try await rig.send(Endpoint<Void>.get())
        }
        await #expect(throws: CancellationError.self) { try await before.value }
        #expect(rig.server.connectionCount == 0)

        let inFlight = Task { try await rig.send(Endpoint<Void>.get()) }
        try await rig.server.waitForRequests(1)
        inFlight.cancel()
        await #expect(throws: CancellationError.self) { try await inFlight.value }
        try await rig.server.waitForDisconnection()

        let inBackoff = Task { try await rig.send(Endpoint<Void>.get()) }
        try await clock.waitForSleepers()
        inBackoff.cancel()
        await #expect(throws: CancellationError.self) { try await inBackoff.value }
        #expect(rig.requests.count == 2)
    }

    @Test func timersFireInOrderWhateverIsCalledOff() {
        var random = Seeded(3)
        let fired = Log<Int>()
        var kept: [Int] = []
        var callOffs: [() -> Void] = []
        for _ in 0..<1000 {
            let time = Int.random(in: 1...500, using: &random)
            let callOff = clock.schedule(after: .seconds(time)) { fired.add(time) }
            if Int.random(in: 0..<5, using: &random) == 0 {
                kept.append(time)
            } else {
                callOffs.append(callOff)
            }
        }
        for callOff in callOffs.shuffled(using: &random) { callOff() }
        clock.advance(by: .seconds(250))
        #expect(fired.all == kept.sorted().filter { $0 <= 250 })
        clock.advance(by: .seconds(250))
        #expect(fired.all == kept.sorted())
    }
}
