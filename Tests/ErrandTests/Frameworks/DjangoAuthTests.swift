import Errand
import Foundation
import Testing

/// django-oauth-toolkit, and Django's sessions. Each test has a user of its own.
@Suite(.frameworks) struct DjangoAuthTests {
    struct Grant: Decodable, Sendable, Equatable {
        var application: String
        var scope: String
    }

    let account = Account(username: UUID().uuidString)
    let password = "a+b c&d=é"
    let me = Endpoint<Account>.get("api/me/")
    let grant = Endpoint<Grant>.get("api/grant/")
    let tokenURL: URL
    let wire = WireLog()
    let store = MemoryTokenStore()
    let anonymous: Client

    init() async throws {
        tokenURL = url("\(RealServers.address("DJANGO"))/o/token/")
        anonymous = .framework("DJANGO")
        try await anonymous.send(
            Endpoint<Void>.post("api/users/")
                .body(["username": account.username, "password": password]))
    }

    /// Signs in with the password, and puts the tokens in the store.
    @discardableResult
    private func signIn(scope: String = "read write") async throws -> IssuedToken {
        let token = try await anonymous.send(
            Endpoint<IssuedToken>.post("o/token/").format(.urlEncoded)
                .field("grant_type", "password").field("client_id", "phone").field("scope", scope)
                .field("username", account.username).field("password", password))
        store.save(BearerToken(token.accessToken, refreshToken: token.refreshToken))
        return token
    }

    /// Leaves an access token that the server refuses, as it does one that has expired.
    private func spoilAccessToken() {
        store.save(BearerToken("expired", refreshToken: store.load()?.refreshToken))
    }

    private func client(_ authentication: Authentication) -> Client {
        .framework("DJANGO") {
            ($0.authentication, $0.networkInterceptors) = (authentication, [wire])
        }
    }

    private func phone() -> Client {
        let oauth = OAuthClient(tokenURL: tokenURL, id: "phone", scopes: ["read", "write"])
        return client(.refreshTokenGrant(oauth, store: store))
    }

    @Test func signingIn() async throws {
        #expect(try await clientError { _ = try await anonymous.send(me) }.status == 401)
        try await signIn()
        #expect(try await phone().send(me) == account)
        #expect(wire.lines == ["GET /api/me/ 200"])
    }

    @Test func eachRotatedRefreshTokenIsKept() async throws {
        var seen: Set<String?> = [try await signIn().refreshToken]
        for _ in 0..<3 {
            spoilAccessToken()
            #expect(try await phone().send(me) == account)
            seen.insert(store.load()?.refreshToken)
        }
        #expect(seen.count == 4)
    }

    @Test func aTokenThatIsKnownToHaveExpiredIsNotSent() async throws {
        let token = try await signIn()
        store.save(
            BearerToken(token.accessToken, expiry: Date() - 1, refreshToken: token.refreshToken))
        #expect(try await phone().send(me) == account)
        #expect(wire.lines == ["POST /o/token/ 200", "GET /api/me/ 200"])
        let life = try #require(store.load()?.expiry).timeIntervalSinceNow
        #expect((35_000...36_000).contains(life))
    }

    @Test func concurrent401sShareOneRefresh() async throws {
        try await signIn()
        spoilAccessToken()
        let (client, me) = (phone(), me)
        let calls = (0..<20).map { _ in Task { try await client.send(me) } }
        for call in calls { #expect(try await call.value == account) }
        #expect(wire.lines.filter { $0.hasPrefix("POST") } == ["POST /o/token/ 200"])
    }

    @Test func aRevokedTokenGivesTheServersReasonEveryTime() async throws {
        let refreshToken = try #require(try await signIn().refreshToken)
        try await anonymous.send(
            Endpoint<Void>.post("o/revoke_token/").format(.urlEncoded)
                .field("token", refreshToken).field("client_id", "phone"))
        let client = phone()
        for _ in 0..<7 {
            let error = try await clientError { _ = try await client.send(me) }
            #expect(error.kind == .authentication)
            #expect((error.cause as? OAuthError)?.code == "invalid_grant")
        }
    }

    @Test func aRefreshKeepsTheFewerScopesThatWereGranted() async throws {
        try await signIn(scope: "read")
        spoilAccessToken()
        let client = phone()
        #expect(try await client.send(grant) == Grant(application: "Phone", scope: "read"))
        let write = Endpoint<Void>.post("api/grant/")
        #expect(try await clientError { try await client.send(write) }.status == 403)
    }

    @Test(arguments: [false, true]) func clientCredentials(isSecretInBody: Bool) async throws {
        var oauth = OAuthClient(
            tokenURL: tokenURL, id: "worker", secret: "a+b c:d/%41", scopes: ["read"])
        oauth.sendsSecretInBody = isSecretInBody
        let worker = client(.clientCredentialsGrant(oauth))
        #expect(try await worker.send(grant) == Grant(application: "Worker", scope: "read"))
    }

    @Test func aWrongClientSecret() async throws {
        let oauth = OAuthClient(tokenURL: tokenURL, id: "worker", secret: "wrong")
        let worker = client(.clientCredentialsGrant(oauth))
        let error = try await clientError { _ = try await worker.send(grant) }
        #expect((error.cause as? OAuthError)?.code == "invalid_client")
    }

    @Test func theTokenFollowsTheRedirectThatAddsASlash() async throws {
        try await signIn()
        #expect(try await phone().send(Endpoint<Account>.get("api/me")) == account)
        #expect(wire.lines == ["GET /api/me 301", "GET /api/me/ 200"])
    }

    @Test func aSessionWithItsCSRFCookie() async throws {
        let jar = CookieJar()
        let browser = Client.framework("DJANGO") { $0.cookies = jar }
        func csrfToken() throws -> String {
            try #require(jar.all.first { $0.name == "csrftoken" }).value
        }
        try await browser.send(Endpoint<Void>.get("api-auth/login/"))
        let firstToken = try csrfToken()
        // The redirect that answers this sets the session's cookie, which its target needs.
        let signIn = Endpoint<Account>.post("api-auth/login/").format(.urlEncoded)
            .field("username", account.username).field("password", password)
            .field("csrfmiddlewaretoken", firstToken)
        #expect(try await browser.send(signIn) == account)

        // Signing in replaces the CSRF token.
        let renamed = Account(username: UUID().uuidString)
        let rename = Endpoint<Account>(.patch, "api/me/").body(renamed)
        let refusal = try await clientError {
            _ = try await browser.send(rename.header("X-CSRFToken", firstToken))
        }
        #expect(try refusal.body(as: Problem.self).detail.hasPrefix("CSRF Failed"))
        #expect(try await browser.send(rename.header("X-CSRFToken", csrfToken())) == renamed)

        try await browser.send(
            Endpoint<Void>.post("api-auth/logout/").query("next", "/api/")
                .header("X-CSRFToken", csrfToken()))
        #expect(jar.all.map(\.name) == ["csrftoken"])
    }

    @Test func aShortThrottleIsWaitedOut() async throws {
        try await signIn()
        let (client, search) = (phone(), Endpoint<Account>.get("api/search/"))
        // On a busy machine two calls can be more than the throttle's second apart.
        for _ in 0..<100 where !wire.lines.contains("GET /api/search/ 429") {
            #expect(try await client.send(search) == account)
        }
        #expect(wire.lines.suffix(2) == ["GET /api/search/ 429", "GET /api/search/ 200"])
        #expect(wire.lines.count { $0.hasSuffix("429") } == 1)
    }

    @Test func aLongThrottleFailsAtOnceWithItsWait() async throws {
        try await signIn()
        let (client, report) = (phone(), Endpoint<Void>.get("api/report/"))
        try await client.send(report)
        let error = try await clientError { try await client.send(report) }
        #expect(error.status == 429)
        #expect(error.attempts == 1)
        let wait = try #require(error.retryAfter)
        #expect((Duration.seconds(3000) ... .seconds(3600)).contains(wait))
    }
}
