#if os(Linux)
import Errand
import ErrandFaults
import Foundation
import Testing

/// Short forms of `scripts/soak`. One at a time, since each keeps the machine busy.
@Suite(.serialized) struct MixedRunTests {
    /// Checks that each call ended as it should, and returns the kinds of ending.
    private func mix(calls: Int, seed: UInt64, width: Int) async throws -> Set<Ending> {
        let (server, ledger) = (try FaultServer(calls: calls), Ledger(calls: calls))
        try await Caller(server.main.url, spoiled: server.spoiled.url, ledger: ledger)
            .mix(0..<calls, seed: seed, width: width)
        try await server.main.waitForDisconnection()
        try await server.spoiled.waitForDisconnection()
        #expect(ledger.violations(arrivals: server.arrivals) == [])
        #expect(ledger.ended == calls)
        return Set(ledger.tally.keys)
    }

    @Test func faultsAndCancellationsSpareOtherCalls() async throws {
        let endings = try await mix(calls: 2000, seed: 1, width: Caller.width)
        #expect(
            endings.isSuperset(of: [
                .value, .cancelled, .error(.connection), .error(.invalidResponse),
                .error(.tooLarge), .timeout(.idle),
            ]))
    }

    /// With so few tasks, the callers' threads and the transport's take turns to send.
    @Test(arguments: [1, 2]) func faultsAndCancellationsSpareTheNextCall(width: Int) async throws {
        let endings = try await mix(calls: 800, seed: UInt64(width), width: width)
        #expect(endings.isSuperset(of: [.value, .cancelled, .error(.connection)]))
    }

    /// In a process of its own, where it can count descriptors and threads, and with a long queue.
    @Test func aShortSoakPasses() async throws {
        let lines = try await probe(#""${0%/*}/errand-soak" --calls 1000 --seed 2"#)
        #expect(lines.last == "Passed.", "\(lines.joined(separator: "\n"))")
    }
}
#endif
