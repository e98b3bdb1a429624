import Errand
import ErrandTesting
import Foundation

func runCalls() async throws {
    let user: String = #"{"id":7,"name":"Bob"}"#
    let server: LoopbackServer = try LoopbackServer(
        .json(user), .json("[\(user)]"),
        .json(user, status: 201, headers: ["Location": "/users/7"]),
        ScriptedReply(status: 204), ScriptedReply(), ScriptedReply(body: Data([0x89, 0x50])),
        .text("User-agent: *"), .json(#"{"items":[{"name":"first"}],"count":1}"#), .json("{}"),
        .json("{}"), .json(#"{"detail":"Busy"}"#, status: 503))
    try await calls(base: server.url)

    let seen: [RecordedRequest] = server.requests
    let search: String = "GET /users?q=a%2Bb&ids=1&ids=2"
    try expect(
        seen.map { "\($0.method) \($0.target)" },
        [
            "GET /users/7", search, "POST /users", "DELETE /users/7", "GET /users/me",
            "GET /avatar.png", "GET /robots.txt", "GET /anything", "POST /login/", "POST /login/",
            search,
        ])
    try expect(seen[2].text, user)
    try expect(seen[2].headers["X-Trace"], "1")
    try expect(seen[8].text, "user=bob&password=x")
    try expect(seen[9].text.contains(#"name="image"; filename="a.png""#), true)

    server.enqueue([.text("c\nd")])
    let client: Client = await plugins(base: server.url)
    let table: Table = try await client.send(Endpoint(.put, "table").body(Table(rows: ["a", "b"])))
    try expect(table, Table(rows: ["c", "d"]))
    try expect(server.requests.last?.text, "a\nb")
    try expect(server.requests.last?.headers["Content-Type"], "text/csv")
    try expect(server.requests.last?.headers["X-Stamp"], "1")
    try expect(server.requests.last?.headers["Accept-Language"], "en")
}
