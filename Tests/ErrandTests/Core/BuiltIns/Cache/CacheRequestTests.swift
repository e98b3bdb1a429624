import Errand
import ErrandTesting
import Foundation
import Testing

/// What the cache sends on, and how it looks for secrets.
@Suite struct CacheRequestTests {
    @Test(arguments: [true, false]) func aPolicyReachesTheCachesOnTheWay(hasCache: Bool)
        async throws
    {
        let rig = try Rig { if hasCache { $0.cache = HTTPCache() } }
        var sent: [String?] = []
        for endpoint: Endpoint<Void> in [
            .get().cachePolicy(.revalidate), .get().cachePolicy(.reload), .get(),
            .get().cachePolicy(.reload).header("Cache-Control", "max-age=5"),
            .post().cachePolicy(.reload),
        ] {
            sent.append(try await rig.wire(endpoint).headers["Cache-Control"])
        }
        #expect(sent == ["max-age=0", "no-cache", nil, "max-age=5", nil])
    }

    @Test(arguments: [0, 5000, 9999]) func aCookieIsFoundAnywhereAmongMany(position: Int)
        async throws
    {
        let jar = CookieJar()
        let values = (0..<150).map { "cookie-value-\(1000 + $0)-x" }
        for (number, value) in values.enumerated() {
            jar.set("c\(number)=\(value)", from: url("https://api.test"))
        }
        let stage = Stage {
            ($0.cookies, $0.cache) = (jar, HTTPCache())
        } respond: { request, _ in
            let middle = request.url.path == "/x" ? values[77] : String(values[77].dropLast())
            let body =
                String(repeating: ".", count: position) + middle
                + String(repeating: ".", count: 9999 - position)
            return .say(body, 200, ["Cache-Control": "max-age=60"])
        }
        for path in ["x", "x", "near", "near"] { try await stage.get(.get(path)) }
        #expect(stage.requests.map(\.url.path) == ["/x", "/x", "/near"])
    }

    @Test func aStaleResponseStandsInOnlyForItsOwnRequest() async throws {
        let latch = Latch()
        let stage = Stage {
            ($0.cache, $0.retry) = (HTTPCache(), .never)
        } respond: { request, number in
            if number == 1 {
                return .say("b", 200, ["Cache-Control": "max-age=0, stale-if-error=60"])
            }
            if request.url.path == "/a" { try await latch.wait() }
            return .say("", 503)
        }
        try await stage.get(.get("b"))
        let both = ClosureInterceptor { request, next in
            async let own = next(request)
            try await latch.waitForArrivals()
            #expect(try await next(HTTPRequest(url: url("https://api.test/b"))).status == 200)
            latch.open()
            return try await own
        }
        #expect(try await stage.failure(.get("a").interceptor(both)).status == 503)
    }

    /// With quadratic time this would compare ten billion names.
    @Test func mergingManyHeadersEnds() {
        func headers(_ prefix: String) -> HTTPHeaders {
            HTTPHeaders((0..<100_000).map { HTTPHeaders.Field(name: "\(prefix)\($0)", value: "v") })
        }
        var merged = headers("x-")
        merged.add("Other", "kept")
        merged.merge(headers("X-"))
        #expect(merged.count == 100_001)
    }

    @Test func theCaseOfHeaderNamesDoesNotCount() {
        let (lower, upper): (HTTPHeaders, HTTPHeaders) = (["etag": "a"], ["ETag": "a"])
        #expect(Set([lower, upper, ["ETag": "A"]]).count == 2)
    }
}
