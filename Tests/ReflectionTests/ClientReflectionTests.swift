import Errand
import ErrandTesting
import Foundation
import Testing

private struct Flag: Reflectable, Sendable, Equatable {
    var isOn = false
}

@Suite struct ClientReflectionTests {
    /// Answers each request with its own body.
    let stub = StubTransport { HTTPResponse(status: 200, body: $0.body) }
    let client: Client

    init() {
        client = Client(host: "api.example.com", transport: stub) {
            $0.keys = .snakeCase
            $0.logging = .off
        }
    }

    private func echo(_ change: (Endpoint<String>) -> Endpoint<String>) async throws -> String {
        try await client.send(change(Endpoint(.post, "echo")))
    }

    @Test func modelsGoOutAndComeBackInTheClientsStyle() async throws {
        let flags = ["myKey": [Flag(isOn: true), nil]]
        #expect(try await echo { $0.body(flags) } == #"{"myKey":[{"is_on":true},null]}"#)
        #expect(await stub.requests.last?.headers["Content-Type"] == "application/json")
        #expect(
            try await client.send(Endpoint<[String: [Flag?]]>(.post, "echo").body(flags)) == flags)
        #expect(
            try await client.send(
                Endpoint<Flag?>(.post, "echo").body(["data": Flag()]).unwrapping("data")) == Flag())
        #expect(try await echo { $0.body(Person?.none) } == "")
        #expect(try await echo { $0.body([Person]()) } == "[]")
    }

    @Test func aBodyIsTheModelAsItWasWhenTheEndpointWasMade() async throws {
        let link = Link()
        link.next = Link()
        let endpoint = Endpoint<String>(.post, "echo")
        let bodies = [
            endpoint.body(link), endpoint.body([link]), endpoint.body(["a": [Link?.some(link)]]),
        ]
        link.value = 1
        link.next?.value = 1

        let text = #"{"value":0,"next":{"value":0}}"#
        for (body, expected) in zip(bodies, [text, "[\(text)]", #"{"a":[\#(text)]}"#]) {
            #expect(try await client.send(body) == expected)
        }
    }

    @Test func aMergePatchOfTwoModels() async throws {
        let edited = Link()
        edited.next = Link()
        let saved = try edited.deepCopy()
        edited.next = nil
        #expect(try await echo { $0.mergePatch(from: saved, to: edited) } == #"{"next":null}"#)
    }

    @Test func aCycleFailsTheCallBeforeAnythingIsSent() async {
        let link = Link()
        link.next = link
        defer { link.next = nil }
        let error = await #expect(throws: ClientError.self) { try await echo { $0.body(link) } }
        #expect(error?.kind == .encoding && error?.description.contains("Link.next") == true)
        #expect(await stub.requests.isEmpty)
    }

    @Test func priorityDecidesBetweenCodableAndReflection() async throws {
        struct Both: Reflectable, Codable, Sendable { var on = true }
        #expect(try await echo { $0.body(Both()) } == #"{"on":true}"#)
        await client.register(ReflectionSerializer(transformers: [yesOrNo]), priority: 1)
        #expect(try await echo { $0.body(Both()) } == #"{"on":"yes"}"#)
        await client.register(
            ReflectionSerializer(reflector: Reflector(keys: .kebabCase)), priority: 2)
        #expect(try await echo { $0.body(Flag()) } == #"{"is-on":false}"#)
    }
}
