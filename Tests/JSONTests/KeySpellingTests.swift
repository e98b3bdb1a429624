import ErrandHTTP
import ErrandSerializers
import Foundation
import Testing

@Suite struct KeySpellingTests {
    struct Card: Codable, Equatable {
        var addressLine1: Int?
        var last4: Int?
        var image2x: Int?
        var userName: Int?
        var ownerID: Int?
        var pointXY: Int?

        static let full = Card(
            addressLine1: 1, last4: 2, image2x: 3, userName: 4, ownerID: 5, pointXY: 6)
        static let members =
            #""address_line_1":1,"last_4":2,"image_2x":3,"USER_NAME":4,"OWNER_ID":5,"point_x_y":6"#
    }

    let snake = JSONCoder(keys: .snakeCase)

    private func object(_ text: String) throws -> KeyedDecodingContainer<AnyKey> {
        try snake.decode(Captured.self, text).decoder.container(keyedBy: AnyKey.self)
    }

    @Test(arguments: [0, 200]) func otherSpellingsAreRead(otherMembers: Int) throws {
        let padding = (0..<otherMembers).map { #""other_\#($0)":0,"# }.joined()
        #expect(try snake.decode(Card.self, "{\(padding)\(Card.members)}") == .full)
    }

    @Test func kebabCaseReadsThemToo() throws {
        let text = "{\(Card.members)}".replacingOccurrences(of: "_", with: "-")
        #expect(try JSONCoder(keys: .kebabCase).decode(Card.self, text) == .full)
    }

    @Test func writingKeepsDigitsWithTheirWord() throws {
        #expect(
            try snake.text(Card(addressLine1: 1, last4: 2)) == #"{"address_line1":1,"last4":2}"#)
    }

    @Test(arguments: [
        ("addressLine1", "address_line_1"), ("last4", "last_4"), ("image2x", "image_2x"),
        ("sha256Hash", "sha_256_hash"), ("isHTML5", "is_html_5"), ("userIDs", "user_ids"),
        ("_0", "_0"), ("line_1", "line_1"),
    ])
    func numbersCanBeSetApart(name: String, key: String) {
        #expect(KeyStyle.snakeCaseSeparatingNumbers.wireName(for: name) == key)
    }

    @Test func eachSnakeStyleReadsWhatTheOtherWrites() throws {
        let separating = JSONCoder(keys: .snakeCaseSeparatingNumbers)
        #expect(try snake.decode(Card.self, from: separating.encode(Card.full)) == .full)
        #expect(try separating.decode(Card.self, from: snake.encode(Card.full)) == .full)
    }

    @Test(arguments: [0, 200]) func everyKeyThatFoundationReadsIsRead(otherMembers: Int) throws {
        var random = SeededRandom(state: 12)
        let foundation = JSONDecoder()
        foundation.keyDecodingStrategy = .convertFromSnakeCase
        let pieces = [
            "_", "_", "_", "__", "a", "x", "id", "ID", "Url", "name", "USER", "1", "2x", "42", "-",
            " ", ".", "'", "é", "Ä", "ß", "İ", "ǆ", "\u{212A}", "天",
        ]
        let padding = (0..<otherMembers).map { #","\#($0)#":0"# }.joined()
        for _ in 0..<(otherMembers == 0 ? 4000 : 200) {
            let key = (0...random.below(7)).map { _ in random.pick(pieces) }.joined()
            let theirs = try foundation.decode(Captured.self, from: Data(#"{"\#(key)":7}"#.utf8))
            let name = try #require(theirs.decoder.container(keyedBy: AnyKey.self).allKeys.first)
            let value = try object(#"{"\#(key)":7\#(padding)}"#).decodeIfPresent(
                Int.self, forKey: name)
            #expect(value == 7, "\(key) as \(name.stringValue)")
        }
    }

    @Test(arguments: [
        ("user_name", "username"), ("username", "userName"), ("ID", "id"), ("_id", "id"),
        ("id_", "id"), ("use_rname", "userName"), ("line_1", "line11"), ("size_1_10", "size_11_0"),
        ("user-name", "userName"),
    ])
    func aKeyWithOtherWordsIsNotRead(key: String, name: String) throws {
        #expect(try !object(#"{"\#(key)":1}"#).contains(AnyKey(stringValue: name)))
    }

    @Test func theStyledKeyWinsAndThenTheDeclaredOne() throws {
        let styled = try snake.decode(Card.self, #"{"USER_NAME":1,"userName":2,"user_name":3}"#)
        #expect(styled.userName == 3)
        #expect(try snake.decode(Card.self, #"{"USER_NAME":1,"userName":2}"#).userName == 2)
        #expect(try snake.decode(Card.self, #"{"USER_NAME":1,"User_Name":2}"#).userName == 1)
    }

    @Test func everyMethodOfAContainerAgrees() throws {
        enum Key: CodingKey { case line1, userIDs, innerPart, pointXY, absent }
        let text = #"{"line_1":null,"USER_IDS":[1],"INNER_PART":{"last_4":2},"point_x_y":"a"}"#
        let object = try snake.decode(Captured.self, text).decoder.container(keyedBy: Key.self)
        #expect(object.allKeys == [.line1, .userIDs, .innerPart, .pointXY])
        #expect(object.contains(.line1))
        #expect(!object.contains(.absent))
        #expect(try object.decodeNil(forKey: .line1))
        #expect(try object.nestedUnkeyedContainer(forKey: .userIDs).count == 1)
        #expect(try Card(from: object.superDecoder(forKey: .innerPart)).last4 == 2)
        #expect(failure { try object.decode(Int.self, forKey: .pointXY) }?.path == "point_x_y")
    }

    @Test func enumsWithPayloadsAreRead() throws {
        enum Step: Decodable, Equatable {
            case phase2(line1: Int)
            case inProgress
        }
        let steps = try snake.decode([Step].self, #"[{"phase_2":{"line_1":5}},{"IN_PROGRESS":{}}]"#)
        #expect(steps == [.phase2(line1: 5), .inProgress])
    }
}
