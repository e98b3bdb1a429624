import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct ChainTests {
    func marker(_ name: String, _ log: Log<String>) -> ClosureInterceptor {
        ClosureInterceptor { request, next in
            log.add(name)
            return try await next(request)
        }
    }

    @Test func eachLayerRunsAsOftenAsItsPlaceSays() async throws {
        let log = Log<String>()
        let rig = try Rig(.redirect(to: "/b"), ScriptedReply(status: 503)) {
            $0.interceptors = [marker("client", log)]
            $0.networkInterceptors = [marker("net", log)]
        }
        let response = try await rig.client.response(
            for: Endpoint<User>.get().networkInterceptor(marker("own net", log)).interceptor(
                marker("own", log)))
        #expect(log.all == ["client", "own", "net", "own net", "net", "own net", "net", "own net"])
        #expect(response.attempts == 2 && response.redirects.count == 1 && rig.requests.count == 3)
    }

    @Test func anInterceptorChangesBothWays() async throws {
        let rig = try Rig(ScriptedReply(status: 404))
        let change = ClosureInterceptor { request, next in
            var request = request
            request.url.append(path: "changed")
            var response = try await next(request)
            if response.status == 404 { response = HTTPResponse(status: 200, body: HTTPBody("[]")) }
            return response
        }
        #expect(try await rig.send(Endpoint<[User]>.get().interceptor(change)) == [])
        #expect(rig.requests.map(\.target) == ["/x/changed"])
    }

    @Test func anInterceptorRepeatsFromChildTasks() async throws {
        let rig = try Rig()
        let twice = ClosureInterceptor { request, next in
            async let first = next(request)
            async let second = next(request)
            return try await (first, second).1
        }
        let response = try await rig.client.response(for: Endpoint<User>.get().interceptor(twice))
        #expect(response.value == .bob && response.attempts == 2 && rig.requests.count == 2)
    }

    @Test func anInterceptorAnswersOrFailsByItself() async throws {
        let rig = try Rig()
        let answer = ClosureInterceptor { _, _ in
            HTTPResponse(status: 200, body: .oneShot([Data(User.bobJSON)]))
        }
        #expect(try await rig.send(Endpoint<User>.get().interceptor(answer)) == .bob)

        let error = try await rig.failure(
            Endpoint<User>.get().interceptor(ClosureInterceptor { _, _ in throw Boom() }))
        #expect(
            error.kind == .interceptor && error.cause is Boom && error.endpoint?.name == "GET x")
        #expect(rig.server.connectionCount == 0)
    }

    @Test func aFailedCallInsideAnInterceptorIsNotMistakenForTheOuterOne() async throws {
        let rig = try Rig(ScriptedReply(status: 404))
        let lookUp = ClosureInterceptor { request, next in
            try await next.client.send(Endpoint<Void>.get("x"))
            return try await next(request)
        }
        let error = try await rig.failure(Endpoint<Void>.get("x").interceptor(lookUp))
        #expect(error.kind == .interceptor && error.status == nil)
        #expect((error.cause as? ClientError)?.status == 404)
    }

    @Test func anInterceptorReadsTheEndpointAndItsOptions() async throws {
        enum Tier: CallOptionKey { static let defaultValue = "free" }
        enum Region: CallOptionKey { static let defaultValue: String? = "default" }
        let log = Log<String>()
        let rig = try Rig {
            $0.options[Tier.self] = "client"
            $0.interceptors.append(
                ClosureInterceptor { request, next in
                    let (tier, region) = (request.options[Tier.self], request.options[Region.self])
                    log.add(
                        "\(request.endpoint!.name)|\(request.endpoint!.template)|\(tier)|\(region ?? "nil")"
                    )
                    return try await next(request)
                })
        }
        let endpoint = Endpoint<Void>.get("users/{id}?k=1").path("id", 1)
        try await rig.send(endpoint)
        try await rig.send(endpoint.named("user").option(Tier.self, "own").option(Region.self, nil))
        #expect(log.all == ["GET users/{id}|users/{id}|client|default", "user|users/{id}|own|nil"])
    }

    @Test func builtInsCanBeTurnedOffOrReplaced() async throws {
        let log = Log<String>()
        let rig = try Rig(.text("busy", status: 503)) {
            $0.builtIns.validation = nil
            $0.builtIns.gzip = nil
            $0.builtIns.retry = marker("my retry", log)
        }
        #expect(try await rig.send(Endpoint<String>.get()) == "busy")
        #expect(
            log.all == ["my retry"] && rig.requests.map { $0.headers["Accept-Encoding"] } == [nil])
    }
}
