import ErrandHTTP
import ErrandReflection
import ErrandSerializers
import Foundation
import Observation
import Testing

private struct Place: Reflectable, Equatable {
    var title = ""
    var opened: Date?
}

private struct Box<Content>: Reflectable {
    var flag = false
    var content: Content?
}

private final class Mixed: Reflection {
    let constant = 1
    lazy var cached = 2
    weak var parent: Mixed?
    var computed: Int { 3 }
    var stored = 0 { didSet { Issue.record("didSet ran") } }

    override class func configure(_ properties: inout PropertyConfig) {
        properties["cached"] = [.ignored]
    }
}

@propertyWrapper private struct Doubled: Codable {
    var wrappedValue: Int
    init(wrappedValue: Int) { self.wrappedValue = wrappedValue }
    init(from decoder: any Decoder) throws { wrappedValue = try Int(from: decoder) * 2 }
    func encode(to encoder: any Encoder) throws {
        try (wrappedValue / 2).encode(to: encoder)
    }
}

private struct Wrapping: Reflectable {
    @Doubled var size = 0
    var _id = ""
}

@Observable private final class Watched: Reflectable {
    var count = 0
    init() {}
}

@Suite struct MappingTests {
    let reflector = Reflector()

    @Test func optionsApplyInBothDirections() throws {
        let person = try reflector.decode(
            Person.self,
            #"{"member":"yes","scratch":5,"description":"tall","name":"Bob","extra":[]}"#)
        #expect(
            (person.name, person.summary, person.scratch, person.member) == ("Bob", "tall", 0, true)
        )
        #expect(
            try reflector.text(person) == #"{"name":"Bob","description":"tall","member":"yes"}"#)
    }

    @Test func inheritedAndPrivatePropertiesAreMappedAndSubclassesWriteTheirOwn() throws {
        let snake = Reflector(keys: .snakeCase)
        let text = #"{"name":"Ann","description":"d","member":"no","badge_id":7,"reports":[]}"#
        let employee = try snake.decode(Employee.self, text)
        #expect(employee.name == "Ann" && employee.badge == 7)
        #expect(try snake.text([employee as Person]) == "[\(text)]")
        #expect(try reflector.text(employee).contains(#""badgeID":7"#))
    }

    @Test func theDeclaredNameMatchesWhenTheStyledKeyIsMissing() throws {
        struct Model: Reflectable {
            var userID = 0
            var ownKey: Int?
            var takenName: Int?
            var other: Int?

            static func configure(_ properties: inout PropertyConfig) {
                properties["ownKey"] = [.serializedName("k")]
                properties["other"] = [.serializedName("takenName")]
            }
        }
        let snake = Reflector(keys: .snakeCase)
        #expect(try snake.decode(Model.self, #"{"userID":1,"user_id":2}"#).userID == 2)
        let model = try snake.decode(Model.self, #"{"userID":1,"ownKey":2,"takenName":3}"#)
        #expect([model.userID, model.ownKey, model.takenName, model.other] == [1, nil, nil, 3])
    }

    @Test func everyKindOfPropertyRoundTrips() throws {
        enum Plain: Int { case low, high }
        enum Coded: Codable, Equatable { case sized(pixelWidth: Int) }
        struct Model: Reflectable, Equatable {
            var tiny: Int8 = 0
            var ratio = 0.0
            var price = Decimal()
            var site: URL?
            var plain = Plain.low
            var plains: Set<Plain> = []
            var coded = Coded.sized(pixelWidth: 0)
            var place = Place()
            var grid: [[Place?]] = []
            var byName: [String: [Place]] = [:]
            var byNumber: [Int: Place] = [:]
            var anything: JSON = nil
        }
        let text =
            #"{"tiny":-8,"ratio":0.1,"price":9.99,"site":"https://h/","plain":1,"plains":[0],"#
            + #""coded":{"sized":{"pixel_width":3}},"place":{"title":"a","opened":"2022-11-15T02:17:27Z"},"#
            + #""grid":[[null,{"title":"b"}]],"by_name":{"myKey":[{"title":"c"}]},"#
            + #""by_number":{"4":{"title":"d"}},"anything":{"someKey":1}}"#
        let snake = Reflector(keys: .snakeCase)
        let model = try snake.decode(Model.self, text)
        #expect(model.plain == .high && model.grid == [[nil, Place(title: "b")]])
        #expect(model.place.opened == Date(timeIntervalSince1970: 1_668_478_647))
        #expect(try snake.text(model) == text)
        #expect(
            problem { try snake.decode([Plain].self, "[2]") }
                == "0: The value is not a case of Plain.")
    }

    @Test func genericModelsAreMappedForEachArgument() throws {
        #expect(try reflector.decode(Box<Int8>.self, #"{"flag":true,"content":3}"#).content == 3)
        let box = try reflector.decode(Box<Place>.self, #"{"flag":true,"content":{"title":"a"}}"#)
        #expect(box.content == Place(title: "a"))
    }

    @Test func missingKeysAndNullsAreErrorsUnlessConfigured() throws {
        struct Model: Reflectable, Equatable {
            var required = 1
            var nullable = 2
            var omittable = 3
            var optional: Int? = 4

            static func configure(_ properties: inout PropertyConfig) {
                properties["nullable"] = [.nullable]
                properties["omittable"] = [.omittable]
            }
        }
        #expect(try reflector.decode(Model.self, #"{"required":1}"#) == Model())
        let nulls = try reflector.decode(
            Model.self, #"{"required":1,"nullable":null,"optional":null}"#)
        #expect(nulls == Model(optional: nil))
        #expect(try reflector.decode(Model.self, from: reflector.encode(nulls)) == nulls)
        #expect(
            problem { try reflector.decode([Model].self, "[{}]") }
                == #"0: The key "required" is missing for Model.required."#)
        #expect(
            problem { try reflector.decode(Model.self, #"{"required":1,"omittable":null}"#) }
                == "omittable: Expected an integer but found null.")
        #expect(
            problem { try reflector.decode(Model.self, "[]") }
                == ": Expected an object but found an array.")
    }

    @Test func patchValuesKeepTheirThreeStates() throws {
        struct Change: Reflectable {
            var title: PatchValue<String> = .absent
            var note: PatchValue<String> = .absent
            var size: PatchValue<Int> = .absent
        }
        let text = #"{"note":null,"size":2}"#
        #expect(try reflector.text(reflector.decode(Change.self, text)) == text)
    }

    @Test func onlyPlainVariablesAreMappedAndObserversDoNotRun() throws {
        let model = try reflector.decode(Mixed.self, #"{"constant":9,"cached":9,"stored":9}"#)
        model.parent = model
        #expect((model.constant, model.cached, model.stored) == (1, 2, 9))
        #expect(try reflector.text(model) == #"{"stored":9}"#)
    }

    @Test func wrappedAndObservedPropertiesKeepTheirDeclaredNames() throws {
        let model = try reflector.decode(Wrapping.self, #"{"size":2,"_id":"x"}"#)
        #expect(model.size == 4 && model._id == "x")
        #expect(
            try reflector.text(reflector.decode(Watched.self, #"{"count":3}"#)) == #"{"count":3}"#)
    }

    @Test func theHookRunsAfterDecodingAndMayRefuse() throws {
        struct Negative: Error {}
        class Base: Reflection { var size = 0 }
        final class Checked: Base {
            override func didDecode() throws { if size < 0 { throw Negative() } else { size += 1 } }
        }
        struct Tidy: Reflectable {
            var inner = Checked()
            mutating func didDecode() { inner.size *= 10 }
        }
        #expect(try reflector.decode(Tidy.self, #"{"inner":{"size":1}}"#).inner.size == 20)
        #expect(throws: Negative.self) {
            try reflector.decode(Tidy.self, #"{"inner":{"size":-1}}"#)
        }
    }

    @Test func modelsAreReleasedAfterSuccessAndFailure() throws {
        final class Counted: Reflection {
            static let alive = Locked(0)
            var children: [Counted] = []
            var child: Counted?
            required init() { Self.alive.withLock { $0 += 1 } }
            deinit { Self.alive.withLock { $0 -= 1 } }
        }
        let leaf = #"{"children":[]}"#
        _ = try reflector.decode(Counted.self, #"{"children":[\#(leaf)],"child":\#(leaf)}"#)
            .deepCopy()
        #expect(throws: DecodingError.self) {
            try reflector.decode([Counted].self, #"[\#(leaf),{"children":[\#(leaf)],"child":{}}]"#)
        }
        #expect(Counted.alive.withLock { $0 } == 0)
    }

    @Test func dictionariesConvertBothWays() throws {
        struct Model: Reflectable, Equatable {
            var id: UInt64 = 0
            var on = false
            var ratio = 0.0
            var places: [Place] = []
            var note: String? = "default"
        }
        let date = Date(timeIntervalSince1970: 0)
        let model = Model(
            id: .max, on: true, ratio: 0.5, places: [Place(title: "a", opened: date)], note: nil)
        let dictionary = try reflector.dictionary(from: model)
        #expect(dictionary["on"] as? Bool == true && dictionary["note"] is NSNull)
        #expect(
            (dictionary["places"] as? [[String: Any]])?[0]["opened"] as? String
                == "1970-01-01T00:00:00Z")

        let parsed =
            try JSONSerialization.jsonObject(with: reflector.encode(model)) as? [String: Any]
        let written: [String: Any] = [
            "id": UInt64.max, "on": true, "ratio": 0.5, "note": String?.none as Any,
            "places": [["title": "a", "opened": date] as [String: Any]],
        ]
        for source in [dictionary, try #require(parsed), written] {
            #expect(try reflector.decode(Model.self, fromDictionary: source) == model)
        }
        #expect(
            problem {
                try reflector.decode(Box<Int>.self, fromDictionary: ["flag": NSNumber(value: 1)])
            }
                == "flag: Expected a Boolean but found a number.")
        #expect(
            problem { try reflector.decode(Place.self, fromDictionary: ["title": [Link()]]) }
                == "title.0: A value of type Link has no JSON form.")
    }
}
