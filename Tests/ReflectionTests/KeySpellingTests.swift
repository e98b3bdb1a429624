import ErrandHTTP
import ErrandReflection
import Testing

@Suite struct ReflectedKeySpellingTests {
    final class Card: Reflection {
        var addressLine1: String?
        var last4: Int = 0
        var image2x: String?
        var userName: String?
    }

    final class Renamed: Reflection {
        var line1: Int?
        var other: Int?
        var last4: Int?

        override class func configure(_ properties: inout PropertyConfig) {
            properties["other"] = [.serializedName("line_1")]
            properties["last4"] = [.serializedName("digits")]
        }
    }

    let reflector = Reflector(keys: .snakeCase)

    @Test func otherSpellingsAreRead() throws {
        let card = try reflector.decode(
            Card.self, #"{"address_line_1":"a","last_4":4,"image_2x":"i","USER_NAME":"u"}"#)
        #expect(
            try reflector.text(card)
                == #"{"address_line1":"a","last4":4,"image2x":"i","user_name":"u"}"#)
    }

    @Test func aSerializedNameIsExactAndBelongsToItsProperty() throws {
        let model = try reflector.decode(Renamed.self, #"{"line_1":1,"last_4":4}"#)
        #expect([model.line1, model.other, model.last4] == [nil, 1, nil])
    }

    @Test func theTypeThatIsPassedIsTheTypeThatIsMade() throws {
        let type: Person.Type = Employee.self
        let text = #"{"name":"A","description":"","member":"no","badge_id":3,"reports":[]}"#
        #expect(try (reflector.decode(type, text) as? Employee)?.badge == 3)
    }
}
