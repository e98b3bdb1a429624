import Foundation

/// One parser, with the properties that must hold for any input.
struct Target: Sendable {
    /// Overlong forms, a surrogate, a scalar past the last, and a cut sequence. They take the same
    /// branches as valid text, so coverage does not lead the fuzzer to them.
    private static let notUTF8: [[UInt8]] = [
        [0xC0, 0xAF], [0xE0, 0x9F, 0xBF], [0xF0, 0x8F, 0xBF, 0xBF], [0xED, 0xA0, 0x80],
        [0xF4, 0x90, 0x80, 0x80], [0xE2, 0x82],
    ]

    let name: String
    let seeds: [Data]
    /// Pieces of the format that the fuzzer would be slow to guess.
    let words: [String]
    /// An error that escapes is a finding.
    let check: @Sendable (Input) throws -> Void

    init(
        _ name: String, seeds: [String], binarySeeds: [Data] = [], words: [String] = [],
        check: @escaping @Sendable (Input) throws -> Void
    ) {
        self.name = name
        self.seeds = seeds.map { Data($0.utf8) } + binarySeeds
        // Swift compares and splits text by characters, which is a trap for a parser of bytes.
        self.words = words + ["\u{301}", "\u{212A}", "\u{FEFF}", "\r\n", "9223372036854775807"]
        self.check = check
    }

    /// Writes the seeds into `corpus`, and the words as `dictionary`, under `folder`.
    func prepare(_ folder: URL) throws {
        let corpus = folder.appending(path: "corpus")
        try FileManager.default.createDirectory(at: corpus, withIntermediateDirectories: true)
        for (number, seed) in seeds.enumerated() {
            try seed.write(to: corpus.appending(path: "seed-\(number)"))
        }
        let lines = (words.map { Array($0.utf8) } + Self.notUTF8).map { word in
            "\"" + word.map { String(format: "\\x%02x", $0) }.joined() + "\"\n"
        }
        try Data(lines.joined().utf8).write(to: folder.appending(path: "dictionary"))
    }
}
