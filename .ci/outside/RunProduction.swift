import Errand
import ErrandTesting
import Foundation

func runProduction() async throws {
    let folder: URL = FileManager.default.temporaryDirectory.appending(path: UUID().uuidString)
    defer { try? FileManager.default.removeItem(at: folder) }
    let user: String = #"{"id":7,"name":"Bob"}"#
    let server: LoopbackServer = try LoopbackServer { request in
        if request.path == "/token/" {
            return .json(#"{"access":"fresh"}"#, headers: ["Set-Cookie": "s=1; Path=/"])
        }
        guard request.headers["Authorization"] == "Bearer fresh" else {
            return ScriptedReply(status: 401)
        }
        return switch request.target {
        case "/chat":
            .text(
                "event: delta\ndata: {\"t\":1}\n\n", headers: ["Content-Type": "text/event-stream"])
        case "/export": .json("[\(user),\(user)]")
        case "/users": .json("[\(user)]", headers: ["Link": #"</users?page=2>; rel="next""#])
        case "/users?page=2": .json("[\(user)]")
        case "/me": .json(user, headers: ["Cache-Control": "max-age=60"])
        default: .text("bytes of \(request.path)")
        }
    }
    let client: Client = production(
        base: server.url, folder: folder, pin: Data(count: 32).base64EncodedString())
    let file: URL = folder.appending(path: "file.bin")
    try await streams(client: client, file: file)
    for _ in 0..<2 { try await client.send(Endpoint<User>(.get, "me")) }

    let seen: [RecordedRequest] = server.requests
    try expect(
        seen.map(\.target),
        [
            "/chat", "/token/", "/chat", "/export", "/video", "/users", "/users?page=2",
            "/small.bin", "/big.bin", "/upload", "/me",
        ])
    try expect(seen[2].text, #"{"prompt":"hi"}"#)
    try expect(seen[2].headers["Cookie"], "s=1")
    try expect(seen[9].text.contains("\r\n\r\nbytes of /big.bin\r\n"), true)
}
