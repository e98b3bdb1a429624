import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct LoggingTests {
    let log = Log<String>()

    func logged(_ level: LogSettings.Level, _ replies: ScriptedReply...) throws -> Rig {
        let rig = try Rig {
            $0.logging = LogSettings(level: level) { log.add($0.text) }
            $0.clock = TestClock()
            $0.retry.baseDelay = .zero
            $0.secrets.insert("pin")
        }
        rig.server.enqueue(replies)
        return rig
    }

    @Test func itIsOnWhileDeveloping() {
        let level = Client.Configuration(baseURL: url("https://h")).logging.level
        #if DEBUG
        #expect(level == .basic)
        #else
        #expect(level == .off)
        #endif
    }

    @Test func oneLineACall() async throws {
        let rig = try logged(
            .basic, ScriptedReply(status: 503), ScriptedReply(), ScriptedReply(status: 404))
        try await rig.send(Endpoint<Void>.get("a"))
        _ = try await rig.failure(Endpoint<Void>.post("b"))
        try await rig.send(Endpoint<Void>.get("c").logging(.off))
        #expect(
            log.all == [
                "[Errand] GET \(rig.server.url)/a -> 200 OK (0 ms, 2 attempts)",
                "[Errand] POST \(rig.server.url)/b -> the server answered 404 Not Found (0 ms)",
            ])
    }

    @Test func noSecretReachesALogOrAnError() async throws {
        let reply = ScriptedReply.json(
            #"{"a":{"accessToken" : "s3\"cret s3cret","token":{"v":["s3cret"]}},"next":"https:\/\/u:s3cret@h\/?a=1\u0026sig=s3cret","ok":"shown"}"#,
            status: 400,
            headers: [
                "Set-Cookie": "id=s3cret", "Location": "/x?access_token=s3cret#id_token=s3cret",
            ])
        let rig = try logged(.curl, reply, reply, reply)
        let start = Endpoint<Void>.post("x?api_key=s3cret").query("user", ["password": "s3cret"])
            .header("Authorization", "Bearer s3cret").field("password", "s3cret").field(
                "PIN", "s3cret"
            ).field("user", "bob")
        for format in [BodyFormat.json, .urlEncoded, .multipart] {
            let error = try await rig.failure(start.format(format))
            var dumped = ""
            dump(error, to: &dumped)
            dump(error.request, to: &dumped)
            dump(error.headers, to: &dumped)
            let entry = try #require(log.all.last)
            #expect(
                entry.contains("bob") && entry.contains("shown")
                    && entry.contains("Authorization: REDACTED"))
            for text in [entry, "\(error)", String(reflecting: error), dumped] {
                #expect(!text.contains("s3cret"), "\(text)")
            }
        }
    }

    @Test func controlCharactersAndBinaryBodiesAreTamed() async throws {
        let rig = try logged(
            .bodies, .text("a\n[Errand] fake\u{1B}[2J\u{202E}"),
            ScriptedReply(body: Data([0xFF, 0, 1])),
            .text(String(repeating: "é", count: 20_000)))
        for _ in 0..<3 { try await rig.send(Endpoint<Void>.get()) }
        #expect(log.all[0].hasSuffix(#"< a\n[Errand] fake\u{1b}[2J\u{202e}"#))
        #expect(log.all[1].hasSuffix("< (3 bytes that are not text)"))
        #expect(log.all[2].hasSuffix("éé… (40000 bytes)") && log.all[2].utf8.count < 17_000)
    }

    @Test func anEndlessStreamIsNotBuffered() async throws {
        let rig = try logged(
            .curl,
            ScriptedReply(body: Data("first"), framing: .chunked).with(.stall, at: .body(after: 5)))
        let first = try await rig.client.stream(
            Endpoint<Void>.get().header("Authorization", "Bearer s3cret")
        ) {
            try await $0.body.first { _ in true }
        }
        #expect(first == Data("first") && rig.requests.count == 1)
        #expect(log.all[0].contains("< (a stream)") && !log.all[0].contains("s3cret"))
    }

    @Test(
        .enabled(
            if: FileManager.default.isExecutableFile(atPath: "/usr/bin/curl"),
            "This needs the curl command."),
        arguments: ["@file 'q' $(exit 1) `x` \\ ! é", "a\r\n'b'\\n\u{1B}7"])
    func theCurlCommandRepeatsTheRequest(body: String) async throws {
        let rig = try logged(.curl)
        let original = try await rig.wire(
            Endpoint(.put, "it's").query("q", "a b").header("X-A", "$HOME'").header("X-B", "").body(
                body))
        let command = try #require(log.all[0].components(separatedBy: "\n").last)
        #expect(try await run("bash", "-c", command + " -so /dev/null --noproxy '*'") == 0)
        try #require(rig.requests.count == 2)
        let copy = rig.requests[1]
        #expect(copy.method == .put && copy.target == original.target && copy.text == body)
        #expect(copy.headers["X-A"] == "$HOME'" && copy.headers["X-B"] == "")
    }
}
