import Errand
import Foundation

extension Suite {
    /// The scaling suite's whole calls, over a transport that answers at once.
    static func growMessages(_ harness: Harness) async throws {
        func grow(_ name: String, from size: Int, _ make: (Int) -> () async throws -> Void)
            async throws
        {
            try await harness.requireLinear(
                name, large: Route("\(size * 10)", awaiting: make(size * 10)),
                small: Route("\(size)", awaiting: make(size)))
        }
        func headers(_ count: Int) -> HTTPHeaders {
            HTTPHeaders((0..<count).map { HTTPHeaders.Field(name: "X-\($0)", value: "v") })
        }
        let client = Client(host: "bench.invalid", transport: Answer())

        try await grow("headers in a 304", from: 2000) { count in
            var answer = Answer(headers: headers(count))
            answer.headers["ETag"] = "\"1\""
            let client = Client(host: "bench.invalid", transport: answer) { $0.cache = HTTPCache() }
            return { try await client.send(Endpoint<Void>(.get, "x")) }
        }
        try await grow("request headers", from: 300) { count in
            { [all = headers(count)] in
                try await client.send(Endpoint<Void>(.get, "x").headers(all))
            }
        }
        try await grow("query items", from: 1000) { count in
            {
                try await client.send(
                    (0..<count).reduce(Endpoint<Void>(.get, "x")) { $0.query("q", $1) })
            }
        }
        try await grow("parts", from: 1000) { count in
            {
                try await client.send(
                    (0..<count).reduce(Endpoint<Void>(.post, "x")) {
                        $0.part("\($1)", data: Data([1]))
                    })
            }
        }
        try await grow("cookies beside a cached body", from: 15) { count in
            let answer = Answer(body: Data(repeating: UInt8(ascii: "c"), count: count * 50_000))
            let cookies = (0..<count).map { "c\($0)=\(UUID())" }.joined(separator: "; ")
            let client = Client(host: "bench.invalid", transport: answer) {
                ($0.cache, $0.cachePolicy, $0.headers["Cookie"]) = (HTTPCache(), .reload, cookies)
            }
            return { try await client.send(Endpoint<Void>(.get, "x")) }
        }
    }

    private struct Answer: Transport {
        var headers: HTTPHeaders = [:]
        var body: Data = Data()

        func send(_ request: HTTPRequest, settings: TransportSettings) -> HTTPResponse {
            HTTPResponse(
                status: request.headers.contains("If-None-Match") ? 304 : 200, headers: headers,
                body: HTTPBody(body))
        }
    }
}
