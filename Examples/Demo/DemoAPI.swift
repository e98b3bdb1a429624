import Errand
import ErrandTesting
import Foundation

/// The API that the demo calls, on a free loopback port.
func demoAPI() throws -> LoopbackServer {
    let users = (1...500).map { #"{"id":\#($0),"display_name":"User \#($0)"}"# }
    let compressed = try HTTPBody("[\(users.joined(separator: ","))]").gzipped().data ?? Data()
    let recovery = Recovery()

    return try LoopbackServer { request in
        switch (request.method, request.path) {
        case (.get, "/users/7"):
            .json(#"{"id":7,"display_name":"Ada"}"#)
        case (.post, "/users"):
            .json(request.text, status: 201)
        case (.get, "/users"):
            ScriptedReply(headers: ["Content-Encoding": "gzip"], body: compressed)
        case (.get, "/report.csv"):
            .text("month,sales\nMay,12", headers: ["Content-Type": "text/csv"])
        case (.get, "/caller"):
            .text(request.headers["X-Caller"] ?? "nobody")
        case (.get, "/flaky"):
            recovery.hasFailed() ? .text("recovered") : .text("busy", status: 503)
        case (.get, "/movie.bin"):
            ScriptedReply(body: Data(count: 4_000_000)).with(
                .drip(bytes: 100_000, every: .milliseconds(25)), at: .head)
        default:
            .json(#"{"detail":"No such user."}"#, status: 404)
        }
    }
}

/// Lets one route fail exactly once.
private struct Recovery: Sendable {
    private let firstTime: DispatchSemaphore = DispatchSemaphore(value: 0)

    init() {
        firstTime.signal()
    }

    func hasFailed() -> Bool { firstTime.wait(timeout: .now()) == .timedOut }
}
