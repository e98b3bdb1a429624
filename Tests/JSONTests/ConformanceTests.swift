import ErrandSerializers
import Foundation
import Testing

/// Nicolas Seriot's JSONTestSuite (MIT), which is not part of the package.
private let folder = URL(
    filePath: ProcessInfo.processInfo.environment["ERRAND_MATERIALS"] ?? "/dev/null"
)
.appending(path: "data/json-conformance")

private struct Skipping: Decodable {
    var kept: Int
}

@Suite(
    .enabled(
        if: FileManager.default.fileExists(atPath: folder.path),
        "JSONTestSuite's files are not in $ERRAND_MATERIALS/data/json-conformance"))
struct ConformanceTests {
    private func cases(_ prefix: String) throws -> [(name: String, text: Data)] {
        let names = try FileManager.default.contentsOfDirectory(atPath: folder.path)
            .filter { $0.hasPrefix(prefix) }
        try #require(!names.isEmpty)
        return try names.map { ($0, try Data(contentsOf: folder.appending(path: $0))) }
    }

    private func underSkippedKey(_ text: Data) -> Data {
        Data(#"{"kept":1,"skipped":"#.utf8) + text + Data("}".utf8)
    }

    @Test func validTextsParseAndSurviveARoundTrip() throws {
        for (name, text) in try cases("y_") {
            let value = try JSON(parsing: text)
            #expect(try JSON(parsing: JSONCoder().encode(value)) == value, "\(name)")
            let model = try JSONCoder().decode(Skipping.self, from: underSkippedKey(text))
            #expect(model.kept == 1, "\(name)")
        }
    }

    @Test func validTextsHaveTheValuesThatFoundationReads() throws {
        for (name, text) in try cases("y_") {
            #expect(
                try JSON(parsing: text) == JSONDecoder().decode(JSON.self, from: text), "\(name)")
        }
    }

    @Test func invalidTextsAreRefusedEvenWhereTheModelSkipsThem() throws {
        for (name, text) in try cases("n_") {
            #expect(failure { try JSON(parsing: text) }?.kind == "dataCorrupted", "\(name)")
            let skipped = failure {
                try JSONCoder().decode(Skipping.self, from: underSkippedKey(text))
            }
            #expect(skipped?.kind == "dataCorrupted", "\(name)")
        }
    }
}
