import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct EventTests {
    @Test func eventsTellTheStoryOfEachCall() async throws {
        let (all, own) = (Log<CallEvent>(), Log<CallEvent>())
        let rig = try Rig(
            ScriptedReply(status: 503, headers: ["Set-Cookie": "s3cret"]), .json(User.bobJSON),
            .json("{}")
        ) {
            $0.hooks.onCallEvent.append { all.add($0) }
        }
        let stream = rig.client.callEvents
        try await rig.send(Endpoint<User>.get("x?token=s3cret").header("Authorization", "s3cret"))
        _ = try await rig.failure(Endpoint<User>.get().onCallEvent { own.add($0) })
        let kinds: [CallEvent.Kind] = [
            .started, .sent, .received, .sent, .received, .succeeded, .started, .sent, .received,
            .failed,
        ]
        #expect(all.all.map(\.kind) == kinds && own.all.map(\.kind) == kinds.suffix(4))
        #expect(await stream.prefix(10).reduce(into: []) { $0.append($1.kind) } == kinds)
        #expect(Set(all.all.map(\.id)).count == 2 && all.all[2].head?.status == 503)
        #expect((own.all.last?.error as? ClientError)?.kind == .decoding)
        var text = ""
        dump(all.all, to: &text)
        #expect(text.contains("REDACTED") && !text.contains("s3cret"))
    }

    @Test func streamsAndCancellationEndTheirCallsToo() async throws {
        let ends = Log<CallEvent.Kind>()
        let rig = try Rig { $0.hooks.onCallEvent.append { if $0.isFinal { ends.add($0.kind) } } }
        try await rig.client.stream(Endpoint<Void>.get()) { _ in #expect(ends.all.isEmpty) }
        await #expect(throws: Boom.self) {
            try await rig.client.stream(Endpoint<Void>.get()) { _ in throw Boom() }
        }
        await #expect(throws: CancellationError.self) {
            try await rig.client.stream(Endpoint<Void>.get()) { response in
                rig.client.cancelAll()
                _ = try await response.body.collect(upTo: 100)
            }
        }
        #expect(ends.all == [.succeeded, .failed, .cancelled])
    }

    @Test func aListenerThatNeverReadsKeepsOnlyTheNewest() async throws {
        var client: Client? = .test(url("https://h"), transport: StubTransport.dryRun())
        let (events, results) = (client!.callEvents, client!.results(of: Void.self))
        for number in 1...1100 { try await client!.send(Endpoint<Void>.get("\(number)")) }
        client = nil
        let kept = await events.reduce(into: []) { $0.append($1.endpoint.name) }
        #expect(kept.count == 1024 && kept.last == "GET 1100")
        #expect(await results.reduce(0) { count, _ in count + 1 } == 1024)
    }

    @MainActor @Test func resultHandlersRunOffTheMainActorBeforeTheCallerAndShareOneParse()
        async throws
    {
        let log = Log<String>()
        struct Counting: ValueSerializer {
            let mediaType = MediaType.text
            let log: Log<String>
            func encode(_ value: Int) -> Data { Data() }
            func decode(_ data: Data) -> Int { log.add("parse") }
        }
        let rig = try Rig(.text("x"), ScriptedReply(status: 404)) {
            for name in ["a", "b"] {
                $0.hooks.onResult.append { outcome in
                    await Task.yield()
                    log.add(
                        "\(name) \((try? outcome.result.get()) ?? "failure") \(isOnMainQueue())")
                }
            }
        }
        await rig.client.register(Counting(log: log))
        log.add("caller \(try await rig.send(Endpoint<Int>.get()))")
        _ = try await rig.failure(Endpoint<Int>.get())
        #expect(
            log.all == [
                "parse", "a 1 false", "b 1 false", "caller 1", "a failure false", "b failure false",
            ])
    }

    #if os(Linux)
    @Test(.realServers) func timingsCoverEachStepOfANewConnectionOnly() async throws {
        let last = Log<Timings>()
        let client = RealServers.nginx {
            $0.hooks.onCallEvent.append { if $0.isFinal { last.add($0.timings) } }
        }
        try await client.send(Endpoint<Void>.get("connection"))
        let fresh = try #require(last.all.first)
        let steps = try [fresh.dns, fresh.connect, fresh.tls].map { try #require($0) }
        let (firstByte, total) = (try #require(fresh.firstByte), try #require(fresh.total))
        #expect(steps[2] > .zero && steps.reduce(.zero, +) <= firstByte && firstByte <= total)
        let reused = try await client.response(for: Endpoint<Void>.get("connection")).timings
        #expect(
            reused.dns == nil && reused.connect == nil && reused.tls == nil
                && reused.firstByte! > .zero)
    }
    #endif
}
