import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct HeaderTests {
    @Test func headersAreOrderedMultiValuedAndCaseInsensitive() {
        var headers: HTTPHeaders = ["A": "1", "B": "2", "a": "3"]
        #expect(headers["a"] == "1, 3")
        #expect(headers.values(for: "A") == ["1", "3"])
        headers["a"] = "4"
        headers.add("C", "5")
        headers["b"] = nil
        #expect(headers == ["a": "4", "C": "5"])
    }

    @Test func anEndpointsHeaderReplacesTheClients() async throws {
        let rig = try Rig { $0.headers = ["X-A": "client", "X-B": "client"] }
        let seen = try await rig.wire(
            .get().header("x-a", 5).header("X-B", String?.none).header("X-Empty", "")
                .headers(["X-C": "1", "X-C": "2"])
        ).headers
        #expect(seen.values(for: "X-A") == ["5"])
        #expect(seen["X-B"] == "client")
        #expect(seen["X-Empty"] == "")
        #expect(seen.values(for: "X-C") == ["1", "2"])
        #expect(seen["User-Agent"] == "Errand")
    }

    @Test(arguments: [
        ("X", "s3cret\r\nEvil: 1"), ("X", "s3cret\n"), ("X", "s3cret\0"), ("X\r\nEvil", "1"),
        ("X: s3cret", "1"), ("", "1"), ("Content-Length", "5"), ("Transfer-Encoding", "chunked"),
    ])
    func aHeaderThatWouldChangeTheMessageThrows(name: String, value: String) async throws {
        let rig = try Rig()
        let late = ClosureInterceptor { request, next in
            var request = request
            request.headers[name] = value
            return try await next(request)
        }
        for endpoint in [Endpoint<Void>.get().header(name, value), .get().networkInterceptor(late)]
        {
            let error = try await rig.failure(endpoint)
            #expect(error.kind == .invalidRequest)
            #expect(!error.description.contains("s3cret"))
        }
        #expect(rig.server.connectionCount == 0)
    }

    @Test func theClientsSecretsGoOnlyToItsOwnOrigin() async throws {
        let other = try Rig()
        let rig = try Rig { $0.headers = ["Authorization": "Bearer t", "Accept-Language": "en"] }
        let elsewhere = other.server.url
        try await rig.send(Endpoint<Void>(.get, url: elsewhere))
        try await rig.send(Endpoint<Void>.get().configured { $0.baseURL = elsewhere })
        try await rig.send(Endpoint<Void>(.get, url: elsewhere).header("Authorization", "own"))
        #expect(other.requests.map { $0.headers["Authorization"] } == [nil, nil, "own"])
        #expect(other.requests.allSatisfy { $0.headers["Accept-Language"] == "en" })
        #expect(
            try await rig.wire(Endpoint(.get, url: rig.server.url)).headers["Authorization"]
                == "Bearer t")
    }

    @Test func mediaTypes() throws {
        let type = try #require(MediaType(parsing: #"Text/HTML ; junk; Charset="a\"b;c" ; q=1"#))
        #expect(type.essence == "text/html")
        #expect(type[parameter: "charset"] == #"a"b;c"#)
        #expect(type.description == #"text/html; charset="a\"b;c"; q=1"#)
        #expect(type.matches("text/*") && type.matches("*/*") && !type.matches("text/plain"))
        #expect(MediaType("application/problem+json").matches(.json))
        for bad in ["", "json", "a/", "/b", "a b/c"] { #expect(MediaType(parsing: bad) == nil) }
    }

    @Test(arguments: [
        "Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT",
        "Sun Nov  6 08:49:37 1994",
    ])
    func httpDates(text: String) {
        #expect(HTTPDate.parse(text) == Date(timeIntervalSince1970: 784_111_777))
    }

    @Test(arguments: ["", "0", "Sun, 31 Nov 1994 08:49:37 GMT", "Sun, 06 Nov 1994 25:49:37 GMT"])
    func badHTTPDates(text: String) {
        #expect(HTTPDate.parse(text) == nil)
    }
}
