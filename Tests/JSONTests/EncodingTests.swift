import ErrandHTTP
import ErrandSerializers
import Foundation
import Testing

@Suite struct EncodingTests {
    let coder = JSONCoder()

    @Test func keysAreInDeclarationOrderAndNilIsLeftOut() throws {
        struct Model: Encodable {
            var zebra = 1
            var apple = "a/b"
            var none: Int?
            var list: [Int?] = [1, nil]
            var empty: [String] = []
            var map = ["b": true, "a": false]
        }
        #expect(
            try coder.text(Model())
                == #"{"zebra":1,"apple":"a/b","list":[1,null],"empty":[],"map":{"a":false,"b":true}}"#
        )
    }

    @Test func stringsAreEscapedAtEveryPosition() throws {
        #expect(
            try coder.text("\"\\\n\r\t\u{8}\u{C}\u{0}\u{1F}\u{7F}é😀")
                == #""\"\\\n\r\t\b\f\u0000\u001f"# + "\u{7F}é😀\"")
        for length in 0..<20 {
            for position in 0...length {
                let head = String(repeating: "a", count: position)
                let tail = String(repeating: "é", count: length - position)
                #expect(try coder.text(head + "\"" + tail) == "\"\(head)\\\"\(tail)\"")
            }
        }
        let controls = String(repeating: "\u{1}", count: 3000)
        #expect(try coder.text(controls) == "\"\(String(repeating: "\\u0001", count: 3000))\"")
    }

    @Test func codingKeysAreEscaped() throws {
        let value = Encoding {
            var object = $0.container(keyedBy: AnyKey.self)
            try object.encode(1, forKey: "a\"b\n")
            try object.encode(2, forKey: "")
        }
        #expect(try coder.text(value) == #"{"a\"b\n":1,"":2}"#)
    }

    @Test func nestedContainersCanBeFilledInAnyOrder() throws {
        let value = Encoding { encoder in
            var root = encoder.container(keyedBy: AnyKey.self)
            var left = root.nestedUnkeyedContainer(forKey: "left")
            var right = root.nestedContainer(keyedBy: AnyKey.self, forKey: "right")
            let late = root.superEncoder()
            _ = root.superEncoder(forKey: "unused")
            try root.encode(0, forKey: "plain")
            try right.encode(1, forKey: "a")
            var inner = left.nestedUnkeyedContainer()
            try left.encode(2)
            try right.encode([3], forKey: "b")
            try inner.encode(4)
            try "late".encode(to: late)
            var again = root.nestedContainer(keyedBy: AnyKey.self, forKey: "right")
            try again.encodeNil(forKey: "c")
            #expect(left.count == 2)
        }
        let expected =
            #"{"left":[[4],2],"right":{"a":1,"b":[3],"c":null},"super":"late","unused":{},"plain":0}"#
        #expect(try coder.text(value) == expected)
        #expect(try coder.text([value, value]) == "[\(expected),\(expected)]")
        #expect(try JSON(parsing: JSONEncoder().encode(value)) == json(expected))
    }

    @Test(arguments: [1, 40, 300])
    func theLastValueOfARepeatedKeyWins(width: Int) throws {
        let value = Encoding { encoder in
            var first = encoder.container(keyedBy: AnyKey.self)
            for index in 0..<width {
                try first.encode(["k0": 0], forKey: AnyKey(stringValue: "k\(index)"))
            }
            var second = encoder.container(keyedBy: AnyKey.self)
            try second.encode(0.5, forKey: "k0")
        }
        let rest = (1..<width).map { #","k\#($0)":{"k0":0}"# }.joined()
        #expect(try coder.text(value) == #"{"k0":0.5\#(rest)}"#)
    }

    @Test func extraFieldsCanBeMergedIntoAModel() throws {
        let extras: JSON = ["x": 1, "id": 0]
        let before = Encoding {
            try extras.encode(to: $0)
            var object = $0.container(keyedBy: AnyKey.self)
            try object.encode(7, forKey: "id")
        }
        let after = Encoding {
            var object = $0.container(keyedBy: AnyKey.self)
            try object.encode(7, forKey: "name")
            try extras.encode(to: $0)
        }
        #expect(try coder.text(before) == #"{"x":1,"id":7}"#)
        #expect(try coder.text(after) == #"{"name":7,"x":1,"id":0}"#)
    }

    @Test func aCaughtErrorLeavesNoTrace() throws {
        let broken = Encoding {
            var list = $0.unkeyedContainer()
            var nested = list.nestedUnkeyedContainer()
            try nested.encode(1)
            try list.encode([[1, Double.nan]])
        }
        let value = Encoding {
            var object = $0.container(keyedBy: AnyKey.self)
            try? object.encode(broken, forKey: "a")
            var list = object.nestedUnkeyedContainer(forKey: "b")
            try? list.encode(Double.infinity)
            try list.encode(1)
            try? object.encode(broken, forKey: "c")
            try object.encode(2, forKey: "a")
        }
        #expect(try coder.text(value) == #"{"b":[1],"a":2}"#)
    }

    @Test func codingPathAndUserInfoReachNestedValues() throws {
        let key = try #require(CodingUserInfoKey(rawValue: "version"))
        let probe = Encoding {
            try "\(render($0.codingPath)) \($0.userInfo[key] ?? "")".encode(to: $0)
        }
        let value = Encoding {
            var root = $0.container(keyedBy: AnyKey.self)
            var list = root.nestedUnkeyedContainer(forKey: "myList")
            try root.encode(["a\"b": [probe, probe]], forKey: "myMap")
            try list.encode(0)
            try list.encode(probe)
        }
        let text = try JSONCoder(keys: .snakeCase, userInfo: [key: 2]).encode(value)
        #expect(
            try JSON(parsing: text) == [
                "my_list": [0, "my_list[1] 2"],
                "my_map": ["a\"b": ["my_map.a\"b[0] 2", "my_map.a\"b[1] 2"]],
            ])
    }

    @Test func numbersThatJSONLacksThrowWithTheirPath() {
        #expect(
            failure { try coder.encode(["a": [1, Double.nan]]) }
                == Failure("invalidValue", "a[1]", "JSON has no way to write the number nan."))
        #expect(failure { try coder.encode(-Float.infinity) }?.kind == "invalidValue")
        #expect(failure { try coder.encode([Decimal.nan]) }?.path == "[0]")
        #expect(failure { try coder.encode(["a": JSON(Double.infinity)] as JSON) }?.path == "a")
    }

    @Test func misusedEncodersThrowWhereFoundationTraps() {
        let twoKinds = Encoding {
            _ = $0.container(keyedBy: AnyKey.self)
            _ = $0.unkeyedContainer()
        }
        let twoValues = Encoding {
            try 1.encode(to: $0)
            try 2.encode(to: $0)
        }
        let outerFromInner = Encoding { outer in
            var list = outer.unkeyedContainer()
            var copy = list
            try list.encode(Encoding { _ in try copy.encode(1) })
        }
        #expect(failure { try coder.encode(twoKinds) }?.message.contains("two kinds") == true)
        #expect(failure { try coder.encode(twoValues) }?.message.contains("two values") == true)
        #expect(failure { try coder.encode(outerFromInner) }?.message.contains("outside") == true)
    }

    @Test func aContainerThatOutlivesItsValueThrows() throws {
        var escaped: [any UnkeyedEncodingContainer] = []
        let value = Encoding {
            var list = $0.unkeyedContainer()
            escaped = [list, list.nestedUnkeyedContainer()]
        }
        #expect(try coder.text(value) == "[[]]")
        for index in escaped.indices {
            #expect(failure { try escaped[index].encode(1) }?.kind == "invalidValue")
        }
    }

    @Test func sortedAndPrettyOutput() throws {
        struct Model: Encodable {
            var b = [1.5, -0.0]
            var a = ["z": [Int](), "é": []]
            var c = [String: Int]()
        }
        #expect(
            try JSONCoder(formatting: .sortedKeys).text(Model())
                == #"{"a":{"z":[],"é":[]},"b":[1.5,-0],"c":{}}"#)
        #expect(
            try JSONCoder(formatting: .pretty).text(Model()) == """
                {
                  "b": [
                    1.5,
                    -0
                  ],
                  "a": {
                    "z": [],
                    "é": []
                  },
                  "c": {}
                }
                """)
    }
}
