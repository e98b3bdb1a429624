import ErrandCore
import ErrandReflection
import Foundation
import Testing

@Suite struct CopyTests {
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
