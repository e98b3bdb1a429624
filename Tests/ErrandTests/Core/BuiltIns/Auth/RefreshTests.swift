import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct RefreshTests {
    let refreshes = Log<Bool>()

    @Sendable static func wantsNew(_ request: HTTPRequest, _ number: Int) -> HTTPResponse {
        request.headers["Authorization"] == "Bearer new" ? .say("ok") : .say("", 401)
    }

    @Test func aThousandCallsCauseOneRefresh() async throws {
        let rig = try Rig(
            configure: {
                $0.authentication = .bearer(token: "expired") { client in
                    try await client.send(Endpoint<String>.post("token"))
                }
            },
            always: {
                $0.path == "/token"
                    ? .text("new")
                    : .text("", status: $0.headers["Authorization"] == "Bearer new" ? 200 : 401)
            })
        let calls = (0..<1000).map { number in
            Task { try await rig.send(Endpoint<Void>.get("\(number)")) }
        }
        for call in calls { try await call.value }
        #expect(
            rig.requests.filter { $0.path == "/token" }.map { $0.headers["Authorization"] } == [nil]
        )
        #expect(rig.requests.count { $0.headers["Authorization"] == "Bearer new" } == 1000)
    }

    @Test(arguments: [true, false]) func aLate401SharesTheRefreshThatEnded(succeeds: Bool)
        async throws
    {
        let (all, late) = (Latch(), Latch())
        let stage = Stage { [refreshes] in
            $0.authentication = .bearer(token: "old") { _ in
                refreshes.add(true)
                guard succeeds else { throw Boom() }
                return "new"
            }
        } respond: { request, number in
            try await all.wait()
            if request.url.path == "/19" { try await late.wait() }
            return Self.wantsNew(request, number)
        }
        let calls = (0..<20).map { stage.start(.get("\($0)")) }
        try await all.waitForArrivals(20)
        all.open()
        for (number, call) in calls.enumerated() {
            if number == 19 { late.open() }
            if succeeds {
                #expect(try await call.value == "ok")
            } else {
                let error = try await clientError { _ = try await call.value }
                #expect(error.kind == .authentication && error.cause is Boom)
            }
        }
        #expect(refreshes.all.count == 1 && stage.requests.count == (succeeds ? 40 : 20))
    }

    @Test func theRefreshSkipsTheLimiterAndTheQueue() async throws {
        let rig = try Rig(
            ScriptedReply().with(.stall, at: .head), .text("new"),
            configure: {
                ($0.limits.requestsPerOrigin, $0.rateLimiter) = (
                    1, RateLimiter(requests: 2, per: .seconds(9999))
                )
                $0.authentication = .bearer(token: nil) {
                    try await $0.send(Endpoint<String>.post("token"))
                }
            })
        let blocker = Task { try await rig.send(Endpoint<Void>.get().unauthenticated()) }
        try await rig.server.waitForRequests(1)
        let call = Task { try await rig.wire(.get()) }
        try await rig.server.waitForRequests(2)
        blocker.cancel()
        #expect(try await call.value.headers["Authorization"] == "Bearer new")
    }

    @Test func aCancelledWaiterLeavesTheRefreshRunning() async throws {
        let latch = Latch()
        let stage = Stage(
            { [refreshes] in
                $0.authentication = .bearer(token: "old") { _ in
                    refreshes.add(true)
                    try await latch.wait()
                    return "new"
                }
            }, respond: Self.wantsNew)
        let first = stage.start()
        try await latch.waitForArrivals()
        first.cancel()
        await #expect(throws: CancellationError.self) { try await first.value }
        latch.open()
        #expect(try await stage.get().value == "ok" && refreshes.all.count == 1)
    }

    @Test func beingOfflineSignsNobodyOut() async throws {
        let store = MemoryTokenStore(BearerToken("old", refreshToken: "r"))
        let isOffline = Locked(true)
        let stage = Stage {
            $0.retry = .never
            $0.authentication = .refreshTokenGrant(
                OAuthClient(tokenURL: url("https://id.test/t"), id: "app"), store: store)
        } respond: { request, number in
            guard request.url.host == "id.test" else { return Self.wantsNew(request, number) }
            if isOffline.withLock({ $0 }) { throw ClientError(.offline, "no route") }
            return .say(#"{"access_token":"new"}"#)
        }
        for _ in 0..<8 {
            #expect(try await (stage.failure().cause as? ClientError)?.kind == .offline)
        }
        _ = isOffline.exchange(false)
        #expect(
            try await stage.get().value == "ok"
                && store.load() == BearerToken("new", refreshToken: "r"))
    }

    @Test func aKnownExpiryRefreshesEarlyAndAFailureThenIsHarmless() async throws {
        let start = TestClock().date
        let stage = Stage { [refreshes] in
            $0.authentication = .bearer(
                store: MemoryTokenStore(BearerToken("0", expiry: start + 100))
            ) { _, _ in
                let count = refreshes.add(true)
                guard count != 2 else { throw Boom() }
                return BearerToken("\(count)", expiry: start + Double(count) * 200)
            }
        } respond: { _, _ in
            .say()
        }
        for seconds in [0, 69, 1, 100, 29, 1] {
            stage.clock.advance(by: .seconds(seconds))
            try await stage.get()
        }
        #expect(
            stage.sent("Authorization").map { $0?.suffix(1) } == ["0", "0", "1", "1", "1", "3"])
    }

    @Test func aLoopIsCapped() async throws {
        let stage = Stage { [refreshes] in
            $0.authentication = .bearer(token: "0") { _ in "\(refreshes.add(true))" }
        } respond: { _, _ in
            .say("", 401)
        }
        for _ in 0..<5 { #expect(try await stage.failure().status == 401) }
        #expect(try await stage.failure().message.contains("loop") && refreshes.all.count == 5)
        stage.clock.advance(by: .seconds(30))
        #expect(try await stage.failure().status == 401 && refreshes.all.count == 6)
    }

    @Test func aRefreshHasItsOwnDeadline() async throws {
        let latch = Latch()
        let stage = Stage(
            {
                $0.authentication = .bearer(token: nil) { _ in
                    await latch.waitStubbornly()
                    return "new"
                }
            }, respond: Self.wantsNew)
        let call = stage.start(.get().timeout(nil))
        try await latch.waitForArrivals()
        stage.clock.advance(by: .seconds(120))
        #expect(
            try await (clientError { _ = try await call.value }.cause as? ClientError)?.timeout
                == .call)
        latch.open()
    }

    @Test func streamsAreReplayedAndOneShotBodiesAreNot() async throws {
        @Sendable func configure(_ settings: inout Client.Configuration) {
            settings.authentication = .bearer(token: "old") { _ in "new" }
        }
        let endless = ScriptedReply(status: 401) { _ in Data(count: 1000) }
        let rig = try Rig(endless, .text("ok"), configure: configure)
        #expect(
            try await rig.client.stream(Endpoint<Void>.get()) { try await $0.body.collect(upTo: 9) }
                .text == "ok")
        #expect(rig.requests.count == 2)

        let stage = Stage(configure, respond: Self.wantsNew)
        #expect(try await stage.failure(.post().body(HTTPBody.oneShot([Data("a")]))).status == 401)
        try await stage.get(.post().body(HTTPBody.oneShot([Data("a")])))
        #expect(stage.sent("Authorization") == ["Bearer old", "Bearer new"])
    }

    @Test func signingOutForgetsEverythingAndALateRefresh() async throws {
        let (latch, ended) = (Latch(), Latch())
        let folder = try TemporaryFolder()
        let store = FileTokenStore(file: try folder.file("token"))
        try await store.save(BearerToken("old"))
        let jar = CookieJar(file: try folder.file("cookies"))
        let auth = Authentication.bearer(store: store) { _, _ in
            await latch.waitStubbornly()
            defer { ended.open() }
            return BearerToken("late")
        }
        let stage = Stage {
            ($0.authentication, $0.cookies, $0.cache) = (
                auth, jar, HTTPCache(directory: folder.url)
            )
        } respond: { request, _ in
            if request.url.path == "/slow" { await latch.waitStubbornly() }
            return .say(
                "", request.url.path == "/x" ? 401 : 200, ["Set-Cookie": "id=1; Max-Age=99"])
        }
        try await stage.get(.get("me"))
        #expect(folder.url.files.count == 4)
        let slow = stage.start(.get("slow"))
        try await latch.waitForArrivals()
        let waiter = stage.start()
        try await latch.waitForArrivals(2)
        try await stage.client.signOut()
        await #expect(throws: CancellationError.self) { try await waiter.value }
        latch.open()
        try await ended.wait()
        _ = await slow.result
        #expect(jar.all.isEmpty && folder.url.files.isEmpty)
        try await stage.get(.get("me"))
        #expect(stage.requests.last?.headers["Authorization"] == nil)
        #expect(
            try await stage.failure(.get().authenticated(with: auth)).message.contains("signed out")
        )
        #expect(try await store.load() == nil)
        withExtendedLifetime(folder) {}
    }
}

@Suite struct OAuthTests {
    struct SpyStore: TokenStore {
        let memory: MemoryTokenStore
        let willSave: @Sendable () async throws -> Void

        func load() -> BearerToken? { memory.load() }

        func save(_ token: BearerToken?) async throws {
            try await willSave()
            memory.save(token)
        }
    }

    let oauth = OAuthClient(
        tokenURL: url("https://id.test/token"), id: "my app", secret: "s:1", scopes: ["a", "b"])

    @Sendable static func server(_ request: HTTPRequest, _ number: Int) -> HTTPResponse {
        guard request.url.host == "id.test" else { return RefreshTests.wantsNew(request, number) }
        return .say(
            #"{"access_token":"new","token_type":"bearer","expires_in":"3600","refresh_token":"r2"}"#
        )
    }

    @Test func aRefreshCanSignOut() async throws {
        let store = SpyStore(memory: MemoryTokenStore(BearerToken("old"))) {
            try Task.checkCancellation()
        }
        let stage = Stage(
            {
                $0.authentication = .bearer(store: store) { client, _ in
                    try await client.signOut()
                    throw Boom()
                }
            }, respond: Self.server)
        await #expect(throws: CancellationError.self) { try await stage.get() }
        try await waitUntil("the token is deleted") { store.load() == nil }
    }

    @Test func aRotatedTokenIsSavedBeforeItIsUsed() async throws {
        let latch = Latch()
        let store = SpyStore(
            memory: MemoryTokenStore(BearerToken("", refreshToken: "r+1")), willSave: latch.wait)
        let stage = Stage(
            { $0.authentication = .refreshTokenGrant(oauth, store: store) }, respond: Self.server)
        let call = stage.start()
        try await latch.waitForArrivals()
        #expect(try await settled { stage.requests.count } == 1)
        latch.open()
        #expect(try await call.value == "ok")
        #expect(
            store.load() == BearerToken("new", expiry: stage.clock.date + 3600, refreshToken: "r2"))
        let request = stage.requests[0]
        #expect(request.body.data?.text == "grant_type=refresh_token&refresh_token=r%2B1")
        #expect(
            request.headers["Authorization"] == "Basic "
                + Data("my+app:s%3A1").base64EncodedString())
        #expect(request.headers.mediaType == .urlEncoded)
    }

    @Test func aStoreThatFailsLosesNothing() async throws {
        let saves = Log<Bool>()
        let store = SpyStore(memory: MemoryTokenStore(BearerToken("old", refreshToken: "r1"))) {
            if saves.add(true) == 1 { throw POSIXError(.ENOSPC) }
        }
        let stage = Stage(
            { $0.authentication = .refreshTokenGrant(oauth, store: store) }, respond: Self.server)
        #expect(try await stage.get().value == "ok" && store.load()?.refreshToken == "r1")
        stage.clock.advance(by: .seconds(10))
        try await stage.get()
        try await waitUntil("the token is saved") { store.load()?.refreshToken == "r2" }
    }

    @Test func aTokenThatSomeoneElseSavedIsTakenWithoutARefresh() async throws {
        let store = MemoryTokenStore(BearerToken("old"))
        let stage = Stage(
            { $0.authentication = .refreshTokenGrant(oauth, store: store) }, respond: Self.server)
        #expect(try await stage.failure().message.contains("no refresh token"))
        store.save(BearerToken("new"))
        #expect(try await stage.get().value == "ok" && stage.requests.count == 2)
    }

    @Test func clientCredentialsOverASocket() async throws {
        let rig = try Rig(.json(#"{"access_token":"new","expires_in":60,"refresh_token":null}"#))
        var settings = OAuthClient(
            tokenURL: rig.server.url.appending(path: "token"), id: "a", secret: "s")
        (settings.sendsSecretInBody, settings.parameters) = (true, ["audience": "x"])
        await rig.client.update { [settings] in
            $0.authentication = .clientCredentialsGrant(settings)
        }
        for _ in 0..<2 {
            #expect(try await rig.wire(.get()).headers["Authorization"] == "Bearer new")
        }
        #expect(
            rig.requests[0].text
                == "audience=x&client_id=a&client_secret=s&grant_type=client_credentials")
        #expect(rig.requests.count == 3 && !rig.requests[0].headers.contains("Authorization"))
    }

    @Test(arguments: [
        (400, #"{"error":"invalid_grant","error_description":"bad hunter2"}"#, "invalid_grant"),
        (200, #"{"error":"invalid_grant"}"#, "invalid_grant"), (200, "<html>", "access_token"),
        (200, #"{"access_token":"hunter2","token_type":"mac"}"#, "mac"),
        (200, #"{"access_token":"hunter2\n"}"#, "line break"), (307, "", "307"),
    ])
    func aRefusalNamesItsCause(status: Int, body: String, words: String) async throws {
        let stage = Stage {
            $0.authentication = .clientCredentialsGrant(oauth)
        } respond: { _, _ in
            .say(body, HTTPStatus(status), ["Location": "https://other.test"])
        }
        let error = try await stage.failure()
        #expect(error.kind == .authentication && error.message.contains(words), "\(error)")
        #expect(!dumped(error).contains("hunter2") && stage.requests.count == 1)
        #expect(((error.cause as? OAuthError)?.code == words) == (words == "invalid_grant"))
    }

    @Test func theTokenFile() async throws {
        let folder = try TemporaryFolder()
        let file = try folder.file("new/token.json")
        let token = BearerToken("a", expiry: Date(timeIntervalSince1970: 5), refreshToken: "r")
        try await FileTokenStore(file: file).save(token)
        #expect(try await FileTokenStore(file: file).load() == token)
        #expect(file.permissions == 0o600 && file.deletingLastPathComponent().permissions == 0o700)
        #expect(
            try Data(contentsOf: file).text
                == #"{"content":{"expiry":5,"refreshToken":"r","value":"a"},"format":"errand-token","version":1}"#
        )
        for foreign in ["my notes", #"{"format":"errand-token","version":2}"#] {
            let store = FileTokenStore(file: try folder.file("foreign", Data(foreign)))
            #expect(try await clientError { _ = try await store.load() }.kind == .file)
            #expect(try await clientError { try await store.save(token) }.kind == .file)
            #expect(try Data(contentsOf: folder.file("foreign")).text == foreign)
        }
    }
}
