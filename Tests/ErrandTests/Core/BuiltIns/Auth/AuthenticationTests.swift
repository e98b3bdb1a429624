import Errand
import ErrandTesting
import ErrandURLSession
import Foundation
import Testing

@testable import ErrandCore
@testable import ErrandHTTP

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

@Suite struct AuthenticationTests {
    @Test func fixedCredentialsOnTheWire() async throws {
        let rig = try Rig()
        func wire(_ auth: Authentication, _ path: String = "x") async throws -> RecordedRequest {
            await rig.client.update { $0.authentication = auth }
            return try await rig.wire(.get(path))
        }
        #expect(try await wire(.bearer(token: "t")).headers["Authorization"] == "Bearer t")
        #expect(try await wire(.apiKey("k")).headers["X-Api-Key"] == "k")
        #expect(
            try await wire(.apiKey("a b&c", query: "key"), "x?q=1").target == "/x?q=1&key=a%20b%26c"
        )
        #expect(try await wire(.apiKey("k", query: "key"), "x?key=own").target == "/x?key=own")
        // RFC 7617 section 2.1.
        #expect(
            try await wire(.basic(user: "test", password: "123£")).headers["Authorization"]
                == "Basic dGVzdDoxMjPCow==")
    }

    @Test(arguments: [
        Authentication.bearer(token: ""), .bearer(token: "hunter2\n"),
        .basic(user: "a:b", password: "hunter2"),
        .apiKey("hunter2\r\nX: y"),
        .credential(URLCredential(user: "a:b", password: "hunter2", persistence: .none)),
    ])
    func unusableCredentialsAreNotSent(auth: Authentication) async throws {
        let stage = Stage {
            $0.authentication = auth
        } respond: { _, _ in
            .say("", 401, ["WWW-Authenticate": "Basic"])
        }
        let error = try await stage.failure()
        #expect(
            [.authentication, .invalidRequest].contains(error.kind)
                && !"\(error)".contains("hunter2"))
        #expect(stage.sent("Authorization").allSatisfy { $0 == nil })
    }

    @Test func credentialsStayWithTheirOrigin() async throws {
        let stage = Stage {
            $0.authentication = .bearer(token: "t").alsoSent(to: url("https://friend.test/a"))
        } respond: {
            request, _ in
            let targets = [
                "/c/1": "/c/1/", "/away": "https://other.test/x",
                "/friend": "https://friend.test/x",
                "/bounce": "https://other.test/back", "/back": "https://api.test/x",
            ]
            return targets[request.url.path(percentEncoded: true)].map {
                .say("", 302, ["Location": $0])
            } ?? .say()
        }
        let other = url("https://other.test")
        let cases: [(Endpoint<String>, [String?])] = [
            (.get("c/1"), ["Bearer t", "Bearer t"]), (.get("away"), ["Bearer t", nil]),
            (.get("friend"), ["Bearer t", "Bearer t"]), (.get("bounce"), ["Bearer t", nil, nil]),
            (Endpoint(.get, url: other), [nil]),
            (Endpoint(.get, url: url("https://api.test:8443")), [nil]),
            (Endpoint(.get, url: url("http://api.test")), [nil]),
            (.get().configured { $0.baseURL = other }, [nil]), (.get().unauthenticated(), [nil]),
            (.get().header("Authorization", "Own"), ["Own"]),
            (Endpoint(.get, url: other).authenticated(with: .bearer(token: "u")), ["Bearer u"]),
            (.get("away").authenticated(with: .bearer(token: "u")), ["Bearer u", nil]),
        ]
        for (endpoint, expected) in cases {
            let before = stage.requests.count
            try await stage.get(endpoint)
            #expect(
                Array(stage.sent("Authorization")[before...]) == expected, "\(endpoint.label.name)")
        }
    }

    @Test(arguments: [
        Authentication.apiKey("hunter2", header: "X-Odd"), .apiKey("hunter2", query: "odd"),
    ])
    func aKeyWithAnyNameStaysOutOfLogs(auth: Authentication) async throws {
        let lines = Log<String>()
        let stage = Stage {
            $0.authentication = auth
            $0.logging = LogSettings(level: .curl) { lines.add($0.text) }
            $0.networkInterceptors = [LoggingInterceptor()]
        } respond: { _, _ in
            .say()
        }
        try await stage.get()
        #expect(
            lines.all.joined().lowercased().contains("odd")
                && !lines.all.joined().contains("hunter2"))
    }

    @Test func dumpsShowNoSecret() {
        let secret = "hunter2"
        let token = BearerToken(secret, refreshToken: secret)
        let jar = CookieJar()
        #expect(jar.set("id=\(secret)", from: url("https://api.test")))
        var configuration = Client.Configuration(baseURL: url("https://api.test"))
        configuration.authentication = .digest(user: "a", password: secret)
        configuration.cookies = jar
        configuration.proxy = .server(url("http://a:\(secret)@proxy.test"))
        configuration.tls.identity = .pkcs12(.data(Data(secret)), password: secret)
        let values: [Any] = [
            configuration, token, MemoryTokenStore(token), jar.all,
            OAuthError(code: "x", detail: secret),
            OAuthClient(tokenURL: url("https://api.test"), id: "a", secret: secret),
        ]
        for value in values { #expect(!dumped(value).contains(secret)) }
    }

    @Test func hashesMatchThePublishedVectors() {
        let long = "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq"
        #expect(
            Hashes.sha256(Data()).hex
                == "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855")
        #expect(
            Hashes.sha256(Data("abc")).hex
                == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad")
        #expect(
            Hashes.sha256(Data(long)).hex
                == "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1")
        #expect(Hashes.md5(Data()).hex == "d41d8cd98f00b204e9800998ecf8427e")
        #expect(Hashes.md5(Data("abc")).hex == "900150983cd24fb0d6963f7d28e17f72")
        #expect(
            Hashes.md5(Data(String(repeating: "1234567890", count: 8))).hex
                == "57edf4a22be3c955ac49da2e2107b67a")
    }

    @Test(.realServers) func hashesMatchPythonAtEveryPadding() async throws {
        let folder = try TemporaryFolder()
        let lines = (0...200).map { Data.noise($0 + 3).dropFirst(3) }.map {
            "\($0.hex),\(Hashes.sha256($0).hex),\(Hashes.md5($0).hex)"
        }
        let script = """
            import hashlib, sys
            for line in open(sys.argv[1]).read().split():
                data, sha, md5 = line.split(',')
                assert hashlib.sha256(bytes.fromhex(data)).hexdigest() == sha
                assert hashlib.md5(bytes.fromhex(data)).hexdigest() == md5
            """
        let file = try folder.file("hashes", Data(lines.joined(separator: "\n")))
        #expect(try await run("python3", "-c", script, file.path) == 0)
        withExtendedLifetime(folder) {}
    }
}

@Suite struct DigestTests {
    func answer(_ challenge: String, user: String = "Mufasa", _ request: HTTPRequest? = nil) throws
        -> [String: String]
    {
        let parsed = try #require(
            Challenge.all(in: ["WWW-Authenticate": challenge]).first.flatMap(DigestChallenge.init))
        let field = try parsed.answer(
            Login(user: user, password: "Circle of Life"),
            to: request ?? HTTPRequest(url: url("http://www.example.org/dir/index.html")), count: 1,
            clientNonce: "f2/wE4q74E6zIJEtWaHKaf5wv/H5QzzpXusqGemxURZJ")
        return try #require(Challenge.all(in: ["WWW-Authenticate": field]).first).parameters
    }

    /// RFC 7616 section 3.9.1.
    @Test(arguments: [
        ("MD5", "8ca523f5e9506fed4657c9700eebdbec"),
        ("SHA-256", "753927fa0e85d155564e2e272a28d1802ca10daf4496794697cf8db5856cb6c1"),
    ])
    func theExampleOfTheStandard(algorithm: String, proof: String) throws {
        let fields = try answer(
            """
            Digest realm="http-auth@example.org", qop="auth, auth-int", algorithm=\(algorithm), \
            nonce="7ypf/xlj9XXwfDPEoM4URrv/xwf94BcCAzFZH4GiTo0v", opaque="FQhe"
            """)
        #expect(
            fields["response"] == proof && fields["nc"] == "00000001" && fields["opaque"] == "FQhe")
    }

    @Test func sessionsHashedUsersAndAwkwardNames() throws {
        func md5(_ text: String) -> String { Hashes.md5(Data(text)).hex }
        let fields = try answer(
            "Digest realm=r, nonce=n, qop=auth, algorithm=MD5-sess, userhash=true")
        let client = try #require(fields["cnonce"])
        let secret = md5("\(md5("Mufasa:r:Circle of Life")):n:\(client)")
        #expect(
            fields["response"]
                == md5("\(secret):n:00000001:\(client):auth:\(md5("GET:/dir/index.html"))"))
        #expect(fields["username"] == md5("Mufasa:r") && fields["userhash"] == "true")
        #expect(try answer("Digest nonce=n", user: #"a"b\, c"#)["username"] == #"a"b\, c"#)
        #expect(
            try answer("Digest nonce=n", user: "Jäsøn\n")["username*"]
                == "UTF-8''J%C3%A4s%C3%B8n%0A")
    }

    @Test func theAnswerCoversTheQueryAndWithAuthIntTheBody() throws {
        var request = HTTPRequest(.post, url: url("http://h?q=a%20b#f"), body: HTTPBody("a"))
        let challenge = "Digest nonce=n, qop=auth-int"
        let first = try answer(challenge, request)
        request.body = HTTPBody("b")
        #expect(try answer(challenge, request)["response"] != first["response"])
        #expect(first["uri"] == "/?q=a%20b")
    }

    @Test func challengesAreToldApart() {
        let found = Challenge.all(in: [
            "WWW-Authenticate":
                #"Negotiate, Basic realm="a, \"b\"", charset = UTF-8,, Digest nonce="x=,""#
        ])
        #expect(found.map(\.scheme) == ["negotiate", "basic", "digest"])
        #expect(
            found.map(\.parameters) == [
                [:], ["realm": #"a, "b""#, "charset": "UTF-8"], ["nonce": "x=,"],
            ])
    }

    @Test func aNonceIsReusedCountedAndReplaced() async throws {
        let stage = Stage {
            $0.authentication = .password(user: "a", password: "b")
        } respond: {
            _, number in
            let offers = [
                1:
                    "Basic, Digest nonce=weak, qop=auth, Digest nonce=one, qop=auth, algorithm=SHA-256",
                4: "Digest nonce=two, qop=auth, stale=true",
            ]
            return offers[number].map { .say("", 401, ["WWW-Authenticate": $0]) }
                ?? .say("", 200, number == 5 ? ["Authentication-Info": "nextnonce=\"three\""] : [:])
        }
        for _ in 0..<4 { try await stage.get() }
        let used = stage.sent("Authorization").dropFirst().map {
            let fields = Challenge.all(in: ["WWW-Authenticate": $0 ?? ""])[0].parameters
            return "\(fields["nonce"] ?? "") \(fields["nc"]?.suffix(1) ?? "")"
        }
        #expect(used == ["one 1", "one 2", "one 3", "two 1", "three 1"])
    }

    @Test(arguments: [
        ("Digest nonce=n", 2, ClientError.Kind.status), ("Digest nonce=n, stale=true", 3, .status),
        ("Basic realm=r", 1, .status),
        ("Digest nonce=n, algorithm=SHA-512-256", 1, .authentication),
    ])
    func aServerThatNeverAgrees(challenge: String, requests: Int, kind: ClientError.Kind)
        async throws
    {
        let stage = Stage {
            $0.authentication = .digest(user: "a", password: "b")
        } respond: { _, _ in
            .say("", 401, ["WWW-Authenticate": challenge])
        }
        #expect(try await stage.failure().kind == kind && stage.requests.count == requests)
    }

    @Test(
        .realServers,
        arguments: [
            "digest-auth/auth/bob/pw/MD5", "digest-auth/auth/bob/pw/SHA-256",
            "digest-auth/auth-int/bob/pw/MD5", "basic-auth/bob/pw",
        ])
    func againstHTTPBin(path: String) async throws {
        func login(_ auth: Authentication) async throws -> String? {
            let client = Client.test(RealServers.address("HTTPBIN")) {
                ($0.authentication, $0.cookies) = (auth, CookieJar())
            }
            try await client.send(Endpoint<Void>.get(path))
            return try await client.send(Endpoint<JSON>.get(path))["user"].string
        }
        let make = path.hasPrefix("basic") ? Authentication.basic : Authentication.digest
        #expect(try await login(make("bob", "pw")) == "bob")
        #expect(
            try await login(
                .credential(URLCredential(user: "bob", password: "pw", persistence: .none)))
                == "bob")
        #expect(try await clientError { _ = try await login(make("bob", "wrong")) }.status == 401)
    }
}
