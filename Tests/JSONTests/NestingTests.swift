import ErrandSerializers
import Foundation
import Testing

private final class Link: Codable {
    var next: Link?

}

/// Takes far more stack for a level than 512 levels could have.
private struct Greedy: Codable {
    var children: [Greedy] = []

    private static func usingStack<Value>(_ pages: Int, _ body: () throws -> Value) rethrows
        -> Value
    {
        try withUnsafeTemporaryAllocation(byteCount: 1000, alignment: 1) { page in
            page.initializeMemory(as: UInt8.self, repeating: 1)
            return try pages == 0 ? body() : usingStack(pages - 1, body)
        }
    }

    init() {}

    init(from decoder: any Decoder) throws {
        children = try Self.usingStack(4) { try [Greedy](from: decoder) }
    }

    func encode(to encoder: any Encoder) throws {
        try Self.usingStack(4) { try children.encode(to: encoder) }
    }
}

private func arrays(_ depth: Int) -> String {
    String(repeating: "[", count: depth) + String(repeating: "]", count: depth)
}

private func links(_ depth: Int, last: String = "{}") -> String {
    String(repeating: #"{"next":"#, count: depth - 1) + last
        + String(repeating: "}", count: depth - 1)
}

@Suite struct NestingTests {
    let coder = JSONCoder()

    @Test func theLimitHoldsOnBothSidesAndInBothDirections() throws {
        let deepest = try json(arrays(512))
        #expect(try coder.text(deepest) == arrays(512))
        #expect(
            failure { try json(arrays(513)) }?.message.contains("nested more than 512 deep") == true
        )
        #expect(failure { try coder.encode([deepest]) }?.message.contains("more than 512") == true)

        let shallow = JSONCoder(maxDepth: 3)
        #expect(try shallow.text(shallow.decode(Link.self, links(3))) == links(3))
        #expect(failure { try shallow.decode(Link.self, links(4)) }?.kind == "dataCorrupted")
        #expect(
            failure { try shallow.encode(coder.decode(Link.self, links(4))) }?.kind
                == "invalidValue")
        #expect(failure { try shallow.encode([[[[Int]()]]]) }?.kind == "invalidValue")
    }

    @Test func dynamicJSONReachesTheLimitOnASmallStack() async {
        let problem = await onSmallStack {
            failure {
                let text = links(512, last: #"{"a":1}"#)
                let value = try json(text)
                let other = try json(links(512, last: #"{"a":2}"#))
                let pretty = try JSONCoder(formatting: [.pretty, .sortedKeys]).encode(value)
                guard value.description == text,
                    try Set([value, JSON(parsing: pretty)]).count == 1,
                    JSON.mergePatch(from: value, to: other) == other
                else { throw CancellationError() }
            }
        }
        #expect(problem == nil)
    }

    @Test func aModelReachesTheLimitWhereTheStackHasRoom() async {
        let result = await onStack(kibibytes: 4096) {
            try? JSONCoder().text(JSONCoder().decode(Link.self, links(512)))
        }
        #expect(result == links(512))
    }

    @Test func aModelThatWouldOverflowTheStackThrows() async {
        let messages = await onSmallStack {
            var deep = Greedy()
            for _ in 1..<512 { deep.children = [deep] }
            return [
                failure { try JSONCoder().decode(Greedy.self, arrays(512)) }?.message,
                failure { try JSONCoder().encode(deep) }?.message,
            ]
        }
        #expect(messages.allSatisfy { $0?.contains("too deeply for this thread's stack") == true })
    }

    @Test func cyclesAndEndlessNestingThrowOnASmallStack() async {
        let kinds = await onSmallStack {
            let link = Link()
            link.next = link
            defer { link.next = nil }
            func wrapper() -> Encoding {
                Encoding {
                    var single = $0.singleValueContainer()
                    try single.encode(wrapper())
                }
            }
            let tower = Encoding {
                var list = $0.unkeyedContainer()
                for _ in 0..<20_000 { list = list.nestedUnkeyedContainer() }
            }
            let values: [any Encodable] = [link, wrapper(), tower]
            return values.map { value in failure { try JSONCoder().encode(value) }?.kind }
        }
        #expect(kinds == ["invalidValue", "invalidValue", "invalidValue"])
    }
}
