import Errand
import ErrandTesting
import Foundation
import Testing

@testable import ErrandCore
@testable import ErrandHTTP

/// One endpoint's 401s, or a token server's trouble, must not spread.
@Suite struct RefreshIsolationTests {
    /// The one token that the server takes, and how many it has issued.
    let issued = Locked(0)
    let oauth = OAuthClient(tokenURL: url("https://id.test/token"), id: "app", scopes: ["a", "b"])

    func stage(before: @escaping @Sendable (HTTPRequest) async throws -> Void = { _ in }) -> Stage {
        Stage { [issued] in
            $0.authentication = .bearer(token: "0") { _ in
                issued.withLock { count in
                    count += 1
                    return "\(count)"
                }
            }
        } respond: { [issued] request, _ in
            try await before(request)
            let isValid = request.headers["Authorization"] == "Bearer \(issued.withLock { $0 })"
            return isValid && !request.url.path.hasPrefix("/sick") ? .say("ok") : .say("", 401)
        }
    }

    func oauthStage(
        _ store: MemoryTokenStore, token: @escaping @Sendable (HTTPRequest) throws -> HTTPResponse
    ) -> Stage {
        Stage {
            ($0.authentication, $0.retry) = (.refreshTokenGrant(oauth, store: store), .never)
        } respond: { request, number in
            request.url.host == "id.test"
                ? try token(request) : RefreshTests.wantsNew(request, number)
        }
    }

    @Test(arguments: [1, 40], [false, true])
    func sickEndpointsFailAlone(paths: Int, isOneShot: Bool) async throws {
        let stage = stage()
        for number in 0..<40 {
            let sick = Endpoint<String>.post("sick/\(number % paths)")
            _ = try await stage.failure(isOneShot ? sick.body(HTTPBody.oneShot([Data("a")])) : sick)
            #expect(try await stage.get().value == "ok")
        }
        #expect(issued.withLock { $0 } <= 10)
        // The token expires while the loop is being held off.
        issued.withLock { $0 += 1 }
        #expect(try await stage.get().value == "ok")
    }

    @Test func aReplayThatAnotherRefreshOutrunsIsReplayedAgain() async throws {
        let latch = Latch()
        let stage = stage { request in
            if request.url.path == "/x", request.headers["Authorization"] == "Bearer 2" {
                try await latch.wait()
            }
        }
        issued.withLock { $0 = 1 }
        let healthy = stage.start()
        try await latch.waitForArrivals()
        #expect(try await stage.failure(.get("sick")).status == 401)
        latch.open()
        #expect(try await healthy.value == "ok")
    }

    @Test func aTokenThatStillWorksOutlivesAFailedRefresh() async throws {
        let stage = Stage {
            $0.authentication = .bearer(token: "good") { _ in throw Boom() }
        } respond: { request, _ in
            request.url.path == "/sick" ? .say("", 401) : .say("ok")
        }
        #expect(try await stage.failure(.get("sick")).cause is Boom)
        #expect(try await stage.get().value == "ok")
    }

    @Test(arguments: ["invalid_grant", "503", "lost"])
    func eachFailedRefreshGivesItsCause(cause: String) async throws {
        let isBack = Locked(false)
        let stage = oauthStage(MemoryTokenStore(BearerToken("old", refreshToken: "r"))) { _ in
            if isBack.withLock({ $0 }) { return .say(#"{"access_token":"new"}"#) }
            if cause == "lost" { throw ClientError(.connection, cause, mayHaveBeenSent: true) }
            return cause == "503" ? .say("", 503) : .say(#"{"error":"invalid_grant"}"#, 400)
        }
        for _ in 0..<12 { #expect(try await stage.failure().message.contains(cause)) }
        isBack.withLock { $0 = true }
        #expect(try await stage.get().value == "ok")
    }

    @Test(arguments: [
        #"{"access_token":"new","token_type":"BearerToken","refresh_token":"r/2 x"}"#,
        #"{"access_token":"new","token_type":"bot","refresh_token":"r/2 x"}"#,
        "access_token=new&scope=&token_type=bearer&refresh_token=r%2F2+x\n",
    ])
    func tokensAsServersWriteThem(body: String) async throws {
        let store = MemoryTokenStore(BearerToken("old", refreshToken: "r1"))
        #expect(try await oauthStage(store) { _ in .say(body) }.get().value == "ok")
        #expect(store.load() == BearerToken("new", refreshToken: "r/2 x"))
    }

    @Test func aRefusalInAFormIsRead() async throws {
        let stage = oauthStage(MemoryTokenStore(BearerToken("old", refreshToken: "r"))) { _ in
            .say("error=bad_refresh_token&error_description=It+expired")
        }
        #expect(try await (stage.failure().cause as? OAuthError)?.detail == "It expired")
    }

    @Test(arguments: [
        #""access_token":"a","token_type":"mac""#, #""access_token":"a\n""#, #""access_token":7"#,
    ])
    func aRotatedTokenSurvivesAnUnusableResponse(members: String) async throws {
        let store = MemoryTokenStore(BearerToken("old", refreshToken: "r1"))
        let stage = oauthStage(store) { request in
            request.body.data?.text.hasSuffix("=r2") == true
                ? .say(#"{"access_token":"new"}"#) : .say(#"{\#(members),"refresh_token":"r2"}"#)
        }
        #expect(try await stage.failure().kind == .authentication)
        #expect(store.load()?.refreshToken == "r2")
        #expect(try await stage.get().value == "ok")
    }

    @Test func aRefreshAsksForNoScope() async throws {
        let stage = oauthStage(MemoryTokenStore(BearerToken("old", refreshToken: "r"))) { request in
            request.body.data?.text.contains("scope") == true
                ? .say(#"{"error":"invalid_scope"}"#, 400) : .say(#"{"access_token":"new"}"#)
        }
        #expect(try await stage.get().value == "ok")
    }

    @Test func signingOutRemovesWhatAKilledSaveLeft() async throws {
        let folder = try TemporaryFolder()
        let store = FileTokenStore(file: try folder.file("token.json"))
        let jar = CookieJar(file: try folder.file("cookies.json"))
        for name in [
            "token.json.0123456789ab.tmp", "cookies.json.ba9876543210.tmp", "token.json.tmp",
        ] {
            _ = try folder.file(name, Data("secret"))
        }
        let stage = Stage {
            ($0.authentication, $0.cookies) = (.refreshTokenGrant(oauth, store: store), jar)
        } respond: { _, _ in
            .say()
        }
        try await stage.client.signOut()
        #expect(folder.url.files.map(\.lastPathComponent) == ["token.json.tmp"])
        withExtendedLifetime(folder) {}
    }

    @Test func digestProvesTheBodyAsItIsSent() async throws {
        let rig = try Rig(
            ScriptedReply(
                status: 401,
                headers: ["WWW-Authenticate": #"Digest realm="r", nonce="n", qop="auth-int""#]),
            configure: {
                ($0.authentication, $0.compressesRequests) = (
                    .digest(user: "u", password: "p"), true
                )
            })
        let sent = try await rig.wire(.post().body("some text"))
        let field = try #require(sent.headers["Authorization"])
        let nonce = try #require(field.firstMatch(of: /cnonce="(\w+)"/)?.1)
        func md5(_ text: String) -> String { Hashes.md5(Data(text)).hex }
        let subject = md5("POST:/x:\(Hashes.md5(sent.body).hex)")
        #expect(sent.body == (try Data("some text").gzipped()))
        #expect(field.contains(md5("\(md5("u:r:p")):n:00000001:\(nonce):auth-int:\(subject)")))
    }
}
