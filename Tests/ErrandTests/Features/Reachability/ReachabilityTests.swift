import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct ReachabilityTests {
    /// Offline until a test reports otherwise.
    let watchers = Log<@Sendable (NetworkStatus) -> Void>()
    let stops = Log<Void>()

    var offline: Reachability {
        Reachability { report in
            report(NetworkStatus(isOnline: false))
            watchers.add(report)
            return { stops.add(()) }
        }
    }

    @Test(arguments: [HTTPMethod.get, .post]) func aCallWaitsForTheNetwork(method: HTTPMethod)
        async throws
    {
        let stub = StubTransport.dryRun()
        await stub.on(.get, "x", .failure(.offline), .status(200))
        let client = Client.test(url("https://h"), transport: stub) {
            $0.networkInterceptors.append(ReachabilityInterceptor(offline))
        }
        async let response = client.response(for: Endpoint<Void>(method, "x"))
        try await waitUntil("it waits") { watchers.all.count == 1 }
        #expect(await stub.requests.count == (method == .get ? 1 : 0))
        watchers.all[0](NetworkStatus(isOnline: true))
        #expect(try await response.attempts == 1)
        try await waitUntil("it stops watching") { stops.all.count == 1 }
    }

    @Test func theDeadlineEndsTheWaitAndAnOnlineFailureIsNotHeld() async throws {
        let clock = TestClock()
        let stub = StubTransport { _ in throw ClientError(.dns, "no such name") }
        let client = Client.test(url("https://h"), transport: stub) {
            ($0.clock, $0.retry) = (clock, .never)
        }
        async let failure = clientError {
            try await client.send(
                Endpoint<Void>.get().networkInterceptor(ReachabilityInterceptor(offline)))
        }
        try await waitUntil("it waits") { watchers.all.count == 1 }
        clock.advance(by: .seconds(120))
        #expect(try await failure.timeout == .call)

        let online = Reachability {
            $0(NetworkStatus(isOnline: true))
            return {}
        }
        #expect(
            try await clientError {
                try await client.send(
                    Endpoint<Void>.get().networkInterceptor(ReachabilityInterceptor(online)))
            }.kind == .dns)
    }

    #if os(Linux)
    @Test(.namespaces) func netlinkFollowsRoutesAndLinksInANamespace() async throws {
        #expect(
            try await probe(#"timeout 25 unshare -rn "$0" network"#)
                == [
                    "offline", "offline error", "online", "reached", "offline", "online", "offline",
                ])
    }
    #endif
}
