import ErrandHTTP
import ErrandSerializers
import Foundation
import Testing

private struct Sample: Codable, Equatable {
    enum Shape: Codable, Equatable {
        case point
        case line(length: Double, label: String?)
    }

    var id: Int
    var small: UInt8
    var ratio: Double
    var single: Float?
    var name: String
    var isOn: Bool
    var list: [Int16?]
    var map: [String: Double]
    var shape: Shape
    var children: [Sample]
}

extension SeededRandom {
    fileprivate mutating func string() -> String {
        let pieces = [
            "a", "plain text", "\"", "\\", "/", "\n", "\u{0}", "\u{7F}", "é", "天", "😀", "\u{2028}",
        ]
        return (0..<below(6)).map { _ in pick(pieces) }.joined()
    }

    fileprivate mutating func double() -> Double {
        let any = Double(bitPattern: next())
        return pick([any.isFinite ? any : 0, Double(below(100_000)) / 100, Double(below(9) - 4)])
    }

    fileprivate mutating func sample(depth: Int) -> Sample {
        var map: [String: Double] = [:]
        for _ in 0..<below(3) { map.updateValue(double(), forKey: string()) }
        return Sample(
            id: Int(truncatingIfNeeded: next()) >> below(64), small: UInt8(below(256)),
            ratio: double(),
            single: pick([nil, Float(below(1 << 20)) / 1000]), name: string(), isOn: below(2) == 0,
            list: (0..<below(4)).map { _ in pick([nil, Int16(truncatingIfNeeded: next())]) },
            map: map,
            shape: pick([.point, .line(length: double(), label: pick([nil, string()]))]),
            children: (0..<below(depth + 1)).map { _ in sample(depth: depth - 1) })
    }

    /// Replaces or removes one value, anywhere inside.
    fileprivate mutating func damage(_ value: JSON, with values: [JSON]) -> JSON {
        var value = value
        if let members = value.members, !members.isEmpty, below(8) > 0 {
            let key = pick(members).key
            if below(6) == 0 {
                value.removeValue(forKey: key)
            } else {
                value[key] = damage(value[key], with: values)
            }
        } else if let count = value.array?.count, count > 0, below(8) > 0 {
            let index = below(count)
            value[index] = damage(value[index], with: values)
        } else {
            value = pick(values)
        }
        return value
    }
}

@Suite struct FoundationAgreementTests {
    let coder = JSONCoder()

    @Test func eachReadsWhatTheOtherWrites() throws {
        var random = SeededRandom(state: 7)
        let encoder = JSONEncoder()
        for round in 0..<400 {
            let sample = random.sample(depth: 2)
            encoder.outputFormatting = round % 2 == 0 ? [] : [.prettyPrinted]
            let ours = try JSONCoder(formatting: .init(rawValue: round % 4)).encode(sample)
            let theirs = try encoder.encode(sample)
            #expect(try JSONDecoder().decode(Sample.self, from: ours) == sample)
            #expect(try coder.decode(Sample.self, from: theirs) == sample)
            #expect(try JSON(parsing: ours) == JSON(parsing: theirs))
        }
    }

    @Test func bothAcceptAndRefuseTheSameValues() throws {
        var random = SeededRandom(state: 8)
        let values = try #require(
            json(
                #"[null,true,"1","",[],[1],{},{"point":{}},0,-1,256,40000,1.0,1.5,1e2,1e19,1e39,1e400]"#
            ).array)
        var refused = 0
        for _ in 0..<2000 {
            let sound = try JSON(parsing: coder.encode(random.sample(depth: 1)))
            let text = try coder.encode(random.damage(sound, with: values))
            let theirs = try? JSONDecoder().decode(Sample.self, from: text)
            #expect(
                (try? coder.decode(Sample.self, from: text)) == theirs,
                "\(String(decoding: text, as: UTF8.self))")
            if theirs == nil { refused += 1 }
        }
        #expect((200..<1800).contains(refused))
    }

    @Test func bothAcceptAndRefuseTheSameTexts() throws {
        var random = SeededRandom(state: 9)
        let bytes = Array(#"{}[]:,"\ .-+e019tnu"#.utf8) + [0x0A, 0x80, 0xE5, 0xFF]
        var refused = 0
        for _ in 0..<2000 {
            var text = try coder.encode(random.sample(depth: 0))
            let position = random.below(text.count)
            switch random.below(3) {
            case 0: text.remove(at: position)
            case 1: text.insert(random.pick(bytes), at: position)
            default: text[position] = random.pick(bytes)
            }
            let shown = String(decoding: text, as: UTF8.self)
            // Foundation takes trailing commas, and checks only the values that a model reads.
            guard !shown.contains(",]"), !shown.contains(",}") else { continue }
            let isValid = (try? JSONDecoder().decode(JSON.self, from: text)) != nil
            let theirs = isValid ? try? JSONDecoder().decode(Sample.self, from: text) : nil
            #expect((try? coder.decode(Sample.self, from: text)) == theirs, "\(shown)")
            if theirs == nil { refused += 1 }
        }
        #expect((200..<1900).contains(refused))
    }

    /// The differences that the manual lists.
    @Test(arguments: ["[1,]", #"{"a":1,}"#, #"{"skipped":01}"#, #"{"skipped":"\q"}"#])
    func weRefuseSyntaxThatFoundationLetsPass(text: String) {
        #expect(failure { try JSONDecoder().decode(Captured.self, from: Data(text.utf8)) } == nil)
        #expect(failure { try coder.decode(Captured.self, text) }?.kind == "dataCorrupted")
    }

    @Test func weWriteAnObjectForATopLevelValueThatEncodesNothing() throws {
        #expect(failure { try JSONEncoder().encode(Encoding { _ in }) }?.kind == "invalidValue")
        #expect(try coder.text(Encoding { _ in }) == "{}")
    }

    @Test func weRefuseAFractionThatFoundationRoundsAway() throws {
        let text = "1.0000000000000000000001"
        #expect(try JSONDecoder().decode(Int.self, from: Data(text.utf8)) == 1)
        #expect(failure { try coder.decode(Int.self, text) }?.kind == "dataCorrupted")
    }
}
