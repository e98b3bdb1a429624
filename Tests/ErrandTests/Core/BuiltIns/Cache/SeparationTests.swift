import Errand
import ErrandTesting
import Foundation
import Testing

/// One call's settings, secrets and troubles must not reach another through shared state.
@Suite struct SeparationTests {
    let pin = TLSPin.publicKey(sha256: Data(count: 32).base64EncodedString())

    @Test func callsThatANetworkInterceptorSignsAreNotShared() async throws {
        enum Who: CallOptionKey { static let defaultValue = "" }
        let arrived = Log<Void>()
        let stub = StubTransport { request in
            arrived.add(())
            try await waitUntil("both have arrived") { arrived.all.count == 2 }
            return HTTPResponse(status: 200, body: HTTPBody(request.headers["X-User"] ?? ""))
        }
        let sign = ClosureInterceptor { request, next in
            var request = request
            request.headers["X-User"] = request.options[Who.self]
            return try await next(request)
        }
        let client = Client.test(url("https://h"), transport: stub) {
            ($0.sharesIdenticalRequests, $0.networkInterceptors) = (true, [sign])
        }
        async let first = client.send(Endpoint<String>.get().option(Who.self, "a"))
        async let second = client.send(Endpoint<String>.get().option(Who.self, "b"))
        #expect(try await [first, second] == ["a", "b"])
    }

    @Test func aReplyCachedUnderOtherTrustIsAMiss() async throws {
        let stub = StubTransport()
        await stub.on(.get, "x", .text("a", headers: ["Cache-Control": "max-age=60"]))
        let client = Client.test(url("https://h"), transport: stub) { $0.cache = HTTPCache() }
        let plain = Endpoint<Void>.get()
        let endpoints = [
            plain, plain.configured { $0.tls.pins = ["h": [pin]] },
            plain.configured { $0.tls.trustRoots = .pem(Data("x")) },
        ]
        for endpoint in endpoints + endpoints { try await client.send(endpoint) }
        #expect(await stub.requests.count == 3)
    }

    @Test(arguments: [
        ("0123456789abcdef", 2), (#"ab\/cd+efgh"#, 2), ("ab%2Fcd%2Befgh", 2), ("nothing", 1),
    ])
    func aBodyThatRepeatsASecretIsNotStored(body: String, requests: Int) async throws {
        let stub = StubTransport()
        await stub.on(
            .get, "x",
            .text(
                body,
                headers: [
                    "Cache-Control": "max-age=60", "Set-Cookie": "sid=0123456789abcdef; Path=/",
                ]))
        let client = Client.test(url("https://h"), transport: stub) {
            ($0.cache, $0.authentication) = (HTTPCache(), .bearer(token: "ab/cd+efgh"))
        }
        for _ in 0..<2 { try await client.send(Endpoint<Void>.get()) }
        #expect(await stub.requests.count == requests)
    }

    @Test func aDeadlineInOurOwnQueueDoesNotOpenTheBreaker() async throws {
        let rig = try Rig(ScriptedReply().with(.stall, at: .head)) {
            ($0.circuitBreaker, $0.limits.requestsPerOrigin) = (CircuitBreaker(), 1)
        }
        let holder = Task { try await rig.send(Endpoint<Void>.get()) }
        try await rig.server.waitForRequests(1)
        for _ in 0..<8 {
            #expect(
                try await rig.failure(Endpoint<Void>.get().timeout(.milliseconds(300))).kind
                    == .timeout)
        }
        holder.cancel()
        #expect(try await rig.send(Endpoint<User>.get()) == .bob)
    }

    @Test func anAddressIsPinnedHoweverItIsSpelled() throws {
        var tls = TLSSettings()
        tls.pins = ["0:0:0:0:0:0:0:1": [pin]]
        #expect(try tls.pinSet(for: #require(Origin(url("https://[::1]")))) != nil)
        #expect(try tls.pinSet(for: #require(Origin(url("https://[::2]")))) == nil)
    }
}
