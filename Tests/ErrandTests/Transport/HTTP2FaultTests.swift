#if os(Linux)
import Errand
import ErrandTesting
import ErrandZlib
import Foundation
import Testing

@Suite(.realServers, .http2) struct HTTP2FaultTests {
    /// Runs calls against the scripted peer, and returns the checksum of each body that it acted on.
    func play(_ steps: String, _ calls: (Client) async throws -> Void) async throws -> [UInt] {
        let folder = try TemporaryFolder()
        try await withPeer("http2_peer.py", playing: steps, in: folder, calls)
        return try Data(contentsOf: folder.file("seen")).text.split(separator: "\n").map {
            UInt($0)!
        }
    }

    func checksum(_ data: Data) -> UInt { crc32(0, Array(data), uInt(data.count)) }

    @Test(arguments: ["cut", "reset", "reset-and-close"])
    func aBrokenStreamIsNeverASuccess(step: String) async throws {
        let seen = try await play(step) { client in
            let error = try await clientError { try await client.send(Endpoint<String>.post()) }
            #expect(error.kind == .connection && error.status == 200, "\(error)")
        }
        #expect(seen.count == 1)
    }

    @Test func aRefusedPostGoesOutAgainButAProcessedOneDoesNot() async throws {
        let seen = try await play("ok retire drop ok") { client in
            try await client.send(Endpoint<Void>.get())
            let error = try await clientError {
                try await client.send(Endpoint<Void>.post().body("pay"))
            }
            #expect(error.kind == .connection && error.mayHaveBeenSent)
            try await client.send(Endpoint<Void>.get())
        }
        #expect(seen == [0, checksum(Data("pay")), 0])
    }

    @Test func anotherConnectionsGoAwayDoesNotResendAPost() async throws {
        let seen = try await play("park ok retire-parked ok") { client in
            let other = url("https://localhost:\(client.configuration.baseURL.port!)")
            try await client.send(Endpoint<Void>(.get, url: other))
            try await client.send(Endpoint<Void>.get())
            let error = try await clientError {
                try await client.send(Endpoint<Void>.post().body("pay"))
            }
            #expect(error.kind == .connection && error.mayHaveBeenSent)
            try await client.send(Endpoint<Void>.get())
        }
        #expect(seen == [0, 0, checksum(Data("pay")), 0])
    }

    @Test func aRefusedUploadStartsAgainFromItsFirstByte() async throws {
        let folder = try TemporaryFolder()
        defer { withExtendedLifetime(folder) {} }
        let content = Data.noise(60_000)
        let body = try HTTPBody(file: folder.file("body", content))
        let seen = try await play("ok retire ok") { client in
            try await client.send(Endpoint<Void>.get())
            try await client.send(Endpoint<Void>.post().body(body))
        }
        #expect(seen == [0, checksum(content)])
    }
}
#endif
