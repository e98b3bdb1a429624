import Errand
import ErrandTesting
import Foundation
import Testing

private struct Table: Sendable {
    var rows: [String]
}

private struct TableSerializer: ValueSerializer {
    let mediaType: MediaType = "text/csv"

    func encode(_ table: Table) -> Data { Data(table.rows.joined(separator: "\n")) }
    func decode(_ data: Data) -> Table { Table(rows: data.text.components(separatedBy: "\n")) }
}

private struct Send<Value: Sendable>: Parameters {
    @Body var value: Value
}

private struct SavePet: Parameters {
    @Body var pet: Pet
}

private enum CookiePlace: ParameterPlace {
    static func add(
        _ value: some Encodable & Sendable, named name: String, to endpoint: Endpoint<Void>
    ) -> Endpoint<Void> {
        endpoint.header("Cookie", "\(name)=\(value)")
    }
}

private struct Visit: Parameters, Equatable {
    @NamedParameter<CookiePlace, Int> var visits: Int
}

private struct Users: Service {
    @Get("me") var me: @Sendable () async throws -> User
    @Get("me") var whole: @Sendable () async throws -> Response<User>
    @Get("me") var either: @Sendable () async throws -> Either<User, Problem>
    @Get("me", with: { $0.unwrapping("data") }) var wrapped:
        @Sendable () async throws -> Response<Either<User, Problem>>
    @Get("me", with: { $0.retry(.never).timeout(.milliseconds(1500)) }) var hasty:
        @Sendable () async throws -> User
    @Get("me", with: { $0.unauthenticated() }) var anonymous: @Sendable () async throws -> User
    @Put("table") var table: @Sendable (Send<Table>) async throws -> Table
    @Put("maybe") var maybe: @Sendable (Send<User?>) async throws -> Void
    @Put("pet") var save: @Sendable (SavePet) async throws -> Pet
    @Get("visit") var visit: @Sendable (Visit) -> Endpoint<User>
}

private struct Everything: Service {
    var users = Users()
}

@Suite struct ServiceTests {
    @Test func resultTypes() async throws {
        let problem = #"{"detail":"No"}"#
        let rig = try Rig(
            .json(User.bobJSON, headers: ["X-A": "1"]), .json(User.bobJSON),
            ScriptedReply(status: 503), .json(problem, status: 404),
            .text("<html>", status: 400), ScriptedReply(status: 400), .json(problem),
            .json(problem, status: 409),
            .json(#"{"data":\#(User.bobJSON)}"#))
        let api = rig.client.create(Everything.self).users
        #expect(try await api.whole().headers["X-A"] == "1")
        #expect(try await api.either() == .response(.bob))
        #expect(try await api.either() == .errorResponse(Problem(detail: "No")))
        for kind in [ClientError.Kind.status, .status, .decoding] {
            #expect(try await clientError { _ = try await api.either() }.kind == kind)
        }
        let conflict = try await api.wrapped()
        #expect(conflict.status == 409 && conflict.value == .errorResponse(Problem(detail: "No")))
        #expect(try await api.wrapped().value == .response(.bob) && rig.requests.count == 9)
    }

    @Test func optionsBelongToOneEndpoint() async throws {
        let clock = TestClock()
        let rig = try Rig(ScriptedReply(status: 503), ScriptedReply().with(.stall, at: .head)) {
            $0.clock = clock
        }
        let api = rig.client.create(Users.self)
        #expect(try await clientError { _ = try await api.hasty() }.attempts == 1)
        async let failure = clientError { _ = try await api.hasty() }
        try await rig.server.waitForRequests(2)
        clock.advance(by: .seconds(2))
        #expect(try await failure.timeout == .call)
    }

    @Test func anEndpointCanGoWithoutTheSessionsToken() async throws {
        let rig = try Rig { $0.authentication = .bearer(token: "t") }
        let api = rig.client.create(Users.self)
        _ = try await (api.me(), api.anonymous())
        #expect(rig.requests.map { $0.headers["Authorization"] } == ["Bearer t", nil])
    }

    @Test func assigningAClosureMocksOneEndpointOfOneCopy() async throws {
        let rig = try Rig()
        let real = rig.client.create(Users.self)
        var mock = real
        mock.me = { throw Boom() }
        mock.whole = { Response(User(id: 1, name: "Mock"), status: 201) }
        await #expect(throws: Boom.self) { try await mock.me() }
        #expect(try await mock.whole().status == 201 && rig.requests.isEmpty)
        #expect(try await real.me() == .bob)
        #expect(try await mock.either() == .response(.bob) && rig.requests.count == 2)
    }

    @MainActor @Test func bodiesOfEveryKind() async throws {
        let rig = try Rig(always: { .text($0.text) })
        await rig.client.register(TableSerializer())
        let api = rig.client.create(Users.self)
        #expect(try await api.table(Send(value: Table(rows: ["a", "b"]))).rows == ["a", "b"])
        try await api.maybe(Send(value: nil))

        let pet = Pet()
        pet.name = "Rex"
        let parameters = SavePet(pet: pet)
        pet.name = "Max"
        parameters.pet.name = "Bo"
        #expect(try await api.save(parameters).name == "Rex")
        #expect(rig.requests.map(\.text) == ["a\nb", "", #"{"name":"Rex"}"#])
    }

    @Test func aServiceCanHandOutEndpointsAndTakeNewPlaces() async throws {
        let rig = try Rig()
        #expect(try await rig.send(Users().visit(Visit(visits: 3))) == .bob)
        #expect(rig.requests.map { $0.headers["Cookie"] } == ["visits=3"])
    }

    @Test func mistakesNameTheEndpointAndTheParameter() async throws {
        struct Misnamed: Parameters {
            @Path var id = 1
            @Path var userID = 1
        }
        struct Unmarked: Parameters { var page = 1 }
        struct Twice: Parameters {
            @Body var first = 1
            @Body var second = "2"
        }
        struct Broken: Service {
            @Get("users/{id}") var missing: @Sendable () async throws -> Void
            @Get("users/{id}") var misnamed: @Sendable (Misnamed) async throws -> Void
            @Get("users") var unmarked: @Sendable (Unmarked) async throws -> Void
            @Put("users") var twice: @Sendable (Twice) async throws -> Void
        }
        let rig = try Rig()
        let api = rig.client.create(Broken.self)
        let cases: [(() async throws -> Void, String)] = [
            (
                { try await api.missing() },
                "GET users/{id} failed: the placeholder {id} has no value"
            ),
            (
                { try await api.misnamed(Misnamed()) },
                #"GET users/{id} failed: the path value "userID" has no placeholder"#
            ),
            (
                { try await api.unmarked(Unmarked()) },
                "GET users failed: Unmarked.page is not marked"
            ),
            (
                { try await api.twice(Twice()) },
                #"PUT users failed: no serializer encodes a body of type Int ("first") with a body of type String ("second")"#
            ),
            (
                { try await Broken().twice(Twice()) },
                "PUT users failed: the service has no client; make it with client.create"
            ),
        ]
        for (call, start) in cases {
            let error = try await clientError(call)
            #expect(error.description.hasPrefix(start), "\(error)")
        }
        #expect(rig.server.connectionCount == 0)
    }
}
