import Errand
import ErrandTesting
import Foundation
import Testing

extension Stage {
    /// Answers each request with its number and these headers.
    static func caching(
        _ headers: HTTPHeaders, status: HTTPStatus = 200, _ configure: Configure = { _ in }
    ) -> Stage {
        Stage {
            $0.cache = HTTPCache()
            $0.validation.statuses.insert(status.code)
            configure(&$0)
        } respond: { _, number in
            .say(number, status, headers)
        }
    }

    /// Such as `1 hit`.
    func outcome(_ endpoint: Endpoint<String> = .get(), after seconds: Int = 0) async throws
        -> String
    {
        clock.advance(by: .seconds(seconds))
        let response = try await get(endpoint)
        return "\(response.value) \(response.cacheStatus?.description ?? "none")"
    }
}

@Suite struct CacheTests {
    static let minute: HTTPHeaders = ["Cache-Control": "private, max-age=60"]

    /// The test clock starts at 22:13:20 on 14 November 2023.
    static let lifetimes: [(HTTPHeaders, Int)] = [
        (minute, 60),
        (["Cache-Control": #"x="a, no-store", MAX-AGE="60", s-maxage=5, max-age=7"#], 60),
        (["Cache-Control": "max-age=60", "Age": "45"], 15),
        (["Cache-Control": "max-age=60", "Date": "Tue, 14 Nov 2023 22:13:00 GMT"], 40),
        (["Cache-Control": "max-age=9", "Expires": "Tue, 14 Nov 2023 22:14:20 GMT"], 9),
        (["Expires": "Tue, 14 Nov 2023 22:14:20 GMT"], 60),
        (
            ["Expires": "Wed, 15 Nov 2023 00:00:30 GMT", "Date": "Wed, 15 Nov 2023 00:00:00 GMT"],
            30
        ),
        (["Last-Modified": "Tue, 14 Nov 2023 22:03:20 GMT"], 60),
        (["Last-Modified": "Sat, 01 Jan 2000 00:00:00 GMT"], 86400),
        (["Cache-Control": "max-age=" + String(repeating: "9", count: 400)], 1 << 31),
    ]

    @Test(arguments: lifetimes) func freshness(headers: HTTPHeaders, life: Int) async throws {
        let stage = Stage.caching(headers)
        #expect(try await stage.outcome() == "1 miss")
        #expect(try await stage.outcome(after: life - 1) == "1 hit")
        #expect(try await stage.outcome(after: 1) == "2 miss")
    }

    static let neverFresh: [HTTPHeaders] = [
        [:], ["Cache-Control": "max-age=60, no-store"], ["Cache-Control": "max-age=60, no-cache"],
        ["Cache-Control": "max-age=-1"], ["Cache-Control": "max-age=1e9"],
        ["Cache-Control": "max-age=60", "Vary": "a, *"],
        ["Expires": "0", "Last-Modified": "Sat, 01 Jan 2000 00:00:00 GMT"],
        ["Cache-Control": "max-age=60", "Age": String(repeating: "9", count: 400)],
        ["Cache-Control": "max-age=60", "Link": "</2?access_token=abc>"],
    ]

    @Test(arguments: neverFresh) func notReused(headers: HTTPHeaders) async throws {
        let stage = Stage.caching(headers)
        #expect(try await [stage.outcome(), stage.outcome()] == ["1 miss", "2 miss"])
    }

    @Test(arguments: [
        (404, true), (301, true), (403, true), (206, false), (401, false), (429, false),
        (503, false),
    ])
    func statuses(code: Int, isStored: Bool) async throws {
        let stage = Stage.caching(Self.minute, status: HTTPStatus(code)) { $0.retry = .never }
        try await stage.get()
        #expect(try await stage.outcome() == (isStored ? "1 hit" : "2 miss"))
    }

    @Test(arguments: [
        ("no-cache", 0, "2 miss"), ("no-store", 0, "2 miss"), ("max-age=0", 0, "2 miss"),
        ("max-age=30", 29, "1 hit"),
        ("max-age=30", 31, "2 miss"), ("min-fresh=20", 40, "1 hit"), ("min-fresh=20", 41, "2 miss"),
        ("max-stale=10", 70, "1 stale"), ("max-stale=10", 71, "2 miss"),
        ("max-stale", 9999, "1 stale"),
        ("only-if-cached", 59, "1 hit"),
    ])
    func requestDirectives(directive: String, age: Int, expected: String) async throws {
        let stage = Stage.caching(Self.minute)
        try await stage.get()
        #expect(
            try await stage.outcome(.get().header("Cache-Control", directive), after: age)
                == expected)
    }

    @Test func policies() async throws {
        let stage = Stage.caching(["Cache-Control": "max-age=60, must-revalidate", "ETag": "\"a\""])
        #expect(try await stage.failure(.get().cachePolicy(.cacheOnly)).kind == .notCached)
        #expect(try await stage.failure(.post().cachePolicy(.cacheOnly)).kind == .notCached)
        #expect(
            try await stage.failure(.get().header("Cache-Control", "only-if-cached")).kind
                == .notCached)
        #expect(
            try await stage.failure(.get().cachePolicy(.cacheOnly).configured { $0.cache = nil })
                .kind == .notCached)
        let steps: [(CachePolicy, Int, String)] = [
            (.preferCache, 0, "1 miss"), (.reload, 0, "2 miss"), (.bypass, 0, "3 miss"),
            (.cacheOnly, 0, "2 hit"),
            (.revalidate, 0, "4 miss"), (.cacheOnly, 99, "4 stale"), (.preferCache, 0, "4 stale"),
        ]
        for (policy, wait, expected) in steps {
            #expect(try await stage.outcome(.get().cachePolicy(policy), after: wait) == expected)
        }
        #expect(stage.sent("If-None-Match") == [nil, nil, nil, "\"a\""])
        #expect(try await stage.outcome(.get().header("Cache-Control", "max-stale")) == "5 miss")
    }

    @Test func a304RefreshesTheHeaders() async throws {
        let jar = CookieJar()
        let date = "Sat, 01 Jan 2000 00:00:00 GMT"
        let rig = try Rig(
            ScriptedReply(
                headers: [
                    "ETag": "W/\"a\"", "Last-Modified": date, "Cache-Control": "no-cache",
                    "X-V": "1", "Content-Encoding": "gzip",
                ],
                body: Data(User.bobJSON).gzipped()),
            ScriptedReply(
                status: 304,
                headers: [
                    "ETag": "\"a\"", "Cache-Control": "max-age=600", "X-V": "2",
                    "Set-Cookie": "a=1", "Content-Length": "0",
                ]),
            configure: {
                ($0.cache, $0.cookies, $0.authentication) = (
                    HTTPCache(), jar, .bearer(token: "t").forAccount("a")
                )
            })
        for (status, version) in [(CacheStatus.miss, "1"), (.revalidated, "2"), (.hit, "2")] {
            let response = try await rig.client.response(for: Endpoint<User>.get())
            #expect(
                response.value == .bob && response.status == 200 && response.cacheStatus == status)
            #expect(
                response.headers["X-V"] == version
                    && response.headers.contains("Set-Cookie") == (status == .revalidated))
        }
        #expect(
            rig.requests[1].headers["If-None-Match"] == "W/\"a\""
                && rig.requests[1].headers["If-Modified-Since"] == date)
        #expect(jar.all.count == 1)
    }

    @Test func a304ForAnotherVersionIsNotTrusted() async throws {
        let stage = Stage {
            $0.cache = HTTPCache()
        } respond: { _, number in
            .say(number == 2 ? "" : "\(number)", number == 2 ? 304 : 200, ["ETag": "\"\(number)\""])
        }
        #expect(try await [stage.outcome(), stage.outcome()] == ["1 miss", "3 miss"])
        #expect(stage.sent("If-None-Match") == [nil, "\"1\"", nil])
    }

    @Test func eachVariantHasItsOwnEntry() async throws {
        let stage = Stage.caching([
            "Cache-Control": "max-age=60", "Vary": "Accept-Language, X-Other",
        ])
        var outcomes: [String] = []
        for language in ["en", "de", nil, "", "en", "de", nil] {
            outcomes.append(try await stage.outcome(.get().header("accept-language", language)))
        }
        #expect(outcomes == ["1 miss", "2 miss", "3 miss", "4 miss", "1 hit", "2 hit", "3 hit"])
        stage.clock.advance(by: .seconds(7))
        #expect(try await stage.get().headers["Age"] == "7")
    }

    @Test func accountsNeverShareAnEntry() async throws {
        let stage = Stage.caching(Self.minute)
        let me = Endpoint<String>.get("me")
        let users =
            [me]
            + ["a", "b"].flatMap { name in
                [
                    .bearer(token: name), .basic(user: name, password: ""),
                    .digest(user: name, password: ""),
                    .apiKey(name, header: "X-Odd"), .apiKey(name, query: "odd"),
                    .bearer(token: "same").forAccount(name),
                ].map(me.authenticated)
                    + ["Cookie", "Authorization", "X-Auth-Token"].map { me.header($0, name) }
            }
        for status in ["miss", "hit"] {
            for (index, user) in users.enumerated() {
                #expect(try await stage.outcome(user) == "\(index + 1) \(status)")
            }
        }
        let renewed = me.authenticated(with: .bearer(token: "new").forAccount("a")).header(
            "Cookie", "c=1")
        #expect(try await stage.outcome(renewed) == "7 hit")
    }

    @Test func unsafeMethodsInvalidateForEveryAccount() async throws {
        let stage = Stage {
            ($0.cache, $0.retry) = (HTTPCache(), .never)
        } respond: { request, number in
            switch request.method {
            case .get: .say(number, 200, Self.minute)
            case .patch: .say("", 422)
            case .delete: throw ClientError(.connection, "lost", mayHaveBeenSent: true)
            default: .say("", 201, ["Location": "/y", "Content-Location": "https://other.test/z"])
            }
        }
        let reads: [Endpoint<String>] = [
            .get("x").header("Cookie", "a=1"), .get("y"),
            Endpoint(.get, url: url("https://other.test/z")),
        ]
        for read in reads { try await stage.get(read) }
        let writes: [(HTTPMethod, [CacheStatus])] = [
            (.patch, [.hit, .hit, .hit]), (.post, [.miss, .miss, .hit]),
            (.delete, [.miss, .hit, .hit]),
        ]
        for (method, expected) in writes {
            _ = try? await stage.get(Endpoint(method, "x").cachePolicy(.bypass))
            for (read, status) in zip(reads, expected) {
                #expect(try await stage.get(read).cacheStatus == status)
            }
        }
    }

    @Test func aKeyInTheQueryDoesNotHideAnEntryFromInvalidation() async throws {
        let stage = Stage.caching(["Cache-Control": "max-age=60", "Location": "/x"]) {
            $0.authentication = .apiKey("a", query: "key")
        }
        #expect(try await [stage.outcome(), stage.outcome()] == ["1 miss", "1 hit"])
        try await stage.get(.post("y").authenticated(with: .apiKey("b", query: "key")))
        #expect(try await stage.outcome() == "3 miss")
    }

    @Test func aReadThatAWriteOvertookIsNeitherStoredNorShared() async throws {
        let latch = Latch()
        let stage = Stage {
            ($0.cache, $0.sharesIdenticalRequests) = (HTTPCache(), true)
        } respond: {
            _, number in
            if number == 1 { try await latch.wait() }
            return .say(number, 200, Self.minute)
        }
        let slow = stage.start()
        try await latch.waitForArrivals()
        try await stage.get(Endpoint(.put, "x"))
        #expect(try await stage.outcome() == "3 miss")
        latch.open()
        #expect(try await [slow.value, stage.outcome()] == ["1", "3 hit"])
    }

    @Test func staleWhileRevalidate() async throws {
        let (latch, jar) = (Latch(), CookieJar())
        let stage = Stage {
            ($0.cache, $0.cookies) = (HTTPCache(), jar)
        } respond: { _, number in
            var headers: HTTPHeaders = ["Cache-Control": "max-age=10, stale-while-revalidate=20"]
            if number == 2 {
                try await latch.wait()
                headers["Set-Cookie"] = "a=1; Path=/other"
            }
            return .say(number, 200, headers)
        }
        #expect(
            try await [stage.outcome(), stage.outcome(after: 29), stage.outcome()] == [
                "1 miss", "1 stale", "1 stale",
            ])
        latch.open()
        try await waitUntil("the revalidation has ended") { !jar.all.isEmpty }
        #expect(try await [stage.outcome(), stage.outcome(after: 30)] == ["2 hit", "3 miss"])
    }

    @Test(arguments: ["503", "offline", "deadline", "404", "tls"]) func staleIfError(fault: String)
        async throws
    {
        let hang = Latch()
        let stage = Stage {
            $0.cache = HTTPCache()
        } respond: { _, number in
            if number == 1 {
                return .say(1, 200, ["Cache-Control": "max-age=10, stale-if-error=600"])
            }
            if let code = Int(fault) {
                return .say("", HTTPStatus(code), ["Cache-Control": "no-store"])
            }
            if fault == "deadline" { try await hang.wait() }
            throw ClientError(ClientError.Kind(rawValue: fault), "down")
        }
        try await stage.get()
        let call = Task { try await stage.outcome(after: 10) }
        if fault == "deadline" {
            try await hang.waitForArrivals()
            stage.clock.advance(by: .seconds(120))
        }
        #expect((try? await call.value) == (["404", "tls"].contains(fault) ? nil : "1 stale"))
        guard ["503", "offline"].contains(fault) else { return }
        #expect(stage.requests.count == 4)
        await #expect(throws: ClientError.self) { try await stage.outcome(after: 600) }
    }

    @Test func anExpiredTokenDoesNotHideTheCacheWhileOffline() async throws {
        let stage = Stage.caching(["Cache-Control": "max-age=600"]) {
            $0.authentication = .bearer(token: "t", expiry: $0.clock.date + 60) { _ in
                throw ClientError(.offline, "no route")
            }
        }
        #expect(try await [stage.outcome(), stage.outcome(after: 100)] == ["1 miss", "1 hit"])
    }

    @Test func onlyWholeBodiesWithinTheLimitAreStored() async throws {
        let (small, large) = (Data.noise(300_000), Data.noise(2_000_000))
        let whole = ScriptedReply(headers: Self.minute, body: small, framing: .chunked)
        let rig = try Rig(
            whole.with(.close, at: .body(after: 1000)),
            ScriptedReply(headers: Self.minute, body: large, framing: .chunked), whole,
            configure: {
                ($0.cache, $0.retry) = (
                    HTTPCache(store: MemoryCacheStore(), entryBytes: small.count), .never
                )
            })
        #expect(try await rig.failure(Endpoint<Data>.get()).kind == .connection)
        for body in [large, small, small] {
            let isIntact = try await rig.send(Endpoint<Data>.get()) == body
            #expect(isIntact)
        }
        #expect(
            try await rig.failure(Endpoint<Data>.get().configured { $0.limits.responseBytes = 9 })
                .kind == .tooLarge)
        #expect(rig.requests.count == 3)
    }

    @Test func streamsRangesAndOwnConditionsPassThrough() async throws {
        let endless = ScriptedReply(headers: Self.minute) { _ in Data("more") }
        let rig = try Rig(
            .text("whole", headers: Self.minute), endless,
            configure: { ($0.cache, $0.sharesIdenticalRequests) = (HTTPCache(), true) })
        try await rig.send(Endpoint<Void>.get())
        for (policy, start) in [(CachePolicy.standard, "more"), (.cacheOnly, "whole")] {
            let chunk = try await rig.client.stream(Endpoint<Void>.get().cachePolicy(policy)) {
                try await $0.body.open().read()
            }
            #expect(chunk?.text.hasPrefix(start) == true)
        }
        for name in ["Range", "If-None-Match"] {
            #expect(try await rig.send(Endpoint<User>.get().header(name, "x")) == .bob)
        }
        #expect(try await rig.send(Endpoint<String>.get()) == "whole")
    }

    @Test(.realServers) func againstHTTPBinAndNginx() async throws {
        let httpbin = Client.test(RealServers.address("HTTPBIN")) { $0.cache = HTTPCache() }
        let nginx = RealServers.nginx { $0.cache = HTTPCache() }
        let file = try RealServers.publish(.noise(5000))
        let cases: [(Client, Endpoint<Data>, CacheStatus)] = [
            (httpbin, .get("etag/abc"), .revalidated), (httpbin, .get("cache/600"), .hit),
            (nginx, .get("gzip/" + file).cachePolicy(.revalidate), .revalidated),
        ]
        for (client, endpoint, status) in cases {
            let (first, second) = try await (
                client.response(for: endpoint), client.response(for: endpoint)
            )
            #expect(
                first.cacheStatus == .miss && second.cacheStatus == status
                    && first.value == second.value)
        }
    }
}
