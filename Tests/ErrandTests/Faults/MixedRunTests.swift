#if os(Linux)
import Errand
import ErrandFaults
import Foundation
import Testing

/// Short forms of `scripts/soak`. One at a time, since each keeps the machine busy.
@Suite(.serialized) struct MixedRunTests {
    @Test func faultsAndCancellationsSpareOtherCalls() async throws {
        let (server, ledger) = (try FaultServer(calls: 2000), Ledger(calls: 2000))
        try await Caller(server.main.url, spoiled: server.spoiled.url, ledger: ledger)
            .mix(0..<2000, seed: 1)
        try await server.main.waitForDisconnection()
        try await server.spoiled.waitForDisconnection()
        #expect(ledger.violations(arrivals: server.arrivals) == [])
        #expect(ledger.ended == 2000)
        #expect(
            Set(ledger.tally.keys).isSuperset(of: [
                .value, .cancelled, .error(.connection), .error(.invalidResponse),
                .error(.tooLarge), .timeout(.idle),
            ]))
    }

    /// With so few tasks, the callers' threads and the transport's take turns to send.
    @Test(arguments: [1, 2]) func faultsAndCancellationsSpareTheNextCall(width: Int) async throws {
        let (server, ledger) = (try FaultServer(calls: 800), Ledger(calls: 800))
        try await Caller(server.main.url, spoiled: server.spoiled.url, ledger: ledger)
            .mix(0..<800, seed: UInt64(width), width: width)
        try await server.main.waitForDisconnection()
        #expect(ledger.violations(arrivals: server.arrivals) == [])
        #expect(ledger.ended == 800)
        #expect(Set(ledger.tally.keys).isSuperset(of: [.value, .cancelled, .error(.connection)]))
    }

    /// In a process of its own, where it can count descriptors and threads, and with a long queue.
    @Test func aShortSoakPasses() async throws {
        let lines = try await probe(#""${0%/*}/errand-soak" --calls 1000 --seed 2"#)
        #expect(lines.last == "Passed.", "\(lines.joined(separator: "\n"))")
    }
}
#endif
