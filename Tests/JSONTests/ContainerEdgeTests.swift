import ErrandHTTP
import ErrandSerializers
import Foundation
import Testing

@Suite struct ContainerEdgeTests {
    @Test func aNestedContainerContinuesAValueAsInFoundation() throws {
        struct Extended: Encodable {
            enum CodingKeys: CodingKey { case meta, list, more }
            func encode(to encoder: any Encoder) throws {
                var container = encoder.container(keyedBy: CodingKeys.self)
                try container.encode(["a": 1], forKey: .meta)
                try container.encode([1], forKey: .list)
                var meta = container.nestedContainer(keyedBy: CodingKeys.self, forKey: .meta)
                try meta.encode(2, forKey: .more)
            }
        }
        let text = try JSONCoder().encode(Extended())
        #expect(String(decoding: text, as: UTF8.self) == #"{"meta":{"a":1,"more":2},"list":[1]}"#)
        #expect(try JSON(parsing: text) == JSON(parsing: JSONEncoder().encode(Extended())))
    }

    @Test func aCapitalizedCaseWithAPayloadRoundTrips() throws {
        // swift-format-ignore: AlwaysUseLowerCamelCase
        enum Outcome: Codable, Equatable { case NotFound(Int) }
        let coder = JSONCoder(keys: .snakeCase)
        #expect(
            try coder.decode(Outcome.self, from: coder.encode(Outcome.NotFound(1))) == .NotFound(1))
    }

    struct Wide: Decodable {
        let lanes:
            (
                SIMD64<Int>, SIMD64<Int>, SIMD64<Int>, SIMD64<Int>, SIMD64<Int>, SIMD64<Int>,
                SIMD64<Int>, SIMD64<Int>
            )

        init(from decoder: any Decoder) throws {
            let lane = SIMD64<Int>(repeating: try Int(from: decoder))
            lanes = (lane, lane, lane, lane, lane, lane, lane, lane)
        }
    }

    @Test func aLongListOfWideModelsTakesRoomOnlyAsTheyDecode() throws {
        // Room for all of these at once would be 41 GB.
        let claim = Data(("[null" + String(repeating: ",0", count: 10_000_000) + "]").utf8)
        #expect(throws: DecodingError.self) { try JSONCoder().decode([Wide].self, from: claim) }
        let list = try JSONCoder().decode([Wide].self, from: JSONCoder().encode(Array(0..<4200)))
        #expect(list.map { $0.lanes.7[63] } == Array(0..<4200))
    }

    @Test func aLossyListKeepsEveryIndexAndTheFirstErrors() throws {
        let list = try JSONCoder().decode(
            LossyList<String>.self, from: JSONCoder().encode(Array(0..<150)))
        #expect(list.failures.map(\.index) == Array(0..<150))
        #expect(list.failures.count { $0.error is DecodingError } == 100)
    }
}
