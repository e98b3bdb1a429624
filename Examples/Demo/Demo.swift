import Errand
import ErrandTesting
import Foundation

struct User: Codable, Sendable {
    var id: Int
    var displayName: String
}

struct Problem: Codable, Sendable {
    var detail: String
}

struct Table: Sendable {
    var rows: [[String]]
}

/// A serializer of our own, for one type.
struct CSVSerializer: ValueSerializer {
    let mediaType: MediaType = "text/csv"

    func encode(_ table: Table) -> Data {
        Data(table.rows.map { $0.joined(separator: ",") }.joined(separator: "\n").utf8)
    }

    func decode(_ data: Data) -> Table {
        let lines = String(decoding: data, as: UTF8.self).split(separator: "\n")
        return Table(rows: lines.map { $0.components(separatedBy: ",") })
    }
}

/// An interceptor of our own.
struct NameTheCaller: Interceptor {
    func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        var request = request
        request.headers["X-Caller"] = "demo"
        return try await next(request)
    }
}

/// Draws a progress bar over the one before.
func drawBar(_ progress: TransferProgress) {
    let filled = Int((progress.fraction ?? 0) * 40)
    let bar = String(repeating: "#", count: filled) + String(repeating: ".", count: 40 - filled)
    print("    [\(bar)] \(progress.completed) bytes", terminator: "\r")
    fflush(nil)
}

@main
struct Demo {
    static func main() async throws {
        let server = try demoAPI()
        defer { server.stop() }
        let client = Client(baseURL: server.url) {
            $0.keys = .snakeCase
            $0.interceptors.append(NameTheCaller())
            $0.logging = LogSettings(level: .basic) { print("    \($0)") }
        }
        await client.register(CSVSerializer(), priority: 100)

        let user: User = try await client.send(Endpoint(.get, "users/{id}").path("id", 7))
        print("A typed GET: \(user.displayName)")

        let grace = User(id: 8, displayName: "Grace")
        let created: Response<User> = try await client.response(
            for: Endpoint(.post, "users").body(grace))
        print("A typed POST: \(created.status), \(created.value.displayName)")

        let table: Table = try await client.send(Endpoint(.get, "report.csv"))
        print("A custom serializer: \(table.rows)")

        let caller: String = try await client.send(Endpoint(.get, "caller"))
        print("A custom interceptor: the server saw \(caller)")

        let everyone: [User] = try await client.send(Endpoint(.get, "users"))
        print("A gzip reply: \(everyone.count) users")

        let flaky: Response<String> = try await client.response(for: Endpoint(.get, "flaky"))
        print("A retried 503: \(flaky.value) after \(flaky.attempts) attempts")

        let file = FileManager.default.temporaryDirectory.appending(path: "\(UUID()).bin")
        try await client.download(Endpoint<Void>(.get, "movie.bin"), to: file, progress: drawBar)
        print("\nA download: \(try Data(contentsOf: file).count) bytes")
        try FileManager.default.removeItem(at: file)

        do {
            try await client.send(Endpoint<User>(.get, "users/{id}").path("id", 99))
        } catch let error as ClientError where error.kind == .status {
            print("A typed error: \(try error.body(as: Problem.self).detail)")
        }
    }
}
