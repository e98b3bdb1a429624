import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct StubTests {
    func client(_ stub: StubTransport, _ configure: Configure = { _ in }) -> Client {
        .test(url("https://h/api"), transport: stub, configure)
    }

    @Test(arguments: [
        ("/api/users/{id}", "users/7", true), ("users/*", "users/7", true),
        ("/users/7", "users/7", false),
        ("users/{id}", "users/7/posts", false), ("users/{id}", "users/", false),
        ("sers/7", "users/7", false),
        ("/api/**/c", "a/b/c", true), ("/**", "a/b", true),
        ("files/{name}.json", "files/a.json", true),
        ("files/{name}.json", "files/a.xml", false), ("a b", "a%20b", true),
        ("s?q=a b", "s?p=1&q=a%20b", true),
        ("s?q=a", "s?q=b", false), ("https://h/api/x", "x", true),
        ("https://other/api/x", "x", false),
    ])
    func patterns(pattern: String, path: String, matches: Bool) async throws {
        let stub = StubTransport.dryRun()
        await stub.on(.get, pattern, .text("stub"))
        #expect(try await client(stub).send(Endpoint<String>.get(path)) == (matches ? "stub" : ""))
        #expect(try await client(stub).send(Endpoint<String>.post(path)) == "")
    }

    @Test func aSequenceRunsThroughRetryAndValidationAsItWouldLive() async throws {
        let stub = StubTransport()
        await stub.on(
            .get, "x", .status(500), .failure(.connection), .json(User.bobJSON),
            .json(#"{"detail":"No"}"#, status: 404))
        #expect(try await client(stub).response(for: Endpoint<User>.get()).attempts == 3)
        for _ in 0..<2 {
            #expect(
                try await clientError { try await client(stub).send(Endpoint<User>.get()) }.body(
                    as: Problem.self
                ).detail == "No")
        }
        await stub.on(.get, "x", .failure(Boom()))
        #expect(
            try await clientError { try await client(stub).send(Endpoint<User>.get()) }.cause
                is Boom)
    }

    @Test func aClosureGetsThePlaceholders() async throws {
        let stub = StubTransport()
        await stub.on(.put, "users/{id}") { request, values in
            .text("\(values["id"]!) \(request.body.data!.text)")
        }
        let endpoint = Endpoint<String>(.put, "users/{id}").path("id", "a/b").body(
            HTTPBody.oneShot([Data("body")]))
        #expect(try await client(stub).send(endpoint) == "a/b body")
    }

    @Test func aDelayCanMeetTheDeadline() async throws {
        let clock = TestClock(skipsSleeps: true)
        let stub = StubTransport(clock: clock)
        await stub.on(
            .get, "x", .text("late").delayed(by: .seconds(100)),
            .text("later").delayed(by: .seconds(200)))
        let client = client(stub) { $0.clock = clock }
        #expect(
            try await client.send(Endpoint<String>.get()) == "late" && clock.now == .seconds(100))
        #expect(
            try await clientError { try await client.send(Endpoint<String>.get()) }.timeout == .call
        )
    }

    @Test func anUnmatchedRequestShowsTheNearestStub() async throws {
        let stub = StubTransport()
        let endpoint = Endpoint<Void>.get("users/7").query("token", "s3cret")
        #expect(
            try await clientError { try await client(stub).send(endpoint) }.message.hasSuffix(
                "there are no stubs"))
        await stub.on(.get, "/api/teams/{team}/members", .status(200))
        await stub.on(.get, "/api/user/{id}", .status(200))
        await stub.on(.delete, "/api/sessions", .status(200))
        let error = try await clientError { try await client(stub).send(endpoint) }
        #expect(
            error.kind == .unmatchedRequest && error.attempts == 1
                && !error.description.contains("s3cret"))
        #expect(
            error.message == "no stub matches GET /api/users/7; the nearest is GET /api/user/{id}")
    }

    @Test func aDryRunSeesTheTypedArguments() async throws {
        struct Find: Parameters { @Query var page: Int }
        struct API: Service { @Get("x") var find: @Sendable (Find) async throws -> String }
        struct Fetch: APIRequest {
            typealias Output = String
            let id: UUID
            var route: Route { "x/\(id)" }
        }
        let stub = StubTransport.dryRun()
        let client = client(stub)
        let rename = client.makeRequest(
            method: .put, endpoint: "x/{id}", args: .path("id", Int.self), .query("q", Bool?.self),
            .body(Pet.self), response: String.self)
        let other = client.makeRequest(method: .put, endpoint: "x/1", response: User?.self)
        await stub.on(rename) { request, id, flag, pet in
            .text("\(id + 1) \(flag == nil) \(pet.name) \(request.url.path)")
        }
        await stub.on(Find.self) { _, find in .text("page \(find.page + 1)") }
        await stub.on(Fetch.self) { _, fetch in .text(fetch.id.uuidString) }

        let pet = Pet()
        pet.name = "Rex"
        let id = UUID()
        #expect(try await rename.with { $0.retry(.never) }(1, nil, pet) == "2 true Rex /api/x/1")
        #expect(try await client.create(API.self).find(Find(page: 2)) == "page 3")
        #expect(try await client.send(Fetch(id: id)) == id.uuidString)
        #expect(try await other() == nil)
    }
}
