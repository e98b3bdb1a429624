import Errand
import ErrandTesting
import Foundation

func runDeclarations() async throws {
    let user: String = #"{"id":7,"name":"Bob"}"#
    let server: LoopbackServer = try LoopbackServer { request in
        switch request.path {
        case "/users/": .json("[\(user)]")
        case "/v2/login": .json(#"{"token":"t"}"#)
        default: .json(user)
        }
    }
    let client: Client = Client(baseURL: server.url)
    try await services(client: client)
    // The contract's shared client names a host that is not ours to call.
    await Client.todo.update { [base = server.url] in $0.baseURL = base }
    try await requestValues(client: client)
    try await dryRun(base: server.url)
    try await functions(client: client)

    // The call that `functions` cancels last may or may not have arrived.
    let seen: [RecordedRequest] = Array(server.requests.prefix(6))
    try expect(
        seen.map { "\($0.method) \($0.target) \($0.text)" },
        [
            "GET /users/?page=1&limit=10 ", "GET /v2/users/7 ",
            "POST /v2/login username=bob&password=x",
            "GET /users/ ", "PATCH /users/7/?notify=true \(user)",
            "POST /login/ user=bob&password=x",
        ])
    try expect(seen[0].headers["X-Account-Id"], "a")
    try expect(seen[1].headers["X-App"], "todo")
}
