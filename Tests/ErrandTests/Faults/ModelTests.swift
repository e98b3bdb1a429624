#if os(Linux)
import Testing

@Suite struct ModelTests {
    /// `scripts/soak` makes the long run.
    @Test func theFeaturesKeepTheirPromisesTogether() async throws {
        let lines = try await probe(#""$(dirname "$0")/errand-model" 1 40"#)
        #expect(lines.last == "Passed.", "\(lines.joined(separator: "\n"))")
    }
}
#endif
