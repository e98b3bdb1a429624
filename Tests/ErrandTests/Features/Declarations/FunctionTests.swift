import Errand
import ErrandTesting
import Foundation
import Testing

final class Pet: Reflection {
    var name = ""
}

extension RequestArgument where Value == Range<Int> {
    fileprivate static var rows: RequestArgument {
        RequestArgument { rows, endpoint in
            endpoint.query("offset", rows.lowerBound).query("limit", rows.count)
        }
    }
}

@Suite struct FunctionTests {
    @Test func optionalArgumentsAreLeftOutAndKindsCanBeAdded() async throws {
        let rig = try Rig()
        let post = rig.client.makeRequest(
            method: .post, endpoint: "x", args: .rows, .query([String: Int]?.self),
            .header("X-A", String?.self), .body(Data?.self),
            response: User.self)
        #expect(try await post(10..<15, nil, nil, nil) == .bob)
        try await post(0..<1, ["a": 1], "a", Data("raw"))
        #expect(rig.requests.map(\.target) == ["/x?offset=10&limit=5", "/x?offset=0&limit=1&a=1"])
        #expect(
            rig.requests.map(\.text) == ["", "raw"]
                && rig.requests.map { $0.headers["X-A"] } == [nil, "a"])
    }

    @Test func objectsArraysAndNothing() async throws {
        let rig = try Rig(
            .json("[\(User.bobJSON)]"), .json(User.bobJSON, status: 404), .text("ignored"))
        #expect(
            try await rig.client.makeRequest(method: .get, endpoint: "x", response: [User].self)()
                == [.bob])
        let lenient = rig.client.makeRequest(
            method: .get, endpoint: "y", response: Response<User>.self
        ).with { $0.accepting(404) }
        let response = try await lenient()
        #expect(
            response.value == .bob && !response.status.isSuccess
                && response.request.url.path == "/y")
        try await rig.client.makeRequest(method: .get, endpoint: "x", response: Void.self)()
        #expect(rig.requests.count == 3)
    }

    @Test func eachCallReadsTheBaseURLWhenItStarts() async throws {
        let rig = try Rig()
        let get = rig.client.makeRequest(method: .get, endpoint: "x", response: Void.self)
        try await get()
        await rig.client.update { $0.baseURL.append(path: "v2") }
        try await get()
        #expect(rig.requests.map(\.target) == ["/x", "/v2/x"])
    }

    @MainActor @Test func aClassModelIsCopiedAtTheCall() async throws {
        let rig = try Rig(always: { .json($0.text) })
        let save = rig.client.makeRequest(
            method: .put, endpoint: "x", args: .body(Pet.self), response: Pet.self)
        let pet = Pet()
        pet.name = "Rex"
        let later = save.endpoint(pet)
        pet.name = "Max"
        #expect(try await save(pet).name == "Max")
        #expect(try await rig.send(later).name == "Rex")
    }

    @Test func mistakesNameTheEndpointAndTheParameter() async throws {
        let rig = try Rig()
        let missing = rig.client.makeRequest(
            method: .get, endpoint: "users/{id}", response: Void.self)
        let extra = rig.client.makeRequest(
            method: .get, endpoint: "users", args: .path("id", Int.self), response: Void.self)
        let twice = rig.client.makeRequest(
            method: .put, endpoint: "users", args: .body(User.self), .body(Int.self),
            response: Void.self)
        #expect(
            try await clientError { try await missing() }.description
                == "GET users/{id} failed: the placeholder {id} has no value")
        #expect(
            try await clientError { try await extra(1) }.description
                == #"GET users failed: the path value "id" has no placeholder"#)
        let error = try await clientError { try await twice(.bob, 1) }
        #expect(
            error.endpoint?.name == "PUT users"
                && error.message.contains("User (argument 1) with a body of type Int (argument 2)"))
        #expect(rig.server.connectionCount == 0)
    }

    @Test func performBlocksAThreadOfItsOwn() async throws {
        let rig = try Rig(.json(User.bobJSON), ScriptedReply(status: 404))
        let get = rig.client.makeRequest(
            method: .get, endpoint: "{id}", args: .path("id", Int.self), response: User.self)
        let results = Log<Result<User, any Error>>()
        Thread.detachNewThread {
            for id in 1...2 { results.add(Result { try get.perform(id) }) }
        }
        try await waitUntil("both calls return") { results.all.count == 2 }
        #expect(try results.all[0].get() == .bob && rig.requests.map(\.path) == ["/1", "/2"])
        #expect(#expect(throws: ClientError.self) { try results.all[1].get() }?.status == 404)
    }
}
