import ErrandHTTP
import ErrandReflection
import Foundation
import Testing

@Suite struct CopyTests {
    @Test func aCodableModelKeepsItsConstants() throws {
        final class Account: Reflectable, Codable {
            let id: Int
            var name = ""
            init() { id = 0 }
            init(id: Int) { self.id = id }
        }
        #expect(try Account(id: 7).deepCopy().id == 7)
    }

    @Test func anObjectInsideACodableStructIsCopiedOrRefused() throws {
        final class Note: Codable { var tags: Set<String> = ["a", "b", "c"] }
        final class WriteOnly: Codable {
            var password = ""
            init() {}
            init(from decoder: any Decoder) {}
        }
        struct Box<Content: Codable>: Codable { var content: Content }
        struct Holder: Reflectable {
            var note = Box(content: Note())
            var secret = Box(content: WriteOnly())
        }
        let holder = Holder()
        let copy = try holder.deepCopy()
        holder.note.content.tags = []
        #expect(copy.note.content.tags == ["a", "b", "c"])
        holder.secret.content.password = "p"
        #expect(
            #expect(throws: ReflectionError.self) { try holder.deepCopy() }?.kind
                == .unsupportedType)
    }

    @Test func changesToTheOriginalDoNotReachACopy() throws {
        final class Note: Codable {
            var text = "first"
            var at = Date(timeIntervalSinceReferenceDate: 0.123456789)
        }
        struct Seat: Reflectable { var person: Person? }
        final class Team: Reflection {
            var seats: [String: [Seat]] = [:]
            var note = Note()
        }
        let ann = Employee()
        ann.name = "Ann"
        ann.scratch = 5
        let team = Team()
        team.seats = ["front": [Seat(person: ann), Seat()]]
        team.note.text = "second"

        let copy = try #require(Reflector().copy(["a": [Team?.some(team)]])["a"]?[0])
        let before = try Reflector().text(team)
        ann.name = "changed"
        team.note.text = "changed"
        team.seats["back"] = []

        #expect(try Reflector().text(copy) == before)
        #expect(copy.note.at == team.note.at)
        #expect(copy.seats["front"]?[0].person is Employee)
        #expect(copy.seats["front"]?[0].person?.scratch == 0)
    }
}
