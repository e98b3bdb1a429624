import ErrandHTTP
import ErrandReflection
import Foundation
import Testing

@Suite struct TransformerTests {
    @Test func aTransformerByTypeReachesThroughOptionalsAndCollections() throws {
        struct Inner: Reflectable { var on = false }
        struct Model: Reflectable {
            var maybe: Bool?
            var nested: [String: [Bool?]] = [:]
            var set: Set<Bool> = []
            var inner = Inner()
            var own = [false]

            static func configure(_ properties: inout PropertyConfig) {
                properties["own"] = [
                    .transformed(
                        Transformer<Int, Bool>(decode: { $0 == 1 }, encode: { $0 ? 1 : 0 }))
                ]
            }
        }
        let text =
            #"{"maybe":"yes","nested":{"a":["no",null]},"set":["yes"],"inner":{"on":"yes"},"own":[1]}"#
        let reflector = Reflector(transformers: [yesOrNo])
        let model = try reflector.decode(Model.self, text)
        #expect(model.maybe == true && model.nested == ["a": [false, nil]] && model.own == [true])
        #expect(try reflector.text(model) == text)
        #expect(try Reflector().text(model.inner) == #"{"on":true}"#)
    }

    @Test func readyTransformersForDatesAndURLs() throws {
        struct Model: Reflectable {
            var created = Date()
            var seen: Date?
            var links: [URL] = []

            static func configure(_ properties: inout PropertyConfig) {
                properties["seen"] = [.transformed(.date(.epochSeconds))]
            }
        }
        let reflector = Reflector(transformers: [
            .date(.formatted("dd.MM.yyyy")), .url(relativeTo: URL(string: "https://h/api/")),
        ])
        let text = #"{"created":"02.01.1970","seen":5,"links":["a.png","https://other/"]}"#
        let model = try reflector.decode(Model.self, text)
        #expect(
            model.created.timeIntervalSince1970 == 86_400 && model.seen?.timeIntervalSince1970 == 5)
        #expect(model.links.map(\.absoluteString) == ["https://h/api/a.png", "https://other/"])
        #expect(try reflector.text(model) == text)
        #expect(
            problem { try reflector.decode([Date].self, #"["soon"]"#) }
                == #"0: Invalid date: it does not match the pattern "dd.MM.yyyy"."#)
    }

    @Test func aTransformersErrorsGetThePath() {
        struct Opaque {}
        struct Refusal: Error {}
        let refusing = Transformer<Int, Opaque>(
            decode: { _ in throw Refusal() }, encode: { _ in throw Refusal() })
        let reflector = Reflector(transformers: [refusing])
        let expected = "a.0: The transformer refused the value."
        #expect(
            problem { try reflector.decode([String: [Opaque]].self, #"{"a":[1]}"#) } == expected)
        #expect(problem { try reflector.encode(["a": [Opaque()]]) } == expected)
    }
}
