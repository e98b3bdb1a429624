#if os(Linux)
import Errand
import ErrandTesting
import Foundation
import Testing

/// A server may answer before it has read the request's body.
@Suite(.realServers) struct EarlyResponseTests {
    private static func post(_ path: String, _ body: Data) -> Endpoint<String> {
        .post(path).body(body).retry(.never).redirects(.never).accepting(307, 401, 413)
    }

    @Test(arguments: [413, 200], [16 << 20, 60_000])
    func aResponseBeforeACloseIsNotLost(status: Int, size: Int) async throws {
        let endpoint = Self.post("upload", Data(count: size))
        let steps = String(repeating: "\(status) ", count: 20)
        try await withPeer("tls_peer.py", playing: steps, in: TemporaryFolder()) { client in
            var outcomes: [String] = []
            for _ in 0..<20 {
                // A client each, because the peer does not announce that it will close.
                let fresh = Client.test(client.configuration.baseURL) {
                    $0.tls = client.configuration.tls
                }
                outcomes.append(await Self.outcome(of: endpoint, by: fresh))
            }
            #expect(Set(outcomes) == ["\(status) early"])
        }
    }

    @Test(.http2, arguments: [200, 307, 401, 413], [1 << 20, 30_000, 100])
    func anHTTP2ServersEarlyResponsesArrive(status: Int, size: Int) async throws {
        let client = RealServers.nginx()
        // A new connection's window is too small for four bodies at once.
        try await client.send(Endpoint<Void>.get("peer"))
        let endpoint = Self.post("early/\(status)", Data(count: size))
        let lanes = (0..<4).map { _ in
            Task {
                var outcomes: [String] = []
                for _ in 0..<10 { outcomes.append(await Self.outcome(of: endpoint, by: client)) }
                return outcomes
            }
        }
        var outcomes: [String] = []
        for lane in lanes { outcomes += await lane.value }
        #expect(outcomes.filter { !$0.hasPrefix("\(status) ") } == [])
    }

    private static func outcome(of endpoint: Endpoint<String>, by client: Client) async -> String {
        do {
            let response = try await client.response(for: endpoint)
            return "\(response.status.code) \(response.value)"
        } catch {
            return "\(error)"
        }
    }
}
#endif
