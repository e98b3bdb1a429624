import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct EventStreamTests {
    func events(_ text: String, _ options: EventOptions = EventOptions(), limit: Int = 1000)
        async throws -> Outcome<String>
    {
        try await atEverySplit(
            text, type: "text/event-stream", limit: limit
        ) { client, seen in
            try await client.events(Endpoint<String>.get(), options: options) { events in
                for try await event in events {
                    seen.append("\(event.name)|\(event.id ?? "")|\(event.value)")
                }
            }
        }
    }

    @Test func aLongNameAndALongValueCountTogetherHoweverTheyArrive() async throws {
        let half = String(repeating: "x", count: 90)
        let outcome = try await events("\(half):\(half)\n\n", limit: 100)
        #expect(outcome.failure?.hasPrefix("tooLarge") == true)
    }

    @Test(arguments: [
        ("data: {\"t\":\"é😀\"}\n\n", ["message||{\"t\":\"é😀\"}"]),
        ("\u{FEFF}data:a\r\ndata:  b\rdata\n\r\n", ["message||a\n b\n"]),
        (
            ": hi\n\nevent: x\nid: 1\ndata: a:b\n\ndata: c\n\nid\ndata: d\n\n: bye",
            ["x|1|a:b", "message|1|c", "message||d"]
        ),
        (
            "event: x\n\nData: no\ndatas: no\ndata : no\n\nid: a\0b\nretry: 1x\ndata\n\n",
            ["message||"]
        ),
        ("data: a\r\rdata: b\r\r", ["message||a", "message||b"]), ("", []),
    ])
    func theWHATWGRules(text: String, expected: [String]) async throws {
        #expect(try await events(text) == Outcome(values: expected))
    }

    @Test(arguments: ["data: b", "data: b\n", "event: x\n", "dat"])
    func aCutStreamThrowsAfterItsEarlierEvents(tail: String) async throws {
        #expect(
            try await events("data: a\n\n" + tail)
                == Outcome(
                    values: ["message||a"],
                    failure: "connection: the stream was cut short in event 1"))
    }

    @Test func endMarkers() async throws {
        #expect(
            try await events("event: stop\n\n", EventOptions(endMarker: .event("stop")))
                == Outcome())
        let done = EventOptions(endMarker: .data("[DONE]"))
        for tail in ["data: [DONE]\n\ndata: late\n\n", "data: [DONE]\n", "data: [DONE]"] {
            #expect(try await events("data: a\n\n" + tail, done) == Outcome(values: ["message||a"]))
        }
        #expect(
            try await events("data: a\n\n", done)
                == Outcome(
                    values: ["message||a"],
                    failure: "connection: the stream ended without its end marker"))
        #expect(
            try await events("event: stop\ndata: {}\n\n", EventOptions(endMarker: .event("stop")))
                == Outcome())
    }

    @Test func theLimitIsExactAndHoldsAcrossLines() async throws {
        let hundred = String(repeating: "x", count: 100)
        #expect(try await events("data: \(hundred)\n\n", limit: 100).values.count == 1)
        for text in [
            "data: \(hundred)x\n\n", "data: \(hundred)\ndata\n\n", "data: \(hundred)\(hundred)",
        ] {
            #expect(try await events(text, limit: 100).failure?.hasPrefix("tooLarge") == true)
        }
    }

    @Test func eventsAreDecodedSkippedOrFatal() async throws {
        let text =
            "event: user\ndata: \(User.bobJSON)\n\nevent: ping\ndata: ?\n\nevent: error\ndata: {\"detail\":\"Overloaded\"}\n\n"
        let rig = try Rig(always: { _ in .events(text) })
        var lenient = EventOptions()
        lenient.skipsUndecodable = true
        for (options, kind) in [
            (EventOptions(names: ["user"]), ClientError.Kind.stream), (lenient, .stream),
            (EventOptions(), .decoding),
        ] {
            var users: [User] = []
            let error = try await clientError {
                try await rig.client.events(
                    Endpoint<User>.post().body(["prompt": "hi"]), options: options
                ) { events in
                    for try await event in events { users.append(event.value) }
                }
            }
            #expect(users == [.bob] && error.kind == kind && error.endpoint?.name == "POST x")
            if kind == .stream { #expect(try error.body(as: Problem.self).detail == "Overloaded") }
            if kind == .decoding {
                #expect(error.message.hasPrefix(#"in event 1, "ping": could not decode User"#))
            }
        }
        #expect(
            rig.requests.allSatisfy {
                $0.headers["Accept"] == "text/event-stream" && $0.method == .post
            })
    }

    @MainActor @Test func theHeadComesFirstAndLeavingEndsTheTransfer() async throws {
        let log = Log<String>()
        let rig = try Rig(
            ScriptedReply.events("x").with(.stall, at: .body(after: 0)),
            ScriptedReply.events("data: a\n\nx").with(.stall, at: .body(after: 9))
        ) {
            $0.logging = LogSettings(level: .bodies) { log.add($0.text) }
            $0.authentication = .bearer(token: "s3cret")
        }
        let escaped = try await rig.client.events(
            Endpoint<String>.get(), options: EventOptions(reconnection: .init())
        ) { $0 }
        #expect(escaped.head.status == 200)
        try await rig.server.waitForDisconnection()
        try await rig.client.events(Endpoint<String>.get()) { events in
            for try await event in events {
                #expect(event.value == "a")
                break
            }
        }
        try await rig.server.waitForDisconnection()
        #expect(try await clientError { for try await _ in escaped {} }.kind == .body)
        #expect(
            log.all.count == 2 && !log.all.joined().contains("s3cret") && rig.requests.count == 2)
    }

    @Test func aReplyThatIsNoEventStreamThrows() async throws {
        let rig = try Rig(.json("{}"), .json(#"{"detail":"No"}"#, status: 400))
        #expect(
            try await clientError { try await rig.client.events(Endpoint<JSON>.get()) { _ in } }
                .message.contains("got application/json"))
        #expect(
            try await clientError { try await rig.client.events(Endpoint<JSON>.get()) { _ in } }
                .body(as: Problem.self).detail == "No")
        #expect(rig.requests.count == 2)
    }

    @Test func reconnectingResumesAfterTheLastWholeEvent() async throws {
        let clock = TestClock(skipsSleeps: true)
        let cut = "id: 1\ndata: a\n\nid: 2\ndata: lost"
        let rig = try Rig(
            ScriptedReply.events(cut).with(.close, at: .body(after: cut.utf8.count)),
            .events("retry: 500\nid: 2\ndata: b\n\n"),
            .events(""), ScriptedReply(status: 204)
        ) { $0.clock = clock }
        var options = EventOptions(reconnection: .init())
        options.lastEventID = "0"
        let values = try await rig.client.events(
            Endpoint<String>.post().body("q"), options: options
        ) {
            try await $0.reduce(into: []) { $0.append($1.value) }
        }
        #expect(
            values == ["a", "b"]
                && rig.requests.map { $0.headers["Last-Event-ID"] } == ["0", "1", "2", "2"])
        #expect(
            clock.sleeps == [.seconds(3), .milliseconds(500), .milliseconds(500)]
                && rig.requests.allSatisfy { $0.text == "q" })
    }

    @Test(arguments: [("retry: 0\n", 3), ("retry: 99999999999999999999\n", 1)])
    func reconnectingIsBounded(text: String, requests: Int) async throws {
        let rig = try Rig(always: { _ in .events(text) })
        let error = try await clientError {
            try await rig.client.events(
                Endpoint<String>.get(), options: EventOptions(reconnection: .init(maxAttempts: 2))
            ) {
                for try await _ in $0 {}
            }
        }
        #expect(error.kind == .connection && rig.requests.count == requests)
    }
}
