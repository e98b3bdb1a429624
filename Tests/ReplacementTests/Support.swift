import Errand
import ErrandTesting
import Foundation
import Testing

/// The three ways in which a call reads its response. A replacement must be honoured in each.
enum Way: CaseIterable {
    case send, stream, download
}

/// A value that tasks share.
final class Shared<Value: Sendable>: @unchecked Sendable {
    private let lock = NSLock()
    private var stored: Value

    init(_ value: Value) { stored = value }

    var value: Value { lock.withLock { stored } }

    @discardableResult
    func update<Result>(_ change: (inout Value) throws -> Result) rethrows -> Result {
        try lock.withLock { try change(&stored) }
    }
}

/// A client on a test clock, and the server on loopback that it calls.
struct Bench: Sendable {
    let server: LoopbackServer
    let client: Client
    let clock = TestClock()

    init(
        _ replies: ScriptedReply...,
        always: @escaping LoopbackServer.Handler = { _ in .text("ok") },
        configure: @Sendable (inout Client.Configuration) -> Void
    ) throws {
        server = try LoopbackServer(handler: always)
        server.enqueue(replies)
        client = Client(baseURL: server.url) { [clock] in
            ($0.logging, $0.clock, $0.retry.baseDelay) = (.off, clock, .zero)
            configure(&$0)
        }
    }

    func sent(_ header: String) -> [String?] { server.requests.map { $0.headers[header] } }

    @discardableResult
    func fetch(_ way: Way, _ path: String = "x") async throws -> String {
        String(decoding: try await bytes(way, path), as: UTF8.self)
    }

    func bytes(_ way: Way, _ path: String) async throws -> Data {
        let endpoint = Endpoint<Data>(.get, path)
        switch way {
        case .send:
            return try await client.send(endpoint)
        case .stream:
            return try await client.stream(endpoint) { try await $0.body.collect(upTo: 1 << 24) }
        case .download:
            let folder = URL.temporaryDirectory.appending(path: "errand-\(UUID())")
            defer { try? FileManager.default.removeItem(at: folder) }
            try await client.download(endpoint, to: folder.appending(path: "file"))
            return try Data(contentsOf: folder.appending(path: "file"))
        }
    }

    func failure(_ way: Way, _ path: String = "x") async throws -> ClientError {
        try await #require(throws: ClientError.self) { try await fetch(way, path) }
    }
}

func eventually(_ condition: () async -> Bool) async throws {
    for _ in 0..<24_000 {
        if await condition() { return }
        try await Task.sleep(for: .milliseconds(5))
    }
    Issue.record("The condition never held.")
}
