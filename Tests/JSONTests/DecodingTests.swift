import ErrandHTTP
import ErrandSerializers
import Foundation
import Testing

private struct Owner: Codable, Equatable {
    var login: String
}

private struct Page: Codable {
    struct Item: Codable { var owner: Owner }
    var results: [Item]
}

private class Animal: Codable {
    var name = ""
}

private final class Dog: Animal {
    private enum CodingKeys: CodingKey { case tricks }
    var tricks = 0

    required init(from decoder: any Decoder) throws {
        let object = try decoder.container(keyedBy: CodingKeys.self)
        tricks = try object.decode(Int.self, forKey: .tricks)
        try super.init(from: object.superDecoder())
    }

    override func encode(to encoder: any Encoder) throws {
        var object = encoder.container(keyedBy: CodingKeys.self)
        try super.encode(to: object.superEncoder())
        try object.encode(tricks, forKey: .tricks)
    }
}

@Suite struct DecodingTests {
    let coder = JSONCoder()

    private func object(_ text: String) throws -> KeyedDecodingContainer<AnyKey> {
        try coder.decode(Captured.self, text).decoder.container(keyedBy: AnyKey.self)
    }

    @Test func theTypeThatIsPassedIsTheTypeThatIsMade() throws {
        let type: Animal.Type = Dog.self
        let text = #"{"tricks":2,"super":{"name":"Rex"}}"#
        #expect(try (coder.decode(type, text) as? Dog)?.tricks == 2)
        let single = try coder.decode(Captured.self, text).decoder.singleValueContainer()
        #expect(try single.decode(type) is Dog)
        var array = try coder.decode(Captured.self, "[\(text)]").decoder.unkeyedContainer()
        #expect(try array.decode(type) is Dog)
    }

    @Test func foundationTypesRoundTrip() throws {
        struct Model: Codable, Equatable {
            var decimal: Decimal
            var url: URL
            var data: Data
            var uuid: UUID
            var set: Set<Int>
            var range: Range<Int>
        }
        let text =
            #"{"decimal":12345678901234567890.123,"url":"https://h/a?b=c","data":"AAH/","#
            + #""uuid":"E621E1F8-C36C-495A-93FC-0C247A3E6E5F","set":[4],"range":[1,3]}"#
        let model = try coder.decode(Model.self, text)
        #expect(model == (try JSONDecoder().decode(Model.self, from: Data(text.utf8))))
        #expect(model.data == Data([0, 1, 255]))
        #expect(try coder.text(model) == text)
        #expect(
            failure { try coder.decode(Data.self, #""A""#) }?.message == "The string is not Base64."
        )
        #expect(
            failure { try coder.decode(URL.self, #""""#) }?.message == "The string is not a URL.")
    }

    @Test func dictionariesTakeEveryKindOfKey() throws {
        enum Tier: String, Codable, CodingKeyRepresentable { case proPlan, free }
        struct Model: Codable, Equatable {
            var byNumber: [Int: String]
            var byTier: [Tier: Int]
            var byFlag: [Bool: Int]
        }
        let text =
            #"{"by_number":{"-1":"a","2":"b"},"by_tier":{"free":0,"proPlan":9},"by_flag":[true,1]}"#
        let snake = JSONCoder(keys: .snakeCase)
        let model = try snake.decode(Model.self, text)
        #expect(
            model
                == Model(
                    byNumber: [-1: "a", 2: "b"], byTier: [.free: 0, .proPlan: 9], byFlag: [true: 1])
        )
        #expect(try snake.text(model) == text)
        #expect(
            failure { try coder.decode([Int: Int].self, #"{"x":1}"#) }
                == Failure("typeMismatch", "x", "The key is not a valid Int."))
    }

    @Test func subclassesUseSuperContainers() throws {
        let text = #"{"super":{"name":"Rex"},"tricks":3}"#
        let dog = try coder.decode(Dog.self, text)
        #expect(dog.name == "Rex" && dog.tricks == 3)
        #expect(try coder.text(dog) == text)
        #expect(
            failure { try coder.decode([Dog].self, #"[{"tricks":3}]"#) }
                == Failure("valueNotFound", "[0].super", "Expected an object but found null."))
    }

    @Test func containersCanBeReadInAnyOrderAndMoreThanOnce() throws {
        let root = try object(#"{"a":1,"b":{"c":[10,null,{"d":true},[]]},"e":null}"#)
        #expect(root.allKeys.map(\.stringValue) == ["a", "b", "e"])
        #expect(try root.decodeNil(forKey: "e") && root.contains("e") && !root.contains("z"))
        #expect(try root.decodeIfPresent(UInt8.self, forKey: "e") == nil)
        #expect(try root.decodeIfPresent(UInt8.self, forKey: "a") == 1)
        #expect(try root.decode(Double.self, forKey: "a") == 1)

        var list = try root.nestedContainer(keyedBy: AnyKey.self, forKey: "b")
            .nestedUnkeyedContainer(forKey: "c")
        #expect(list.count == 4 && render(list.codingPath) == "b.c")
        #expect(failure { try list.decode(String.self) }?.path == "b.c[0]")
        #expect(try list.decodeNil() == false)
        #expect(try list.decode(Int.self) == 10)
        #expect(try list.decodeNil() == true)
        #expect(try list.nestedContainer(keyedBy: AnyKey.self).decode(Bool.self, forKey: "d"))
        #expect(try render(list.superDecoder().codingPath) == "b.c[3]")
        #expect(list.isAtEnd)
        #expect(failure { try list.decode(Int.self) }?.kind == "valueNotFound")
        #expect(failure { try list.decodeNil() }?.path == "b.c[4]")
    }

    @Test func userInfoReachesModels() throws {
        let key = try #require(CodingUserInfoKey(rawValue: "version"))
        let captured = try JSONCoder(userInfo: [key: 2]).decode([Captured].self, "[0]")
        #expect(captured[0].decoder.userInfo[key] as? Int == 2)
    }

    @Test(arguments: [0, 3, 60, 200])
    func theFirstOfRepeatedKeysWinsHoweverTheyAreAsked(width: Int) throws {
        let filler = (0..<width).map { #""k\#($0)":\#($0),"# }.joined()
        let text = #"{"a":1,\#(filler)"b":2,"\u0061":3,"a":4}"#
        let root = try object(text)
        for (key, value) in [("a", 1), ("a", 1), ("b", 2), ("a", 1), ("a", 1)] {
            #expect(try root.decode(Int.self, forKey: AnyKey(stringValue: key)) == value)
        }
        #expect(root.allKeys.count == width + 2)
        #expect(try coder.decode([String: Int].self, text)["a"] == 1)
        #expect(try json(text)["a"] == 1)
    }

    @Test func keysThatDifferOnlyInTheMiddleStayApart() throws {
        let names = (0..<3000).map { "same_start_\(10_000 + $0)_same_ending" }
        for count in [100, names.count] {
            let members = names.prefix(count).enumerated()
            let root = try object(
                "{" + members.map { #""\#($1)":\#($0)"# }.joined(separator: ",") + "}")
            let values = try names.prefix(count).reversed().map {
                try root.decode(Int.self, forKey: AnyKey(stringValue: $0))
            }
            #expect(values == (0..<count).reversed())
        }
    }

    @Test func errorsGiveThePathAndWhatWasExpectedAndFound() {
        func page(_ last: String) -> Failure? {
            let good = String(repeating: #"{"owner":{"login":"a"}},"#, count: 3)
            return failure {
                try coder.decode(Page.self, #"{"results":[\#(good){"owner":\#(last)}]}"#)
            }
        }
        let path = "results[3].owner.login"
        #expect(page("{}") == Failure("keyNotFound", path, #"The key "login" is missing."#))
        #expect(
            page(#"{"login":7}"#)
                == Failure("typeMismatch", path, "Expected a string but found a number."))
        #expect(
            page(#"{"login":null}"#)
                == Failure("valueNotFound", path, "Expected a string but found null."))
        #expect(
            page(#""secret""#)
                == Failure(
                    "typeMismatch", "results[3].owner", "Expected an object but found a string."))
    }

    @Test(arguments: [
        ("", "line 1, column 1: expected a value but found the end of the text"),
        ("<html>", "line 1, column 1: expected a value but found '<'"),
        (
            "{\r\n  \"é\\n\": 1,\r\n}",
            "line 3, column 1: expected a key in double quotes but found '}'"
        ),
        ("[\"é😀\" 1]", "line 1, column 7: expected ',' or ']' but found '1'"),
        ("[01]", "line 1, column 2: a number has a leading zero"),
        ("[NaN]", "line 1, column 2: expected a value but found 'N'"),
        ("[\"a", "line 1, column 4: the text ends inside a string"),
        (
            "\"a\nb\"",
            "line 1, column 3: a string holds an unescaped control character or line break"
        ),
        ("\"\\x\"", "line 1, column 2: a string holds an invalid escape"),
        ("{}\n{}", "line 2, column 1: found '{' after the end of the value"),
    ])
    func syntaxErrorsGiveLineAndColumn(text: String, message: String) {
        #expect(
            failure { try json(text) }
                == Failure("dataCorrupted", "", "Invalid JSON at \(message)."))
    }

    @Test func aSliceOfDataDecodes() throws {
        let slice = Data("12[3]45".utf8)[2..<5]
        #expect(try coder.decode([Int].self, from: slice) == [3])
    }

    @Test func oneCoderServesManyTasks() async throws {
        let snake = JSONCoder(keys: .snakeCase)
        try await withThrowingTaskGroup(of: Void.self) { group in
            for task in 0..<32 {
                group.addTask {
                    let owners = (0..<20).map { Owner(login: "\(task)-\($0)") }
                    let decoded = try snake.decode([Owner].self, from: snake.encode(owners))
                    #expect(decoded == owners)
                }
            }
            try await group.waitForAll()
        }
    }
}
