#if os(Linux)
import Foundation
import Testing

@Suite(.realServers) struct DescriptorTests {
    /// Visits origins from a process that may have 256 descriptors, and holds some itself.
    private func visit(_ origins: Int, holding held: Int) async throws -> [String] {
        try await probe(
            #"ulimit -n 256; "$0" origins "$1" "$2" "$3""#, RealServers.file("nginx.sock").path,
            "\(origins)", "\(held)")
    }

    @Test func idleConnectionsLeaveDescriptorsFree() async throws {
        #expect(try await visit(600, holding: 0) == ["reached", "under half in use"])
    }

    @Test func idleConnectionsMakeRoomForNewOnes() async throws {
        #expect(try await visit(300, holding: 190).dropLast() == ["reached"])
    }

    @Test func runningOutIsNamed() async throws {
        let lines = try await visit(16, holding: 240)
        #expect(lines.dropLast().map { $0.contains("limit of 256 file descriptors") } == [true])
    }
}
#endif
