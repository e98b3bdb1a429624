import Errand
import ErrandTesting
import Foundation
import Testing

private struct Profile: Codable, Equatable, Sendable {
    var userID: Int
    var pictureURL: URL?
    var prices: [String: Int] = [:]
}

/// A client in snake case whose server gives one reply to everything.
private struct Fixture {
    let stub: StubTransport
    let client: Client

    init(_ reply: String = "", status: HTTPStatus = 200) {
        stub = StubTransport { _ in HTTPResponse(status: status, body: HTTPBody(reply)) }
        client = Client(host: "api.example.com", transport: stub) {
            $0.keys = .snakeCase
            $0.logging = .off
        }
    }

    func get<Value: Sendable>(_ type: Value.Type) async throws -> Value {
        try await client.send(Endpoint<Value>(.get, "things"))
    }

    func sent(_ change: (Endpoint<Void>) -> Endpoint<Void>) async throws -> (
        text: String, type: String?
    ) {
        try await client.send(change(Endpoint(.patch, "things")))
        let request = try #require(await stub.requests.last)
        return (
            String(decoding: request.body.data ?? Data(), as: UTF8.self),
            request.headers["Content-Type"]
        )
    }
}

@Suite struct ClientJSONTests {
    @Test func datesInTwoSpellingsDecodeByDefault() async throws {
        let dates = try await Fixture(
            #"["2022-11-15T02:17:27Z","2022-04-20T10:57:26.413878+02:00"]"#
        )
        .get([Date].self)
        #expect(
            dates.map { ($0.timeIntervalSince1970 * 1e6).rounded() } == [
                1_668_478_647e6, 1_650_445_046_413_878,
            ])
    }

    @Test func snakeCaseRoundTripsAndLeavesDictionaryKeysAlone() async throws {
        let text =
            #"{"user_id":18035768958676993,"picture_url":"https://h/a","prices":{"pro_monthly":9}}"#
        let fixture = Fixture(text)
        let profile = try await fixture.get(Profile.self)
        #expect(profile.userID == 18_035_768_958_676_993 && profile.prices == ["pro_monthly": 9])
        #expect(try await fixture.sent { $0.body(profile) } == (text, "application/json"))

        let dynamic = try await fixture.get(JSON.self)
        #expect(try await fixture.sent { $0.body(dynamic) }.text == text)
    }

    @Test func aPatchClearsOneFieldAndLeavesAnother() async throws {
        struct Change: Encodable, Sendable {
            var title: PatchValue<String> = .absent
            var dueAt: PatchValue<Date> = .absent
        }
        #expect(
            try await Fixture().sent { $0.body(Change(dueAt: .null)) }.text == #"{"due_at":null}"#)
    }

    @Test func aMergePatchSendsOnlyWhatChanged() async throws {
        let old = Profile(
            userID: 18_035_768_958_676_992, pictureURL: URL(string: "https://h/a"), prices: ["a": 1]
        )
        let new = Profile(userID: 18_035_768_958_676_993, prices: ["a": 1, "proPlan": 2])
        #expect(
            try await Fixture().sent { $0.mergePatch(from: old, to: new) } == (
                #"{"user_id":18035768958676993,"prices":{"proPlan":2},"picture_url":null}"#,
                "application/merge-patch+json"
            ))
    }

    @Test func anUnknownEnumValueIsKeptAndWrittenBack() async throws {
        enum State: String { case open }
        let fixture = Fixture(#"["open","snoozed"]"#)
        let states = try await fixture.get([OpenEnum<State>].self)
        #expect(try await fixture.sent { $0.body(states) }.text == #"["open","snoozed"]"#)
    }

    @Test func oneBadElementFailsTheCallUnlessTheListIsLossy() async throws {
        let fixture = Fixture(#"[1,"two",3]"#)
        let error = await #expect(throws: ClientError.self) { try await fixture.get([Int].self) }
        #expect(
            error?.kind == .decoding
                && error?.description.contains("at [1]: Expected an integer") == true)
        let list = try await fixture.get(LossyList<Int>.self)
        #expect(list == [1, 3] && list.failures.map(\.index) == [1])
    }

    @Test func aDecodingErrorNamesTheEndpointAndThePath() async {
        struct Owner: Decodable { var login: String }
        struct Item: Decodable { var owner: Owner }
        let good = String(repeating: #"{"owner":{"login":"a"}},"#, count: 3)
        let client = Fixture(#"{"results":[\#(good){"owner":{}}]}"#).client
        let error = await #expect(throws: ClientError.self) {
            try await client.send(Endpoint<[Item]>(.get, "search").unwrapping("results"))
        }
        #expect(error?.description.contains("GET search") == true)
        #expect(error?.description.contains("results[3].owner.login is missing") == true)
    }

    @Test func aKeyPathUnwrapsAnEnvelope() async throws {
        let client = Fixture(#"{"result":[1],"theData":{"name":"Bob","none":null}}"#).client
        #expect(try await client.send(Endpoint<[Int]>(.get, "a").unwrapping("result")) == [1])
        #expect(
            try await client.send(Endpoint<[Int]>(.get, "a").map(\.count).unwrapping("result")) == 1
        )
        #expect(
            try await client.send(Endpoint<String>(.get, "a").unwrapping("theData", "name"))
                == "Bob")
        #expect(
            try await client.send(
                Endpoint<String?>(.get, "a").unwrapping("theData").unwrapping("name")) == "Bob")
        #expect(
            try await client.send(Endpoint<Profile?>(.get, "a").unwrapping("theData", "none"))
                == nil)
        #expect(
            try await Fixture().client.send(Endpoint<Profile?>(.get, "a").unwrapping("result"))
                == nil)
        try await client.send(Endpoint<Void>(.get, "a").unwrapping("result"))
    }

    @Test func failuresSeeTheWholeEnvelope() async throws {
        struct Problem: Decodable, Error, Equatable { var code: Int }
        let text = #"{"code":10,"message":"expired"}"#
        let endpoint = Endpoint<[Int]?>(.get, "a").unwrapping("result")

        let missing = await #expect(throws: ClientError.self) {
            try await Fixture(text).client.send(endpoint)
        }
        #expect(missing?.description.contains("result is missing") == true)

        let checked = await #expect(throws: ClientError.self) {
            try await Fixture(text).client.send(
                endpoint.validatingBody { _, data in
                    if let problem = try? JSONCoder().decode(Problem.self, from: data) {
                        throw problem
                    }
                })
        }
        #expect(checked?.cause as? Problem == Problem(code: 10))

        let refused = await #expect(throws: ClientError.self) {
            try await Fixture(text, status: 400).client.send(endpoint)
        }
        #expect(try refused?.body(as: Problem.self) == Problem(code: 10))
    }

    @Test func foundationsCodersCanBePluggedIn() async throws {
        struct Event: Codable, Sendable { var startsAt: Date }
        let fixture = Fixture(#"{"startsAt":1,"next":{"startsAt":2}}"#)
        await fixture.client.register(
            JSONSerializer(decoder: JSONDecoder(), encoder: JSONEncoder()), priority: -150)

        let event = try await fixture.get(Event.self)
        let next = try await fixture.client.send(Endpoint<Event>(.get, "a").unwrapping("next"))
        #expect([event, next].map(\.startsAt.timeIntervalSinceReferenceDate) == [1, 2])
        #expect(try await fixture.sent { $0.body(event) }.text == #"{"startsAt":1}"#)
        #expect(
            try await fixture.sent { $0.mergePatch(from: event, to: next) }.text
                == #"{"startsAt":2}"#)
        #expect(try await fixture.get(String.self).hasPrefix("{"))
    }
}
