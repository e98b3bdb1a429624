import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct RedirectTests {
    @Test(
        arguments: [
            (301, "POST", "GET"), (302, "POST", "GET"), (302, "PUT", "PUT"), (303, "PUT", "GET"),
            (303, "DELETE", "GET"), (307, "POST", "POST"), (308, "PATCH", "PATCH"),
        ] as [(HTTPStatus, HTTPMethod, HTTPMethod)])
    func methodAndBody(status: HTTPStatus, method: HTTPMethod, expected: HTTPMethod) async throws {
        let rig = try Rig(.redirect(to: "/b", status: status))
        let seen = try await rig.wire(Endpoint(method, "a").body(User.bob))
        #expect(seen.method == expected && seen.target == "/b")
        #expect(seen.text == (expected == .get ? "" : User.bobJSON))
        #expect(seen.headers.contains("Content-Type") == (expected != .get))
    }

    @Test func headStaysHead() async throws {
        #expect(
            try await Rig(.redirect(to: "/b", status: 303)).wire(Endpoint(.head, "a")).method
                == .head)
    }

    @Test(arguments: [
        ("c", "/a/c"), ("../c/", "/c/"), ("?p=2", "/a/b?p=2"),
        ("/c d/é?s=a%2Fb&x[]=1#top", "/c%20d/%C3%A9?s=a%2Fb&x%5B%5D=1"),
    ])
    func aLocationResolvesAgainstTheCurrentURL(location: String, target: String) async throws {
        let rig = try Rig(.redirect(to: "/a/b?q=1"), .redirect(to: location))
        let response = try await rig.client.response(for: Endpoint<User>.get("start"))
        #expect(rig.requests.last?.target == target)
        #expect(
            response.url.absoluteString == "\(rig.server.url)\(target)" && response.attempts == 1)
        #expect(response.redirects.map(\.source.path) == ["/start", "/a/b"])
    }

    @Test func secretsAreDroppedAtAnotherOriginForGood() async throws {
        let other = try Rig()
        let rig = try Rig(
            .redirect(to: "/c/1/", status: 301), .redirect(to: "\(other.server.url)/o")
        ) {
            $0.headers = ["Authorization": "Bearer t", "X-Mine": "m", "X-Plain": "p"]
            $0.secrets.insert("x-mine")
        }
        other.server.enqueue([.redirect(to: "\(rig.server.url)/back")])
        try await rig.send(Endpoint<Void>.get("c/1").header("Cookie", "a=b"))
        let names = ["Authorization", "X-Mine", "Cookie", "X-Plain"]
        #expect(
            rig.requests.map { names.filter($0.headers.contains) } == [names, names, ["X-Plain"]])
        #expect(other.requests.map { names.filter($0.headers.contains) } == [["X-Plain"]])
    }

    @Test func twentyHopsPassAndALoopFails() async throws {
        let rig = try Rig(always: { _ in .redirect(to: "/again") })
        rig.server.enqueue(Array(repeating: .redirect(to: "/next"), count: 20) + [.text("end")])
        #expect(try await rig.send(Endpoint<String>.get()) == "end")
        let error = try await rig.failure(Endpoint<String>.get())
        #expect(error.kind == .redirect && error.status == 302 && error.message.contains("loop"))
        #expect(rig.requests.count == 42)
    }

    @Test(arguments: [
        "file:///tmp/x", "ftp://h/x", "https://u:s3cret@h/", "http://h/?token=s3cret",
        "https://[bad",
    ])
    func unsafeTargetsAreRefused(location: String) async throws {
        let stub = StubTransport { _ in HTTPResponse(status: 302, headers: ["Location": location]) }
        let error = try await clientError {
            try await Client.test(url("https://h"), transport: stub).send(Endpoint<Void>.get())
        }
        #expect(
            error.kind == .redirect && !"\(error) \(error.headers!["Location"]!)".contains("s3cret")
        )
        #expect(await stub.requests.count == 1)
    }

    @Test func whatCannotBeFollowed() async throws {
        let rig = try Rig(
            .redirect(to: "/b", status: 307), .redirect(to: "/b"), ScriptedReply(status: 302))
        let error = try await rig.failure(Endpoint<Void>.post().body(HTTPBody.oneShot([Data("a")])))
        #expect(error.kind == .redirect && error.message.contains("only once"))
        let kept = try await rig.client.response(
            for: Endpoint<Void>.get().redirects(.never).accepting(302))
        #expect(kept.headers["Location"] == "/b")
        #expect(try await rig.failure(Endpoint<Void>.get()).kind == .status)
        #expect(rig.requests.count == 3)
    }
}
