import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct AbsenceTests {
    private let user = Endpoint<User>.get().orNil(on: 404, 410)

    @Test func onlyTheNamedStatusesAreNil() async throws {
        let rig = try Rig(
            .json(User.bobJSON, status: 404), ScriptedReply(status: 410), .json(User.bobJSON),
            .text("no", status: 403), ScriptedReply())
        #expect(try await rig.send(user) == nil)
        #expect(try await rig.send(user) == nil)
        #expect(try await rig.send(user) == .bob)
        #expect(try await rig.failure(user).status == 403)
        #expect(try await rig.failure(user).kind == .decoding)
    }

    @Test func theErrorPageIsNeitherCheckedNorNeededWhole() async throws {
        let page = ScriptedReply.text("<html>", status: 404, headers: ["X-Id": "1"])
        let rig = try Rig(page, page.with(.close, at: .body(after: 2)))
        let strict = user.expecting(.json).unwrapping("data").retry(.never)
            .validatingBody { _, _ in throw Boom() }
        for _ in 0..<2 {
            let response = try await rig.client.response(for: strict)
            #expect(response.value == nil && response.status == 404)
            #expect(response.headers["X-Id"] == "1")
        }
        #expect(try await rig.failure(strict).kind == .validation)
    }

    @Test func anOptionalResultIsNotWrappedAgain() async throws {
        let rig = try Rig(ScriptedReply(status: 404), ScriptedReply(status: 410))
        let twice = user.orNil(on: 451)
        #expect(type(of: twice) == Endpoint<User?>.self)
        #expect(try await rig.send(twice) == nil)
        let find = rig.client.makeRequest(method: .get, endpoint: "x", response: User?.self)
            .with { $0.orNil(on: 410) }
        #expect(try await find() == nil)
        #expect(try await find() == .bob)
    }

    @Test func otherFailuresStillReachAnEither() async throws {
        let problem = #"{"detail":"no"}"#
        let rig = try Rig(.json(problem, status: 404), .json(problem, status: 400))
        let either = Endpoint<Either<User, Problem>>.get().orNil(on: 404)
        #expect(try await rig.send(either) == nil)
        #expect(try await rig.send(either) == .errorResponse(Problem(detail: "no")))
    }

    @Test func aStreamStillFails() async throws {
        let rig = try Rig(ScriptedReply(status: 404))
        let error = try await clientError { try await rig.client.stream(user) { _ in } }
        #expect(error.kind == .status && rig.requests.count == 1)
    }

    @Test func anotherCallsStatusIsNotThisOnes() async throws {
        let rig = try Rig(ScriptedReply(status: 404))
        let lookUp = ClosureInterceptor { request, next in
            try await rig.send(Endpoint<Void>.get("key"))
            return try await next(request)
        }
        #expect(try await rig.failure(user.interceptor(lookUp)).kind == .interceptor)
    }
}
