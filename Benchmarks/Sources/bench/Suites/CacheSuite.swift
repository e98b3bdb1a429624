import Errand
import Foundation

extension Suite {
    /// Whole calls that the cache answers, from each tier alone, at three sizes of cache.
    static let cache: Suite = Suite(name: "cache") { (harness: Harness) in
        let folder = FileManager.default.temporaryDirectory.appending(
            path: "errand-bench-\(UUID())")
        defer { try? FileManager.default.removeItem(at: folder) }
        for tier in ["memory", "disk"] where harness.wants("hit from \(tier)") {
            var routes: [Route] = []
            for count in [1000, 10_000, 100_000] {
                let store: any CacheStore =
                    tier == "memory"
                    ? MemoryCacheStore(maxBytes: 1 << 30)
                    : DiskCacheStore(
                        directory: folder.appending(path: "\(count)"), maxBytes: 1 << 30)
                routes.append(try await lookUps(among: count, in: store))
            }
            let results = try await harness.compare("hit from \(tier)", routes)
            // A look-up that searched the entries would be a hundred times slower.
            try require(results.allSatisfy { $0.ratio > 0.5 }, "\(tier): look-up time stays flat")
        }
    }

    private static func lookUps(among count: Int, in store: any CacheStore) async throws -> Route {
        let client = Client(host: "bench.invalid", transport: Server()) {
            $0.cache = HTTPCache(store: store)
        }
        for number in 0..<count { try await client.send(Endpoint<Void>(.get, "items/\(number)")) }
        var number = 0
        return Route(
            "\(count)",
            awaiting: {
                // A prime stride visits every entry, out of the order in which they were written.
                number = (number + 7919) % count
                let reply: Response<Data> = try await client.response(
                    for: Endpoint(.get, "items/\(number)"))
                try require(
                    reply.cacheStatus == .hit && reply.value.starts(with: "\(number) ".utf8),
                    "each look-up finds its own entry")
            })
    }

    /// Answers with 1 KB that starts with the item's number.
    private struct Server: Transport {
        func send(_ request: HTTPRequest, settings: TransportSettings) -> HTTPResponse {
            HTTPResponse(
                status: 200,
                headers: [
                    "Cache-Control": "max-age=86400", "Content-Type": "text/plain", "ETag": "\"1\"",
                ],
                body: HTTPBody(Data("\(request.url.lastPathComponent) ".utf8) + Data(count: 1000)))
        }
    }
}
