import Errand
import ErrandTesting
import Foundation
import Testing

/// Replays files as browsers and proxies save them.
@Suite struct ReplayTests {
    private func client(_ entries: JSON..., log: JSON = [:]) throws -> Client {
        var log = log
        log["entries"] = JSON(entries)
        let folder = try TemporaryFolder()
        defer { withExtendedLifetime(folder) {} }
        let file = try folder.file("calls.har", JSONCoder().encode(["log": log]))
        return .test(url("https://h"), transport: try StubTransport(replaying: file))
    }

    private func entry(
        _ method: String = "GET", _ path: String = "x", request: JSON = [:], status: JSON = 200,
        headers: JSON = [], content: JSON
    ) -> JSON {
        var request = request
        request["method"] = JSON(method)
        request["url"] = JSON("https://h/\(path)")
        return [
            "request": request,
            "response": ["status": status, "headers": headers, "content": content],
        ]
    }

    private static func pair(_ name: String, _ value: JSON) -> JSON {
        ["name": JSON(name), "value": value]
    }

    @Test(
        arguments: [
            ([pair("Content-Length", "12")], ["size": 0]),
            ([pair("content-length", "12")], ["size": -1]),
            ([pair("Content-Length", "12")], ["size": 0, "text": ""]),
            ([pair("Content-Length", "12")], nil),
            ([], ["size": 12, "text": ""]), ([], ["size": -1]),
            ([], ["size": 12, "text": "", "encoding": "base64"]),
            ([pair("Content-Length", "12"), pair("Content-Encoding", "br")], ["size": 0]),
        ] as [(JSON, JSON)])
    func aBodyThatWasNotSavedIsAnError(headers: JSON, content: JSON) async throws {
        let client = try client(entry(headers: headers, content: content))
        let error = try await clientError { try await client.send(Endpoint<Data>.get("x")) }
        #expect(error.message.contains("lacks this reply's content"))
    }

    @Test(
        arguments: [
            ([], ["size": 0]), ([], ["size": 0, "text": ""]),
            ([pair("Content-Length", "0")], ["size": -1]),
            (
                [pair("Content-Length", "20"), pair("Content-Encoding", "gzip")],
                ["size": 0, "text": ""]
            ),
        ] as [(JSON, JSON)])
    func anEmptyBodyIsEmpty(headers: JSON, content: JSON) async throws {
        let client = try client(entry(headers: headers, content: content))
        #expect(try await client.send(Endpoint<Data>.get("x")).isEmpty)
    }

    @Test func aPartIsNeverEmpty() async throws {
        let client = try client(entry(status: 206, content: ["size": 0]))
        let error = try await clientError { try await client.send(Endpoint<Data>.get("x")) }
        #expect(error.message.contains("lacks this reply's content"))
    }

    @Test func formsSavedOnlyAsParametersAreToldApart() async throws {
        func form(_ value: JSON, _ reply: JSON) -> JSON {
            let data: JSON = [
                "mimeType": "application/x-www-form-urlencoded",
                "params": [Self.pair("q", value), Self.pair("a", "1")],
            ]
            return entry("POST", request: ["postData": data], content: ["text": reply])
        }
        let client = try client(form("1+1", "plus"), form("1 1", "space"), form("a%40b", "escaped"))
        func ask(_ value: String) async throws -> String {
            try await client.send(
                Endpoint<String>.post("x").field("a", 1).field("q", value).format(.urlEncoded))
        }
        #expect(try await ask("a@b") == "escaped")
        #expect(try await ask("1 1") == "space")
        #expect(try await ask("1+1") == "plus")
        #expect(try await clientError { _ = try await ask("other") }.kind == .unmatchedRequest)
    }

    @Test func aRecordedBodyBeatsOneThatWasNotSaved() async throws {
        let client = try client(
            entry("POST", content: ["text": "any"]),
            entry("POST", request: ["postData": ["text": "a"]], content: ["text": "own"]))
        #expect(try await client.send(Endpoint<String>.post("x").body("a")) == "own")
        #expect(try await client.send(Endpoint<String>.post("x").body("b")) == "any")
    }

    @Test func rangesOfOneURLAreToldApart() async throws {
        func part(_ range: JSON, _ text: JSON) -> JSON {
            entry(
                request: ["headers": [Self.pair("range", range)]], status: 206,
                content: ["text": text])
        }
        func get(_ range: String?) -> Endpoint<String> { .get("x").header("Range", range) }
        let parts = try client(part("bytes=0-1", "ab"), part("bytes=2-3", "cd"))
        #expect(try await parts.send(get("bytes=2-3")) == "cd")
        #expect(try await parts.send(get("bytes=0-1")) == "ab")
        for range in ["bytes=4-5", nil] {
            let error = try await clientError { try await parts.send(get(range)) }
            #expect(error.message.hasSuffix(#"https://h/x with Range "bytes=0-1""#))
        }

        let both = try client(entry(content: ["text": "abcd"]), part("bytes=2-3", "cd"))
        #expect(try await both.send(get("bytes=2-3")) == "cd")
        #expect(try await both.send(get(nil)) == "abcd")
    }

    @Test func theSameAcceptIsPreferred() async throws {
        func form(_ type: JSON) -> JSON {
            entry(request: ["headers": [Self.pair("Accept", type)]], content: ["text": type])
        }
        let client = try client(form("text/html"), form("text/csv"))
        let endpoint = Endpoint<String>.get("x")
        #expect(try await client.send(endpoint.header("Accept", "text/csv")) == "text/csv")
        #expect(try await client.send(endpoint.header("Accept", "text/*")) == "text/html")
    }

    @Test func oddTypesInOtherFieldsDoNoHarm() async throws {
        var odd = entry(
            request: [
                "httpVersion": 2, "cookies": [:], "headers": [["name": 1]], "queryString": "",
                "headersSize": "?", "bodySize": 0.5,
            ], status: "200", headers: [Self.pair("X-Count", 3)],
            content: ["size": "2", "mimeType": false, "text": "ok"])
        odd["startedDateTime"] = 5
        odd["time"] = "12"
        odd["cache"] = []
        odd["timings"] = ["send": "0", "wait": [], "receive": nil]
        for name in [
            "statusText", "httpVersion", "cookies", "redirectURL", "headersSize", "bodySize",
        ] {
            odd["response"][name] = true
        }
        let client = try client(odd, log: ["version": 1.2, "creator": "someone"])
        let response = try await client.response(for: Endpoint<String>.get("x"))
        #expect(response.value == "ok")
        #expect(response.headers["X-Count"] == "3")
    }

    @Test func aMissByTheBodyNamesTheSameURL() async throws {
        let client = try client(
            entry("POST", "item", request: ["postData": ["text": "a"]], content: ["text": ""]),
            entry("POST", "items", request: ["bodySize": 0], content: ["text": ""]))
        func message(_ path: String) async throws -> String {
            try await clientError { try await client.send(Endpoint<Void>.post(path).body("b")) }
                .message
        }
        #expect(try await message("item").hasSuffix("POST https://h/item with its recorded body"))
        #expect(try await message("items").hasSuffix("POST https://h/items with no body"))
    }
}
