import Errand
import ErrandTesting
import Foundation

@MainActor func runModels() async throws {
    // `coders` reads one text as a list and then as an object, so its first half is all that any
    // text can pass. The rest is run here.
    let person: String = #"{"id":7,"name":"Bob","age":40,"description":null,"member":"yes"}"#
    do {
        try coders(data: Data("[\(person)]".utf8))
        throw Mismatch(description: "a list was read as a Place")
    } catch DecodingError.typeMismatch(_, let context) {
        try expect(context.debugDescription, "Expected an object but found an array.")
    }
    let place: Place = try Reflector(transformers: [yesOrNo])
        .decode(Place.self, from: Data(#"{"title":"Pier","opened":"1970-01-01T00:00:09Z"}"#.utf8))
    try expect(place.opened, Date(timeIntervalSince1970: 9))
    let closed: Place = try Reflector()
        .decode(Place.self, fromDictionary: ["title": "Pier", "opened": NSNull()])
    try expect(closed.title, "Pier")

    let server: LoopbackServer = try LoopbackServer(.json(person), ScriptedReply(status: 204))
    try await Editor().save(with: Client(baseURL: server.url))
    try expect(
        server.requests.map(\.text),
        [
            #"{"name":"","age":0,"description":"none","member":"no"}"#,
            #"[{"name":"Bob","age":40,"description":"none","member":"yes"}]"#,
        ])
}
