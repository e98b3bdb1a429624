import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct RecordingTests {
    let folder = try? TemporaryFolder()
    let recorder = Recorder()

    func replay(_ base: URL, matching: ReplayMatching = [.origin, .body]) throws -> Client {
        let file = try #require(folder).file("calls.har")
        try recorder.save(to: file)
        return .test(base, transport: try StubTransport(replaying: file, matching: matching))
    }

    @Test func whatWasRecordedReplaysWithoutItsSecrets() async throws {
        let token = try Data(#"{"access_token":"s3cret","user":"Bob"}"#).gzipped()
        let wide = try #require(#"{"token":"s3cret","a":"é"}"#.data(using: .utf16))
        let rig = try Rig(
            ScriptedReply(
                headers: ["Content-Encoding": "gzip", "Set-Cookie": "id=s3cret"], body: token),
            .redirect(to: "/image?sig=s3cret"), ScriptedReply(status: 503),
            ScriptedReply(body: .noise(1000)),
            ScriptedReply(headers: ["Content-Type": "application/json"], body: wide),
            .text("data: {\"token\":\"s3cret\"}\n\n"), ScriptedReply(status: 204)
        ) {
            $0.networkInterceptors.append(recorder)
            $0.secrets.insert("pin")
        }
        func exercise(_ client: Client, secret: String) async throws {
            let login = Endpoint<JSON>.post("login").query("pin", secret).header(
                "Authorization", secret
            ).field("password", secret).field("u", "b")
            #expect(try await client.send(login.format(.urlEncoded))["user"] == "Bob")
            let image = try await client.response(for: Endpoint<Data>.get("old"))
            #expect(
                image.value == .noise(1000) && image.attempts == 2 && image.redirects.count == 1)
            #expect(try await client.send(login.format(.json))["a"] == "é")
            let event = try await client.stream(Endpoint<Void>.get("events")) {
                try await $0.body.collect(upTo: 99)
            }
            #expect(event.text.hasPrefix("data: {"))
            try await client.send(Endpoint<Void>.post("upload").field("password", secret))
        }
        try await exercise(rig.client, secret: "s3cret")
        let text = try recorder.data().text
        #expect(!text.contains("s3cret") && text.components(separatedBy: "\"base64\"").count == 2)
        try await exercise(replay(rig.server.url), secret: "another")
        #expect(rig.requests.count == 7)
    }

    @Test func theFileHasEveryFieldThatHAR12Requires() async throws {
        try await Rig { $0.networkInterceptors.append(recorder) }.send(
            Endpoint<Void>.post("x").query("a", "b c").body(User.bob))
        let log = try JSON(parsing: recorder.data())["log"]
        let entry = log["entries"][0]
        let required = [
            (log, "version creator entries"), (log["creator"], "name version"),
            (entry, "startedDateTime time request response cache timings"),
            (
                entry["request"],
                "method url httpVersion cookies headers queryString headersSize bodySize"
            ),
            (
                entry["response"],
                "status statusText httpVersion cookies headers content redirectURL headersSize bodySize"
            ),
            (entry["request"]["postData"], "mimeType text"),
            (entry["response"]["content"], "size mimeType"),
            (entry["timings"], "send wait receive"),
        ]
        for (object, names) in required {
            #expect(names.components(separatedBy: " ").filter { !object.contains($0) } == [])
        }
        #expect(
            log["version"] == "1.2"
                && entry["request"]["queryString"] == [["name": "a", "value": "b c"]])
    }

    @Test func bodiesAndOrderTellRequestsApart() async throws {
        let rig = try Rig(.text("a1"), .text("b"), .text("a2")) {
            $0.networkInterceptors.append(recorder)
        }
        func ask(_ client: Client, _ query: String) async throws -> String {
            try await client.send(Endpoint<String>.post("graphql").body(["query": query]))
        }
        for query in ["a", "b", "a"] { _ = try await ask(rig.client, query) }
        let client = try replay(rig.server.url)
        for (query, expected) in [("b", "b"), ("a", "a1"), ("a", "a2"), ("a", "a2")] {
            #expect(try await ask(client, query) == expected)
        }
        let error = try await clientError { _ = try await ask(client, "c") }
        #expect(
            error.kind == .unmatchedRequest
                && error.message.hasSuffix("/graphql with its recorded body"))
        #expect(
            try await clientError { _ = try await ask(replay(url("https://h")), "a") }.kind
                == .unmatchedRequest)
        #expect(try await ask(replay(url("https://h"), matching: []), "c") == "a1")
    }

    @Test func aStrayQuoteOrACutCharacterHidesNoSecretAndNoBodyMatchesOnlyNone() async throws {
        let lines = Data("5\" disk\n{\"token\":\"s3cret\"}\n") + [0xC3]
        let rig = try Rig(
            ScriptedReply(headers: ["Content-Type": "application/x-ndjson"], body: lines),
            .text("second")
        ) {
            $0.networkInterceptors.append(recorder)
        }
        for endpoint in [Endpoint<Data>.post(), .post().body(User.bob)] {
            try await rig.send(endpoint)
        }
        let client = try replay(rig.server.url)
        #expect(try await client.send(Endpoint<String>.post()).contains(#"{"token":"REDACTED"}"#))
        #expect(try await client.send(Endpoint<String>.post().body(User.bob)) == "second")
    }

    @Test func failuresReplayAsFailures() async throws {
        let rig = try Rig(
            ScriptedReply().with(.close, at: .head), .text("1234").with(.close, at: .body(after: 2))
        ) {
            $0.networkInterceptors.append(recorder)
        }
        for path in ["a", "b"] { _ = try await rig.failure(Endpoint<Data>.post(path)) }
        let client = try replay(rig.server.url)
        for (path, status) in [("a", nil), ("b", HTTPStatus(200))] {
            let error = try await clientError { try await client.send(Endpoint<Data>.post(path)) }
            #expect(error.kind == .connection && error.status == status)
        }
    }

    @Test func aBrowsersFileReplays() async throws {
        let client = Client.test(
            url("https://app.example.com"),
            transport: try StubTransport(replaying: fixture("browser.har")))
        let user = try await client.response(
            for: Endpoint<User>.get("api/users/7").query("b", "x y").query(
                "a", [1], arrays: .brackets))
        #expect(
            user.value.name == "Zoë" && user.headers.values(for: "Set-Cookie") == ["a=1", "b=2"]
                && !user.headers.contains(":status"))
        #expect(
            try await client.send(Endpoint<Data>.get("old.png")) == Data([0x89, 0x50, 0x4E, 0x47]))
        #expect(try await client.send(Endpoint<String>.get("cached.txt")) == "café")
        #expect(
            try await client.send(
                Endpoint<JSON>.post("api/notes").body(["text": "hi", "done": false] as JSON))["id"]
                == 1)
        #expect(
            try await clientError { try await client.send(Endpoint<Data>.get("blocked.js")) }.kind
                == .connection)
        #expect(
            try await clientError { try await client.send(Endpoint<Data>.get("video.mp4")) }.message
                .contains("lacks"))
    }

    @Test func aBadFileNamesItsFault() throws {
        let file = try #require(folder).file(
            "bad.har", Data(#"{"log":{"entries":[{"request":{"method":"GET"}}]}}"#))
        let error = #expect(throws: TestKitError.self) { try StubTransport(replaying: file) }
        #expect(error?.description.contains("log.entries[0].request.url is missing") == true)
    }
}
