import Errand
import ErrandTesting
import Foundation
import Testing

/// A framing of a user's own: each frame follows one byte that gives its length.
private struct LengthPrefixed: Framing {
    func nextFrame(from buffer: inout Data, isAtEnd: Bool) -> Data? {
        guard let length = buffer.first.map(Int.init), buffer.count > length else { return nil }
        defer { buffer = buffer.dropFirst(length + 1) }
        return buffer.dropFirst().prefix(length)
    }
}

@Suite struct ElementTests {
    func elements(_ text: String, type: String? = nil, at keys: [String]? = nil, limit: Int = 1000)
        async throws -> Outcome<JSON>
    {
        try await atEverySplit(text, type: type, limit: limit) {
            client, seen in
            func read(_ elements: ElementStream<JSON>) async throws {
                for try await element in elements { seen.append(element) }
            }
            guard let keys else { return try await client.elements(.get(), read) }
            try await client.elements(.get(), framing: JSONArrayFraming(at: keys), read)
        }
    }

    let values: [JSON] = [1, "é😀],\"\\", ["a": [1, "}"]], nil, [], -2.5]

    @Test(arguments: ["application/json", "application/octet-stream", nil])
    func anArray(type: String?) async throws {
        let text = "\u{FEFF} [1,\"é😀],\\\"\\\\\" ,\r\n{\"a\":[1,\"}\"]},null ,[],-2.5]\n"
        #expect(try await elements(text, type: type) == Outcome(values: values))
        #expect(try await elements("[ ]", type: type) == Outcome())
    }

    @Test(arguments: [
        "application/x-ndjson", "application/jsonl; charset=utf-8", "application/json-seq",
        "text/plain",
    ])
    func lines(type: String) async throws {
        let text = "\u{FEFF}1\r\n\"é😀],\\\"\\\\\"\n\n \n\u{1E}{\"a\":[1,\"}\"]}\nnull\n[]\n-2.5"
        #expect(try await elements(text, type: type) == Outcome(values: values))
    }

    @Test(arguments: ["[1,\u{FEFF}2]", "[1,2\0]", "[1,\02]", "[1,2\0\0\0]"])
    func anElementHasNoEncodingOfItsOwn(text: String) async throws {
        let outcome = try await elements(text, type: "application/json")
        #expect(outcome.values == [1] && outcome.failure?.hasPrefix("decoding") == true)
    }

    @Test func anArrayUnderKeysAmongMembersOfAnySize() async throws {
        let long = String(repeating: "]", count: 120)
        let text =
            #"{"x":{"items":[0]},"s":"\#(long)","d\u0061ta":{"n":1,"items":[1,2],"items":[3]},"data":7}"#
        #expect(
            try await elements(text, at: ["data", "items"], limit: 10) == Outcome(values: [1, 2]))
    }

    @Test(arguments: [
        ("[1,2", 1, "cut short"), ("[1,", 1, "cut short"), ("", 0, "cut short"),
        ("[1,]", 1, "unexpected"), ("[1 2]", 1, "unexpected"),
        ("[1]x", 1, "unexpected"), ("[1}", 1, "unexpected"), ("[,1]", 0, "unexpected"),
        ("[1,tru]", 1, "in element 1"),
        ("[{]}]", 0, "in element 0"), (#"{"a":[1]}"#, 0, ".jsonArray(at:)"),
        ("\0[\0]", 0, "UTF-16"),
        ("[1,\"\(String(repeating: "x", count: 99))\"]", 1, "tooLarge"),
    ])
    func aBadArrayThrowsAfterItsGoodElements(text: String, count: Int, words: String) async throws {
        let outcome = try await elements(text, type: "application/json", limit: 10)
        #expect(
            outcome.values.count == count && outcome.failure?.contains(words) == true, "\(outcome)")
    }

    @Test(arguments: [
        (#"{"a":{}}"#, "a.b is missing"), (#"{"a":{"b":null}}"#, "a.b starts with"),
        (#"{"a":{"b":[]}"#, "cut short"), ("[]", "not an object"),
    ])
    func aBadEnvelopeThrows(text: String, words: String) async throws {
        #expect(try await elements(text, at: ["a", "b"]).failure?.contains(words) == true)
    }

    @Test func randomDocumentsStreamAsTheyDecode() async throws {
        var random = Seeded(6)
        func value(_ depth: Int) -> JSON {
            switch Int.random(in: 0..<(depth > 2 ? 3 : 5), using: &random) {
            case 0: JSON(Int.random(in: -99...99, using: &random))
            case 1:
                JSON(String((0..<4).map { _ in "\"\\[]{},: é\n".randomElement(using: &random)! }))
            case 2: nil
            case 3: JSON((0..<Int.random(in: 0..<3, using: &random)).map { _ in value(depth + 1) })
            default: ["k": value(depth + 1)]
            }
        }
        for round in 0..<100 {
            let items = (0..<round % 9).map { _ in value(0) }
            let document = JSON(members: [("a", value(0)), ("items", JSON(items)), ("z", value(0))])
            var rest = try JSONCoder(formatting: round % 2 == 0 ? [] : .pretty).encode(document)
            var chunks: [Data] = []
            while !rest.isEmpty {
                chunks.append(rest.prefix(.random(in: 1...9, using: &random)))
                rest = rest.dropFirst(chunks.last!.count)
            }
            let streamed = try await clientStreaming(chunks).elements(
                Endpoint<JSON>.get(), framing: .jsonArray(at: "items")
            ) {
                try await $0.reduce(into: []) { $0.append($1) }
            }
            #expect(streamed == items)
        }
    }

    @Test func aFramingOfYourOwn() async throws {
        for (text, failure) in [
            ("\u{2}ab\u{0}\u{1}c", nil),
            ("\u{2}ab\u{0}\u{1}c\u{5}d", "connection: the stream was cut short in element 3"),
        ] {
            let outcome: Outcome<String> = try await atEverySplit(text) { client, seen in
                try await client.elements(Endpoint<String>.get(), framing: LengthPrefixed()) {
                    for try await text in $0 { seen.append(text) }
                }
            }
            #expect(outcome == Outcome(values: ["ab", "", "c"], failure: failure))
        }
    }

    @MainActor @Test func anyResultTypeIsDecodedOffTheMainActor() async throws {
        let rig = try Rig(
            .json(#"["a\n"]"#), .json(#"[{"name":"Rex"}]"#), .json(#"[{"v":1},{"v":null}]"#))
        var seen: [String] = []
        try await rig.client.elements(Endpoint<String>.get()) {
            for try await text in $0 { seen.append(text) }
        }
        try await rig.client.elements(Endpoint<Pet>.get()) {
            for try await pet in $0 { seen.append(pet.name) }
        }
        try await rig.client.elements(
            Endpoint<Int?>.get().unwrapping("v").map { "\($0 ?? -1) \(isOnMainQueue())" }
        ) {
            for try await text in $0 { seen.append(text) }
        }
        #expect(seen == ["a\n", "Rex", "1 false", "-1 false"] && rig.requests.count == 3)
    }

    @Test func elementsArriveBeforeTheEndAndLeavingEndsTheTransfer() async throws {
        let piece = Data(String(repeating: "\(User.bobJSON),", count: 100))
        let rig = try Rig(ScriptedReply { $0 == 0 ? Data("[") : $0 < 1_000_000 ? piece : nil })
        let count = try await rig.client.elements(Endpoint<User>.get()) {
            try await $0.prefix(2000).reduce(0) { $0 + $1.id }
        }
        #expect(count == 14_000)
        try await rig.server.waitForDisconnection()
        #expect(rig.server.bytesWritten < 100 << 20)
    }

    @Test func anEndlessElementThrows() async throws {
        let rig = try Rig(
            ScriptedReply { $0 < 10_000 ? Data(repeating: 0x5B, count: 10_000) : nil }
        ) { $0.limits.elementBytes = 100_000 }
        #expect(
            try await clientError {
                try await rig.client.elements(Endpoint<JSON>.get()) { for try await _ in $0 {} }
            }.kind == .tooLarge)
        try await rig.server.waitForDisconnection()
    }
}
