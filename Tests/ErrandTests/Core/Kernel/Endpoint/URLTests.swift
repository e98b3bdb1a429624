import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct URLTests {
    func address(_ base: String, _ endpoint: Endpoint<Void>) async throws -> String {
        let stub = StubTransport { _ in HTTPResponse(status: 204) }
        try await Client.test(url(base), transport: stub).send(endpoint)
        return try #require(await stub.requests.first).url.absoluteString
    }

    @Test(
        arguments: ["https://h/api/v1", "https://h/api/v1/", "https://h/api/v1//"],
        ["users", "/users", "//users"])
    func oneSlashJoinsBaseAndPath(base: String, path: String) async throws {
        #expect(try await address(base, .get(path)) == "https://h/api/v1/users")
    }

    @Test(arguments: [
        ("https://h", "lists/", "https://h/lists/"),
        ("https://h", "lists", "https://h/lists"),
        ("https://h/v1", "/", "https://h/v1/"),
        ("https://h/f?X-Sig=a%2Fb", "", "https://h/f?X-Sig=a%2Fb"),
        ("https://h/f?", "", "https://h/f?"),
        ("https://h/v1?key=1#top", "a?b=2", "https://h/v1/a?key=1&b=2"),
        ("https://h", "a b/%7Eé/100%#x", "https://h/a%20b/%7E%C3%A9/100%25%23x"),
        ("http://[::1]:8080", "a:b@c", "http://[::1]:8080/a:b@c"),
    ])
    func writtenTextStays(base: String, path: String, expected: String) async throws {
        #expect(try await address(base, .get(path)) == expected)
    }

    @Test func valuesAreEscapedOnTheWire() async throws {
        let rig = try Rig()
        let cases: [(Endpoint<Void>, String)] = [
            (.get("s").query("q", "a+b c&d"), "/s?q=a%2Bb%20c%26d"),
            (.get("files/{p}").path("p", "docs/a b.md"), "/files/docs%2Fa%20b.md"),
            (.get("files/{+p}").path("p", "docs/a b.md"), "/files/docs/a%20b.md"),
            (.get("{+p}").path("p", "a?b#c%2e"), "/a%3Fb%23c%252e"),
            (.get("{p}").path("p", "a..b"), "/a..b"),
            (.get("{p}/{p}.json").path("p", 1).path("p", 2), "/2/2.json"),
            (.get("search?type=user").query("q", "x"), "/search?type=user&q=x"),
            (.get("search?q={q}").path("q", "a&b"), "/search?q=a%26b"),
            (.get("s").query("a=b", "").query("n", Int?.none).query("t", true), "/s?a%3Db=&t=true"),
            (.get("s").query("i", [1, nil, 2]).query("none", [Int]()), "/s?i=1&i=2"),
            (.get("s").query("i", ["a,b", "c"], arrays: .commas), "/s?i=a%2Cb,c"),
            (.get("s").query("i", [1, 2], arrays: .brackets), "/s?i%5B%5D=1&i%5B%5D=2"),
            (
                .get("s").query("d", 2.0).query("f", Float(0.1)).query("u", UInt64.max),
                "/s?d=2&f=0.1&u=18446744073709551615"
            ),
            (.get("s").query("t", Date(timeIntervalSince1970: 0)), "/s?t=1970-01-01T00%3A00%3A00Z"),
            (
                Endpoint(.get, url: url("\(rig.server.url)/a/../%2f%2F?s=a%2fb+c#f")),
                "/a/../%2f%2F?s=a%2fb+c"
            ),
        ]
        for (endpoint, target) in cases { #expect(try await rig.wire(endpoint).target == target) }
    }

    @Test func anyTextSurvivesAsAValue() async throws {
        let rig = try Rig()
        var random = Seeded(2)
        let alphabet = Array("a/?#&=+% .{}\\\"'\r\n\0é😀\u{301}".unicodeScalars)
        for _ in 0..<100 {
            let text =
                "x"
                + String(
                    String.UnicodeScalarView(
                        (0..<8).map { _ in alphabet.randomElement(using: &random)! }))
            let target = try await rig.wire(.get("{p}").path("p", text).query("q", text)).target
            let parts = target.dropFirst().components(separatedBy: "?q=")
            #expect(parts.map(\.removingPercentEncoding) == [text, text])
            #expect(!parts.joined().contains { "/?#&=+ ".contains($0) })
        }
    }

    @Test func aStructIsAQuery() async throws {
        enum Order: String, Encodable { case newest }
        struct Filter: Encodable {
            var perPage = 30
            var ownerID: Int?
            var order = Order.newest
            var labels = ["proMonthly": "b", "a": "c"]
            var extra: JSON = ["keepMe": 1]
            var people = [User.bob]
        }
        let rig = try Rig { $0.keys = .snakeCase }
        let target = try await rig.wire(.get("s").query(Filter()).query("asWritten", 1)).target
        #expect(
            target.removingPercentEncoding
                == "/s?per_page=30&order=newest&labels[a]=c&labels[proMonthly]=b"
                + "&extra[keepMe]=1&people[0][id]=7&people[0][name]=Bob&asWritten=1")
    }

    @Test func aDictionaryBesidePropertiesLeavesTheirStyleAlone() async throws {
        struct Mixed: Encodable {
            enum CodingKeys: CodingKey { case pageSize }
            func encode(to encoder: any Encoder) throws {
                var container = encoder.container(keyedBy: CodingKeys.self)
                try ["keepMe": 1].encode(to: encoder)
                try container.encode(2, forKey: .pageSize)
            }
        }
        #expect(
            try await Rig { $0.keys = .snakeCase }.wire(.get().query(Mixed())).target
                == "/x?keepMe=1&page_size=2")
    }

    @Test func badInputThrowsBeforeAnythingIsSent() async throws {
        final class Loop: Encodable, Sendable {
            func encode(to encoder: any Encoder) throws {
                var container = encoder.unkeyedContainer()
                try container.encode(self)
            }
        }
        let rig = try Rig()
        let cases: [(Endpoint<Void>, ClientError.Kind, String)] = [
            (.get("a/{p}").path("p", ".."), .invalidRequest, #"{p} has "..""#),
            (.get("a/{p}").path("p", "."), .invalidRequest, #"{p} has ".""#),
            (.get("a/{+p}").path("p", "b/../c"), .invalidRequest, #"{p} has "..""#),
            (.get("a/{p}").path("p", ""), .invalidRequest, "{p} is empty"),
            (.get("a/{+p}").path("p", "/"), .invalidRequest, "{p} is empty"),
            (.get("a/{p}"), .invalidRequest, "{p} has no value"),
            (.get("a/{p}").path("p", Int?.none), .invalidRequest, "{p} has no value"),
            (.get("a/{p}").path("p", [1, 2]), .invalidRequest, "is a list"),
            (.get("a/{p}").path("p", User.bob), .encoding, "plain value"),
            (.get("a").path("p", 1), .invalidRequest, #""p" has no placeholder"#),
            (.get("a/{p"), .invalidRequest, "brace"),
            (.get("https://other.invalid/a"), .invalidRequest, "Endpoint(_:url:)"),
            (.get().query("n", Double.nan), .encoding, "not a finite number"),
            (.get().query([1, 2]), .encoding, "no named members"),
            (.get().query("l", Loop()), .encoding, "refers to itself"),
            (
                Endpoint(.get, url: url("file:///tmp/x")), .invalidRequest,
                "not an http or https URL"
            ),
            (Endpoint(.get, url: url("http://bob:pw@127.0.0.1/")), .invalidRequest, "user name"),
            (Endpoint(.get, url: url("http://127.0.0.1:99999/")), .invalidRequest, "invalid port"),
            (Endpoint(.get, url: url("http:///a")), .invalidRequest, "no host"),
            (Endpoint("GET /evil", "a"), .invalidRequest, "not an HTTP method"),
        ]
        for (endpoint, kind, words) in cases {
            let error = try await rig.failure(endpoint)
            #expect(error.kind == kind && error.description.contains(words), "\(error)")
            #expect(!error.mayHaveBeenSent && error.attempts == 0 && !"\(error)".contains("bob:pw"))
        }
        #expect(rig.server.connectionCount == 0)
    }

    @Test(arguments: [
        ("{?x}", #"operator "?""#), ("{/x}", #"operator "/""#), ("{#x}", ##"operator "#""##),
        ("{.x}", #"operator ".""#), ("{;x}", #"operator ";""#), ("{&x}", #"operator "&""#),
        ("{=x}", #"operator "=""#), ("{?x,y}", #"operator "?""#), ("{x*}", #"modifier "*""#),
        ("{+x*}", #"modifier "*""#), ("{x:3}", #"modifier ":3""#), ("{x,y}", "several names"),
        ("{}", "no name"),
    ])
    func anUnsupportedPlaceholderSaysWhy(placeholder: String, cause: String) async throws {
        let error = try await clientError {
            _ = try await address("https://h", .get("a" + placeholder).path("x", 1))
        }
        #expect(error.kind == .invalidRequest)
        #expect(error.message.contains(placeholder))
        #expect(error.message.contains(cause))
    }

    @Test func aHostMeansHTTPS() async throws {
        let stub = StubTransport { _ in HTTPResponse(status: 204) }
        try await Client(host: "api.example.com:8443", transport: stub).send(
            Endpoint<Void>.get("a").logging(.off))
        #expect(await stub.requests.map(\.url) == [url("https://api.example.com:8443/a")])

        for host in ["", "a b", "http://a", "a/b", "a@b", "a:port"] {
            let error = try await clientError {
                try await Client(host: host, transport: stub).send(Endpoint<Void>.get())
            }
            #expect(error.kind == .invalidRequest, "\(host)")
        }
        #expect(await stub.requests.count == 1)
    }
}
