import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct DefaultParameterTests {
    struct Device: Encodable {
        var deviceID: Int
        var name = "default"
    }

    @Test func bodyDefaultsAreComputedForEachCallAndLoseToItsOwn() async throws {
        let calls = Log<Void>()
        let rig = try Rig {
            $0.keys = .snakeCase
            $0.defaults.body = { Device(deviceID: calls.add(())) }
        }
        let cases: [(Endpoint<Void>, String)] = [
            (
                .post().body(["name": 18_035_768_958_676_993]),
                #"{"name":18035768958676993,"device_id":1}"#
            ),
            (.post().body(["name": nil] as JSON), #"{"name":null,"device_id":2}"#),
            (.post().body(Pet()), #"{"name":"","device_id":3}"#),
            (.post().field("name", ["x": 1]).format(.urlEncoded), "name%5Bx%5D=1&device_id=4"),
            (.post(), #"{"device_id":5,"name":"default"}"#),
            (.post().format(.urlEncoded), "device_id=6&name=default"),
            (.post().body([1]), "[1]"), (.post().body("raw"), "raw"), (.get(), ""),
        ]
        for (endpoint, text) in cases { #expect(try await rig.wire(endpoint).text == text) }
        let multipart = try await rig.wire(.post().part("name", data: Data("own"))).text
        #expect(
            multipart.contains("name=\"device_id\"\r\n\r\n9\r\n") && multipart.contains("own")
                && !multipart.contains("default"))
    }

    @Test func aDefaultDoesNotOverwriteWhatAPatchLeavesAlone() async throws {
        let rig = try Rig { $0.defaults.body = { Device(deviceID: 1) } }
        let patch = Endpoint<Void>(.patch, "x").mergePatch(
            from: User.bob, to: User(id: 8, name: "Bob"))
        #expect(try await rig.wire(patch).text == #"{"id":8,"deviceID":1}"#)
    }

    @Test func queryDefaultsLoseToTheCallsOwnAndStayAtHome() async throws {
        let other = try Rig()
        let rig = try Rig {
            $0.defaults.query = { ["a": "d", "b": "d"] }
            $0.defaults.body = { ["key": "k"] }
        }
        #expect(try await rig.wire(.get("x").query("b", 1)).target == "/x?b=1&a=d")
        #expect(try await rig.wire(.get("x?a=1")).target == "/x?a=1&b=d")
        #expect(
            try await rig.wire(Endpoint(.get, url: rig.server.url.appending(path: "signed"))).target
                == "/signed")
        try await rig.send(Endpoint<Void>.post().configured { $0.baseURL = other.server.url })
        #expect(other.requests.map { $0.target + $0.text } == ["/x"])
    }

    @Test func aProviderThatFailsFailsTheCall() async throws {
        let rig = try Rig { $0.defaults.body = { throw Boom() } }
        #expect(try await rig.failure(Endpoint<Void>.post()).cause is Boom)
        #expect(
            try await rig.failure(
                Endpoint<Void>.post().body(User.bob).configured { $0.defaults.body = { 1 } }
            ).kind == .encoding)
    }
}

@Suite struct ReplyModelTests {
    struct Version: ReplyModel {
        let text: String

        static func make(from reply: BufferedReply) -> Version {
            Version(text: "\(reply.response.headers["X-V"] ?? "")/\(reply.data.text)")
        }
    }

    struct Stamped: Decodable, ReplyModel {
        var name: String
        var status: Int?

        static func validateHead(_ head: HTTPResponse.Head) throws {
            if head.headers.contains("X-Stale") { throw Boom() }
        }

        mutating func didArrive(in reply: BufferedReply) { status = reply.response.status.code }
    }

    @Test func aTypeBuildsItself() async throws {
        #expect(
            try await Rig(.text("b", headers: ["X-V": "a"])).send(Endpoint<Version>.get()).text
                == "a/b")
    }

    @Test func aTypeVetsTheHeadAndIsToldWhenItArrives() async throws {
        let rig = try Rig(
            .json(User.bobJSON, status: 201), .text("junk", headers: ["X-Stale": "1"]),
            ScriptedReply(status: 204))
        #expect(try await rig.send(Endpoint<Stamped>.get()).status == 201)
        let error = try await rig.failure(Endpoint<Stamped>.get())
        #expect(error.kind == .validation && error.cause is Boom && error.status == 200)
        #expect(try await rig.send(Endpoint<Stamped?>.get()) == nil)
        #expect(try await rig.send(Endpoint<Response<Stamped?>>.get()).value?.status == 200)
    }

    @Test func whatAWrapperHoldsIsCheckedBeforeSending() async throws {
        struct Opaque {}
        let rig = try Rig()
        #expect(
            try await rig.failure(Endpoint<Response<Either<User, Opaque>>>.post()).kind
                == .noSerializer)
        #expect(rig.server.connectionCount == 0)
    }
}
