import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct RedirectCredentialTests {
    /// Follows redirects as a user would write it, and thinks of no secret.
    static let naive = ClosureInterceptor { request, next in
        var request = request
        for _ in 0..<5 {
            let response = try await next(request)
            guard let location = response.headers["Location"],
                let target = URL(string: location, relativeTo: request.url)
            else { return response }
            request.url = target.absoluteURL
        }
        throw Boom()
    }

    static let credentials: [Endpoint<String>] = [
        .get(), .get().authenticated(with: .bearer(token: "own")),
        .get().header("Authorization", "Bearer own"),
    ]

    @Test(arguments: credentials.indices, [true, false])
    func whoeverFollowsARedirectCredentialsStayHome(index: Int, isInSlot: Bool) async throws {
        let route = ["/y", "https://other.test/z", "/z2", "https://api.test/back"]
        let stage = Stage {
            $0.authentication = .bearer(token: "client")
            $0.headers["X-Api-Key"] = "key"
            $0.builtIns.redirects = isInSlot ? Self.naive : nil
            if !isInSlot { $0.interceptors = [Self.naive] }
        } respond: { _, number in
            number <= route.count ? .say("", 302, ["Location": route[number - 1]]) : .say()
        }
        #expect(try await stage.get(Self.credentials[index]).attempts == 1)
        #expect(stage.sent("Authorization").map { $0 != nil } == [true, true, false, false, false])
        #expect(stage.sent("X-Api-Key") == ["key", "key", nil, nil, nil])
    }

    @Test func aSecondTokenStaysHomeToo() async throws {
        let stage = Stage {
            $0.builtIns.redirects = Self.naive
            $0.interceptors = [
                ClosureInterceptor { request, next in
                    var request = request
                    request.headers["Authorization"] = "old"
                    _ = try await next(request)
                    request.headers["Authorization"] = "new"
                    return try await next(request)
                }
            ]
        } respond: { request, _ in
            request.url.path == "/x" ? .say("", 302, ["Location": "https://other.test/y"]) : .say()
        }
        try await stage.get()
        #expect(stage.sent("Authorization") == ["old", nil, "new", nil])
    }

    @Test func anotherRequestsRedirectCostsNoCredentials() async throws {
        let stage = Stage {
            $0.authentication = .bearer(token: "t")
            $0.interceptors = [
                ClosureInterceptor { request, next in
                    _ = try await next(HTTPRequest(url: url("https://config.test/a")))
                    return try await next(request)
                }
            ]
        } respond: { request, _ in
            request.url.path == "/a" ? .say("", 302, ["Location": "/b"]) : .say()
        }
        try await stage.get()
        #expect(stage.sent("Authorization") == [nil, nil, "Bearer t"])
    }

    @Test func anInterceptorThatStartsAgainHasItsCredentials() async throws {
        let stage = Stage {
            $0.authentication = .bearer(token: "t")
            $0.interceptors = [
                ClosureInterceptor { request, next in
                    _ = try await next(request)
                    return try await next(request)
                }
            ]
        } respond: { request, _ in
            let target = ["/x": "/y", "/y": "https://other.test/a", "/a": "/b"][request.url.path]
            return target.map { .say("", 302, ["Location": $0]) } ?? .say()
        }
        try await stage.get()
        let once = ["Bearer t", "Bearer t", nil, nil]
        #expect(stage.sent("Authorization") == once + once)
    }

    @Test(arguments: [
        ("http://h.test", "https://h.test/y", true),
        ("http://h.test:80", "https://H.test:443", true),
        ("http://h.test", "https://h.test:8443/y", false),
        ("http://h.test:81", "https://h.test", false),
        ("http://h.test", "https://www.h.test/y", false),
    ])
    func anUpgradeToTLSKeepsThem(base: String, target: String, keeps: Bool) async throws {
        let stage = Stage {
            ($0.baseURL, $0.authentication) = (url(base), .bearer(token: "t"))
            $0.headers["X-Api-Key"] = "key"
        } respond: { _, number in
            number == 1 ? .say("", 301, ["Location": target]) : .say()
        }
        try await stage.get()
        try await stage.get(Endpoint(.get, url: url(target)))
        for request in stage.requests.dropFirst() {
            #expect(request.headers.contains("Authorization") == keeps)
            #expect(request.headers.contains("X-Api-Key") == keeps)
        }
    }
}
