import ErrandSerializers
import Foundation
import Testing

@Suite struct DynamicJSONTests {
    @Test func lookUpsChainAndNeverTrap() throws {
        let value = try json(
            #"{"items":[{"name":"a","ok":true}],"count":1e2,"half":0.5,"none":null}"#)
        #expect(value["items"][0]["name"].string == "a" && value["items"][0]["ok"].bool == true)
        #expect(
            value["count"].int == 100 && value["half"].double == 0.5 && value["half"].int == nil)
        #expect(value["items"][1]["name"].isNull && value["items"][-1].isNull && value[0].isNull)
        #expect(value["count"].string == nil && value["items"].array?.count == 1)
        #expect(value.contains("none") && !value.contains("missing"))
        #expect(value.members?.map(\.key) == ["items", "count", "half", "none"])
    }

    @Test func keyOrderAndDigitsAreKept() throws {
        let text = #"{"z":18035768958676993,"a":[1.10,-0,1E400,123456789012345678901234567890]}"#
        let value = try json(text)
        #expect(value.description == text)
        #expect(value["z"].int == 18_035_768_958_676_993)
        #expect(value["a"][0].decimal == Decimal(string: "1.1"))
        #expect(value["a"][2].double == nil && value["a"][3].int == nil)
        #expect(JSON(UInt64.max).description == "18446744073709551615")
    }

    @Test func literalsAndChanges() {
        let name = "Bob"
        var value: JSON = ["b": [1, 2.5, nil, true], "a": "hi \(name)"]
        value["c"]["d"] = 1
        value["b"][0] = "one"
        value["b"][4] = [:]
        value["b"][9] = 0
        value["e"] = nil
        value.removeValue(forKey: "a")
        #expect(value.description == #"{"b":["one",2.5,null,true,{}],"c":{"d":1},"e":null}"#)
    }

    @Test func wideObjectsStayConsistentThroughRemovals() {
        var value: JSON = [:]
        for index in 0..<40 { value["k\(index)"] = JSON(index) }
        for index in 0..<39 {
            value.removeValue(forKey: "k\(index)")
            #expect(!value.contains("k\(index)") && value["k39"] == 39)
        }
    }

    @Test func equalityIsByValue() throws {
        let one = try json(#"{"a":[100,0.5],"b":"x"}"#)
        #expect(
            Set([one, try json(#"{"b":"x","a":[1e2,0.50]}"#), ["a": [100.0, 0.5], "b": "x"]]).count
                == 1)
        for other: JSON in [["a": [0.5, 100], "b": "x"], ["a": [100, 0.5], "c": "x"], [], nil] {
            #expect(one != other)
        }
        #expect(try json("18035768958676993") != json("18035768958676992.0"))
        #expect(JSON(1) != true && JSON(1) != "1")
    }

    @Test func itWorksWithFoundationsCoders() throws {
        let value = try json(
            #"{"someKey":[null,true,"s",18035768958676993,18446744073709551615,0.1,1e300,"#
                + #"1.00000000000000000001,{}]}"#)
        #expect(try JSONDecoder().decode(JSON.self, from: JSONEncoder().encode(value)) == value)
    }

    /// The procedure of RFC 7396, section 2.
    private func apply(_ patch: JSON, to target: JSON) -> JSON {
        guard let members = patch.members else { return patch }
        var result = target.members == nil ? [:] : target
        for (key, value) in members {
            if value.isNull {
                result.removeValue(forKey: key)
            } else {
                result[key] = apply(value, to: result[key])
            }
        }
        return result
    }

    @Test func aMergePatchHoldsOnlyWhatChanged() throws {
        let old = try json(
            #"{"id":18035768958676992,"same":{"a":1},"o":{"a":1,"b":2},"l":[1],"gone":1,"n":null}"#)
        let new = try json(
            #"{"id":18035768958676993,"same":{"a":1.0},"o":{"a":1,"b":3},"l":[1,2],"new":{}}"#)
        #expect(
            JSON.mergePatch(from: old, to: new).description
                == #"{"id":18035768958676993,"o":{"b":3},"l":[1,2],"new":{},"gone":null}"#)
        #expect(JSON.mergePatch(from: old, to: old) == [:])
        #expect(JSON.mergePatch(from: old, to: [1]) == [1])
    }

    @Test func applyingAMergePatchGivesTheNewValue() {
        var random = SeededRandom(state: 6)
        func value(depth: Int) -> JSON {
            guard depth > 0, random.below(4) > 0 else {
                return random.pick([1, 2, "a", [1], [nil]])
            }
            var object: JSON = [:]
            for key in ["a", "b", "c"] where random.below(3) > 0 {
                object[key] = value(depth: depth - 1)
            }
            return object
        }
        for _ in 0..<500 {
            let (old, new) = (value(depth: 3), value(depth: 3))
            #expect(apply(JSON.mergePatch(from: old, to: new), to: old) == new)
        }
    }
}
