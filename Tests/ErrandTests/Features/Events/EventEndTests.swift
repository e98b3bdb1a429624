import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct EventEndTests {
    let lenient: EventOptions = {
        var options = EventOptions()
        options.deliversUnterminatedEvent = true
        return options
    }()

    func events(_ text: String, _ options: EventOptions) async throws -> Outcome<String> {
        try await EventStreamTests().events(text, options)
    }

    @Test(arguments: ["", "\n", "\r", "\r\n", "\n: bye", "\n\n"])
    func anOptionDeliversALastEventWithoutItsBlankLine(tail: String) async throws {
        #expect(
            try await events("data: a\n\nevent: x\nid: 2\ndata: b\ndata: c" + tail, lenient)
                == Outcome(values: ["message||a", "x|2|b\nc"]))
    }

    @Test(arguments: ["event: x\n", "dat"])
    func aLastEventWithoutDataStillThrows(tail: String) async throws {
        #expect(try await events(tail, lenient).failure?.hasPrefix("connection") == true)
    }

    @Test func aLostConnectionDeliversNoPartOfAnEvent() async throws {
        let rig = try Rig(ScriptedReply.events("data: abc\n\n").with(.close, at: .body(after: 8)))
        var values: [String] = []
        let error = try await clientError {
            try await rig.client.events(Endpoint<String>.get(), options: lenient) {
                for try await event in $0 { values.append(event.value) }
            }
        }
        #expect(error.kind == .connection)
        #expect(values.isEmpty)
    }

    @Test(arguments: ["\n\n", "\n", ""]) func theEndMarkersDataCanBeRead(tail: String) async throws
    {
        let rig = try Rig(.events("data: 1\n\nevent: done\ndata: \(User.bobJSON)" + tail))
        let options = EventOptions(endMarker: .event("done"))
        try await rig.client.events(Endpoint<Int>.get(), options: options) { events in
            #expect(try events.endMarker(as: User.self) == nil)
            let values = try await events.reduce(into: [Int]()) { $0.append($1.value) }
            #expect(values == [1])
            #expect(try events.endMarker(as: User.self) == .bob)
            #expect(try events.endMarker(as: String.self) == User.bobJSON)
            let error = try await clientError { _ = try events.endMarker(as: Int.self) }
            #expect(error.message.hasPrefix("in the end marker"))
        }
    }
}
