import ErrandHTTP
import ErrandSerializers
import Foundation
import Testing

@Suite struct CodingPathTests {
    struct Numbered: Codable {
        enum CodingKeys: Int, CodingKey { case byYear = 7 }
        var byYear: [Int: [String: [Double]]]
    }

    private func numbers(_ body: () throws -> Any) -> [Int?] {
        do {
            _ = try body()
        } catch DecodingError.typeMismatch(_, let context) {
            return context.codingPath.map(\.intValue)
        } catch DecodingError.keyNotFound(let key, let context) {
            return (context.codingPath + [key]).map(\.intValue)
        } catch EncodingError.invalidValue(_, let context) {
            return context.codingPath.map(\.intValue)
        } catch {
            Issue.record(error)
        }
        return []
    }

    @Test(arguments: [KeyStyle.asDeclared, .snakeCase])
    func decodingKeepsTheNumbersOfKeys(style: KeyStyle) {
        let text = #"{"\#(style.wireName(for: "byYear"))":{"2024":{"5":[1,true]}}}"#
        let coder = JSONCoder(keys: style)
        #expect(numbers { try coder.decode(Numbered.self, text) } == [7, 2024, 5, 1])
        #expect(numbers { try coder.decode([Numbered].self, "[{}]") } == [0, 7])
    }

    @Test(arguments: [KeyStyle.asDeclared, .snakeCase])
    func encodingKeepsTheNumbersOfKeys(style: KeyStyle) {
        let coder = JSONCoder(keys: style)
        let value = Numbered(byYear: [2024: ["5": [1, .nan]]])
        #expect(numbers { try coder.encode(value) } == [7, 2024, 5, 1])

        let nested = Encoding { encoder in
            var object = encoder.container(keyedBy: Numbered.CodingKeys.self)
            var array = object.nestedUnkeyedContainer(forKey: .byYear)
            try array.encode(Double.nan)
        }
        #expect(numbers { try coder.encode(nested) } == [7, 0])
    }

    @Test func foundationGivesTheSameNumbers() {
        let text = #"{"byYear":{"2024":{"5":[1,true]}}}"#
        #expect(
            numbers { try JSONCoder().decode(Numbered.self, text) }
                == numbers { try JSONDecoder().decode(Numbered.self, from: Data(text.utf8)) })
    }
}
