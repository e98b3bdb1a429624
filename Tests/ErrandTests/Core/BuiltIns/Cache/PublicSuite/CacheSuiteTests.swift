import Errand
import Foundation
import Testing

@Suite(
    .enabled(
        if: FileManager.default.fileExists(atPath: CacheCase.file.path),
        "The cases of cache-tests are not in $ERRAND_MATERIALS/data/cache-tests"))
struct CacheSuiteTests {
    @Test func thePlayerKnowsEveryField() throws {
        let fields = try CacheCase.all().flatMap(\.requests).flatMap { $0.members ?? [] }
        #expect(Set(fields.map(\.key)) == CasePlayer.knownFields)
    }

    @Test func onlyTheListedCasesDiffer() async throws {
        let cases = try CacheCase.all()
        let misses = try await misses(in: cases)
        let listed = Set(CacheDifference.all.flatMap(\.cases))
        for (id, miss) in misses.sorted(by: <) where !listed.contains(id) {
            Issue.record("\(id) fails: \(miss)")
        }
        for id in listed.subtracting(misses.keys).sorted() {
            Issue.record("\(id) is listed as a difference, but does not fail")
        }
        func score(_ kind: CacheCase.Kind) -> String {
            let all = cases.filter { $0.kind == kind }
            return "\(all.count { misses[$0.id] == nil }) of \(all.count)"
        }
        #expect(score(.required) == "124 of 137")
        #expect(score(.optimal) == "54 of 77")
        #expect(score(.check) == "51 of 86")
    }

    /// Why each case that fails does so. As in the suite, one fails if any that it depends on does.
    private func misses(in cases: [CacheCase]) async throws -> [String: String] {
        var misses: [String: String] = [:]
        for test in cases { misses[test.id] = try await CasePlayer(test).play() }
        while let test = cases.first(where: { test in
            misses[test.id] == nil && test.dependsOn.contains { misses[$0] != nil }
        }) {
            misses[test.id] = "it depends on a case that fails"
        }
        return misses
    }
}
