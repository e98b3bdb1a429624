import Errand
import Foundation
import Models

extension Suite {
    /// Decoding and encoding by each route, beside Foundation's coders.
    static let json: Suite = Suite(name: "json") { (harness: Harness) in
        let accounts = (0..<1000).map(Account.init(number:))
        let api = JSONCase(codable: (6.5, 9), reflection: (12, 15))
        try await api.run("api object", Account.self, api.coder.encode(accounts[0]), harness)
        try await api.run("api list", [Account].self, api.coder.encode(accounts), harness)
        let snake = JSONCase(isSnakeCase: true, codable: (12, 16), reflection: nil)
        try await snake.run("snake list", [Account].self, snake.coder.encode(accounts), harness)

        guard let corpus = harness.options.corpus else {
            return print("Skipped twitter, citm and canada: no --corpus was given.")
        }
        func file(_ name: String) throws -> Data {
            try Data(contentsOf: corpus.appending(path: name))
        }
        try await JSONCase(codable: (4.5, 8), reflection: (9, 20))
            .run("twitter", Twitter.self, file("twitter.json"), harness)
        try await JSONCase(codable: (5.5, 7), reflection: (14, 40))
            .run("citm", Catalog.self, file("citm_catalog.json"), harness)
        try await JSONCase(codable: (10, 18), reflection: (9, 14))
            .run("canada", Canada.self, file("canada.json"), harness)
    }
}

private struct JSONCase {
    typealias Targets = (decode: Double, encode: Double)

    let decoder: JSONDecoder = JSONDecoder()
    let encoder: JSONEncoder = JSONEncoder()
    let coder: JSONCoder
    let reflector: Reflector
    let codable: Targets
    let reflection: Targets?

    init(isSnakeCase: Bool = false, codable: Targets, reflection: Targets?) {
        decoder.dateDecodingStrategy = .iso8601
        encoder.dateEncodingStrategy = .iso8601
        encoder.outputFormatting = .withoutEscapingSlashes
        if isSnakeCase {
            decoder.keyDecodingStrategy = .convertFromSnakeCase
            encoder.keyEncodingStrategy = .convertToSnakeCase
        }
        coder = JSONCoder(keys: isSnakeCase ? .snakeCase : .asDeclared)
        reflector = Reflector(keys: coder.keys)
        self.codable = codable
        self.reflection = reflection
    }

    func run<Model: Codable>(
        _ name: String, _ type: Model.Type, _ text: Data, _ harness: Harness
    ) async throws {
        guard harness.wants("\(name) decode") || harness.wants("\(name) encode") else { return }
        let model = try decoder.decode(type, from: text)
        let dynamic = try JSON(parsing: text)
        try check(name, model, text, dynamic)

        try await harness.compare(
            "\(name) decode", bytes: text.count,
            [
                Route("Foundation") { try decoder.decode(type, from: text) },
                Route("Codable", target: codable.decode) { try coder.decode(type, from: text) },
                Route("reflection", target: reflection?.decode) {
                    try reflector.decode(type, from: text)
                },
                Route("dynamic") { try JSON(parsing: text) },
            ])
        try await harness.compare(
            "\(name) encode", bytes: coder.encode(model).count,
            [
                Route("Foundation") { try encoder.encode(model) },
                Route("Codable", target: codable.encode) { try coder.encode(model) },
                Route("reflection", target: reflection?.encode) { try reflector.encode(model) },
                Route("dynamic") { try coder.encode(dynamic) },
            ])
    }

    /// Every route's result must be the model that Foundation reads, as Foundation writes it.
    private func check<Model: Codable>(
        _ name: String, _ model: Model, _ text: Data, _ dynamic: JSON
    ) throws {
        let judge = JSONEncoder()
        judge.outputFormatting = .sortedKeys
        let expected = try judge.encode(model)
        let results: [(route: String, model: Model)] = try [
            ("Codable decode", coder.decode(Model.self, from: text)),
            ("reflection decode", reflector.decode(Model.self, from: text)),
            ("Codable encode", decoder.decode(Model.self, from: coder.encode(model))),
            ("reflection encode", decoder.decode(Model.self, from: reflector.encode(model))),
            ("dynamic", decoder.decode(Model.self, from: coder.encode(dynamic))),
        ]
        for result in results {
            try require(
                judge.encode(result.model) == expected, "\(name): \(result.route) equals Foundation"
            )
        }
        try require(
            valueCount(JSON(parsing: expected)) == valueCount(dynamic),
            "\(name): the model has every field")
    }

    private func valueCount(_ value: JSON) -> Int {
        let children = value.array ?? value.members?.map(\.value) ?? []
        return children.reduce(value.isNull ? 0 : 1) { $0 + valueCount($1) }
    }
}
