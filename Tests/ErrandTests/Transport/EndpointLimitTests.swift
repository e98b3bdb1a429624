import Errand
import ErrandTesting
import Foundation
import Testing

/// How an endpoint's own time limit and the idle limit share the wait for a response.
@Suite struct EndpointLimitTests {
    /// A client whose idle limit is short, though nobody has set it.
    private func rig(_ kind: TransportKind, _ reply: ScriptedReply) throws -> Rig {
        try kind.rig(reply) {
            $0.timeouts = Timeouts(defaultIdle: .milliseconds(500))
            // URLSession adds this to the wait for the head.
            if kind == .urlSession { $0.timeouts.connect = .zero }
        }
    }

    @Test(arguments: TransportKind.allCases, [Duration.seconds(600), nil])
    func anEndpointsLimitGovernsTheWaitForTheHead(kind: TransportKind, limit: Duration?)
        async throws
    {
        let rig = try rig(kind, ScriptedReply(status: 202).with(.delay(.seconds(1.5)), at: .head))
        let status = try await rig.client.stream(Endpoint<Void>.get().timeout(limit)) { $0.status }
        #expect(status == 202)
        #expect(rig.requests.count == 1)
    }

    @Test(arguments: TransportKind.allCases)
    func idleStillGovernsOtherEndpoints(kind: TransportKind) async throws {
        let rig = try rig(kind, ScriptedReply().with(.stall, at: .head))
        #expect(try await rig.failure(Endpoint<Void>.get()).timeout == .idle)
    }

    @Test(.timeLimit(.minutes(1)), arguments: TransportKind.allCases)
    func idleStillGovernsTheBody(kind: TransportKind) async throws {
        let rig = try rig(kind, .text("12").with(.stall, at: .body(after: 1)))
        #expect(try await rig.failure(Endpoint<Void>.get().timeout(nil)).timeout == .idle)
    }

    @Test func theWaitForTheHeadFollowsFromWhatWasSet() async throws {
        func wait(_ endpoint: Endpoint<Void>, _ configure: Configure = { _ in }) async throws
            -> Duration?
        {
            let transport = SettingsTransport()
            try await Client.test(url("https://h"), transport: transport, configure).send(endpoint)
            return transport.seen.all[0].timeouts.idleBeforeResponse
        }
        let (plain, long) = (Endpoint<Void>.get(), Endpoint<Void>.get().timeout(.seconds(600)))
        #expect(try await wait(plain) == .seconds(60))
        #expect(try await wait(long) == .seconds(600))
        #expect(try await wait(long.timeout(nil)) == nil)
        #expect(try await wait(long.timeout(.seconds(50))) == .seconds(60))
        #expect(
            try await wait(plain.configured { $0.timeouts.call = .seconds(90) }) == .seconds(90))
        #expect(try await wait(long) { $0.timeouts.idle = .seconds(90) } == .seconds(90))
        #expect(try await wait(long.configured { $0.timeouts.idle = .seconds(5) }) == .seconds(5))
        let asUpload = plain.configured { $0.timeouts.call = $0.timeouts.transfer }
        #expect(try await wait(asUpload) { $0.timeouts.transfer = .seconds(900) } == .seconds(60))
    }

    private struct SettingsTransport: Transport {
        let seen = Log<TransportSettings>()

        func send(_ request: HTTPRequest, settings: TransportSettings) -> HTTPResponse {
            seen.add(settings)
            return HTTPResponse(status: 204)
        }
    }
}
