import Errand
import ErrandTesting
import ErrandURLSession
import Foundation
import Testing

@testable import ErrandCore
@testable import ErrandHTTP

private struct Post: Codable, Sendable, Equatable {
    var title: String
}

/// As SwiftUI has.
private struct Path {}

private struct Blog: Service {
    struct Draft: Parameters {
        typealias Path<Value: Encodable & Sendable> = NamedParameter<ParameterPlaces.Path, Value>

        @Path var id: Int
        @Body var article: Post
    }

    @Errand.Post("posts/{id}") var publish: @Sendable (Draft) async throws -> Post
    @Get("feed") var feed: @Sendable () -> Endpoint<Post>
}

@Suite struct SurfaceTests {
    /// This compiles only while they are plain stored properties.
    @Test func settingsCanBePassedInoutTogether() {
        var settings = Client.Configuration(baseURL: url("https://h"))
        swap(&settings.timeouts.idle, &settings.timeouts.connect)
        swap(&settings.builtIns.gzip, &settings.builtIns.retry)
        var field = HTTPHeaders.Field(name: "a", value: "b")
        swap(&field.name, &field.value)
        #expect(settings.timeouts.idle == .seconds(10))
    }

    @Test func otherTypesMayHaveTheNamesOfAnnotations() async throws {
        let rig = try Rig(.json(#"{"title":"b"}"#))
        let post = try await rig.client.create(Blog.self).publish(
            .init(id: 1, article: Post(title: "a")))
        #expect(
            post == Post(title: "b")
                && rig.requests.map { "\($0.method) \($0.path)" } == ["POST /posts/1"])
    }

    @Test func aServiceCanGiveAStreamThatHasNoParameters() async throws {
        let rig = try Rig(.json(#"[{"title":"a"},{"title":"b"}]"#))
        let titles = try await rig.client.elements(rig.client.create(Blog.self).feed()) { posts in
            try await posts.reduce("") { $0 + $1.title }
        }
        #expect(titles == "ab" && rig.requests.map(\.path) == ["/feed"])
    }

    @Test func anAcceptedStatusThatMeansNilFailsNoCheck() async throws {
        let rig = try Rig(ScriptedReply(status: 204))
        let strict = Endpoint<User>.get().validatingHead { _ in throw CancellationError() }
        #expect(try await rig.send(strict.orNil(on: 204)) == nil)
    }

    @Test func aLogEntrySaysWhetherTheCallFailed() async throws {
        let entries = Log<Bool>()
        let rig = try Rig(.text("fine"), .text("no", status: 400)) {
            $0.logging = LogSettings(level: .basic) { entries.add($0.isFailure) }
        }
        try await rig.send(Endpoint<Void>.get())
        _ = try await rig.failure(Endpoint<Void>.get())
        #expect(entries.all == [false, true])
    }

    @Test func labelsInErrorsAndOutcomesHoldNoQuery() async throws {
        let labels = Log<EndpointLabel>()
        let rig = try Rig(.text("no", status: 400)) {
            $0.hooks.onResult.append { labels.add($0.endpoint) }
        }
        let error = try await rig.failure(
            Endpoint<Void>(.get, url: url("\(rig.server.url)/f?sig=sesame")))
        #expect(labels.all == [error.endpoint] && error.endpoint?.template == "/f")
        #expect(labels.all.map(\.target) == [.template("/f")])
    }

    @Test(arguments: [
        ("localhost", true), ("a.localhost", true), ("127.9.9.9", true), ("[::1]", true),
        ("127.example.com", false), ("128.0.0.1", false), ("[::2]", false),
    ])
    func loopbackHosts(host: String, isLoopback: Bool) {
        #expect(Origin(url("http://\(host)"))?.isLoopback == isLoopback)
    }

    @Test func urlSessionRefusesAGetWithABody() async throws {
        let rig = try Rig(transport: URLSessionTransport())
        let error = try await rig.failure(Endpoint<Void>.get().body("x"))
        #expect(error.kind == .unsupported && rig.requests.isEmpty)
    }

    @Test func copiesOfMessagesAreIndependent() {
        let request = HTTPRequest(url: url("http://a.invalid"), headers: ["A": "1"])
        var changed = request
        (changed.url, changed.headers["A"]) = (url("http://b.invalid"), "2")
        #expect(request.origin?.host == "a.invalid" && request.headers["A"] == "1")
        #expect(changed.origin?.host == "b.invalid" && changed.headers["A"] == "2")
        let response = HTTPResponse(status: 200)
        var other = response
        other.status = 404
        #expect(response.status == 200 && other.status == 404)
        #expect("\(other)" == "404 Not Found, 0 bytes")
    }
}
