import Errand
import ErrandTesting
import Foundation
import Testing

// This target has default main-actor isolation and NonisolatedNonsendingByDefault.

nonisolated struct Note: Codable, Equatable {
    var text: String
}

struct SaveNote: Parameters {
    @Path var id: Int
    @Body var note: Note
}

#if compiler(<6.3)
@available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *)
#endif
struct NotesAPI: Service {
    @Get("notes") var list: @Sendable () async throws -> [Note]
    @Put("notes/{id}", with: { $0.retry(.never) }) var save:
        @Sendable (SaveNote) async throws -> Note
}

nonisolated struct CountNotes: APIRequest {
    let route: Route = "notes"

    func process(_ notes: [Note]) -> Int { notes.count }
}

nonisolated struct Stamp: Interceptor {
    func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        var request = request
        request.headers["X-Stamp"] = "1"
        return try await next(request)
    }
}

final class NotesModel {
    var notes: [Note] = []
    var counts: [Int] = []
}

#if compiler(<6.3)
@available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *)
#endif
@Test func everyStyleWorksFromTheMainActor() async throws {
    let stub = StubTransport()
    await stub.on(.get, "notes", .json(#"[{"text":"a"}]"#))
    await stub.on(SaveNote.self) { _, save in .json(#"{"text":"\#(save.note.text)\#(save.id)"}"#) }
    let client = Client(host: "notes.invalid", transport: stub) {
        $0.logging = .off
        $0.interceptors.append(Stamp())
    }
    let model = NotesModel()
    client.observe(Int.self, owner: model) { $0.counts.append((try? $1.get()) ?? -1) }

    var api = client.create(NotesAPI.self)
    model.notes = try await api.list()
    model.notes.append(try await api.save(SaveNote(id: 1, note: Note(text: "b"))))
    api.list = { [Note(text: "mock")] }
    model.notes += try await api.list()
    let save = client.makeRequest(
        method: .get, endpoint: "notes", args: .query("q", String.self), response: [Note].self)
    model.notes += try await save("q")
    save.enqueue("q") { model.notes += (try? $0.get()) ?? [] }
    try await client.send(CountNotes())

    try await waitUntil("the callbacks run") { model.notes.count == 5 && model.counts == [1] }
    #expect(model.notes.map(\.text) == ["a", "b1", "mock", "a", "a"])
    #expect(await stub.requests.allSatisfy { $0.headers["X-Stamp"] == "1" })
}
