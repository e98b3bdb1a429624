import Errand
import Foundation
import Models

extension Suite {
    /// Each input at two sizes. The larger should take ten times the time and the memory; a
    /// quadratic step would take a hundred.
    static let scaling: Suite = Suite(name: "scaling") { (harness: Harness) in
        let coder = JSONCoder()
        func grow<Input, Output>(
            _ name: String, from size: Int = 10_000, _ make: (Int) throws -> Input,
            _ work: @escaping (Input) throws -> Output
        ) async throws {
            let (small, large) = try (make(size), make(size * 10))
            try await harness.requireLinear(
                name, large: Route("\(size * 10)") { try work(large) },
                small: Route("\(size)") { try work(small) })
        }
        func accounts(_ count: Int) -> [Account] { (0..<count).map(Account.init(number:)) }
        func list(_ count: Int) throws -> Data { try coder.encode(accounts(count)) }
        // The keys differ only in the middle, which the parser's quick hash does not look at.
        func keys(_ count: Int) -> [String] {
            (0..<count).map { "customer_\(1_000_000 + $0)_balance" }
        }
        func wide(_ count: Int) throws -> Data {
            try coder.encode(JSON(members: keys(count).map { ($0, 1) }))
        }
        func repeated(_ piece: String, between ends: (String, String)) -> (Int) -> Data {
            { Data((ends.0 + String(repeating: piece, count: $0) + ends.1).utf8) }
        }

        try await grow("list decode", from: 2000, list) {
            try coder.decode([Account].self, from: $0)
        }
        try await grow("list encode", from: 2000, accounts) { try coder.encode($0) }
        try await grow("list by reflection", from: 2000, list) {
            try Reflector().encode(Reflector().decode([Account].self, from: $0))
        }
        try await grow("keys to a dictionary", wide) {
            try coder.decode([String: Int].self, from: $0)
        }
        try await grow("keys to dynamic JSON", wide) { try JSON(parsing: $0) }
        try await grow("keys read one by one", wide) { try coder.decode(KeyByKey.self, from: $0) }
        try await grow("keys written one by one", keys) { try coder.encode(KeyByKey(names: $0)) }
        try await grow("keys in a merge patch", { try JSON(parsing: wide($0)) }) {
            JSON.mergePatch(from: $0, to: $0)
        }
        try await grow("errors in a lossy list", repeated("true,", between: ("[", "1]"))) {
            try coder.decode(LossyList<Int>.self, from: $0)
        }
        try await grow("errors under a long key", from: 2000) { (count: Int) in
            repeated("true,", between: ("{\"\(String(repeating: "k", count: count))\":[", "1]}"))(
                count)
        } _: {
            try coder.decode([String: LossyList<Int>].self, from: $0)
        }
        try await grow("escapes in a string", repeated(#"a\n\u00e9"#, between: ("\"", "\""))) {
            try coder.encode(coder.decode(String.self, from: $0))
        }
        try await grow("digits in a number", repeated("1", between: ("0.", ""))) {
            try coder.decode(Double.self, from: $0)
        }
        try await growMessages(harness)
    }
}

extension Harness {
    /// `large` has ten times the input of `small`.
    func requireLinear(_ name: String, large: Route, small: Route) async throws {
        let results = try await compare(name, [large, small])
        guard results.count == 2 else { return }
        // Caches and buffers that double both add to the factor of ten.
        try require(results[1].ratio < 30, "\(name): time grows linearly")
        if let more = results[0].peakHeapBytes, let less = results[1].peakHeapBytes {
            try require(more < less * 30, "\(name): memory grows linearly")
        }
    }
}

/// A model with dynamic keys, which it reads backwards and writes as nested containers.
private struct KeyByKey: Codable {
    private struct Key: CodingKey {
        let stringValue: String
        var intValue: Int? { nil }

        init(stringValue: String) { self.stringValue = stringValue }
        init?(intValue: Int) { nil }
    }

    let names: [String]

    init(names: [String]) {
        self.names = names
    }

    init(from decoder: any Decoder) throws {
        let object = try decoder.container(keyedBy: Key.self)
        names = try object.allKeys.reversed().filter {
            try object.decode(Int.self, forKey: $0) == 1
        }
        .map(\.stringValue)
    }

    func encode(to encoder: any Encoder) {
        var object = encoder.container(keyedBy: Key.self)
        for name in names { _ = object.nestedUnkeyedContainer(forKey: Key(stringValue: name)) }
    }
}
