import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct ValidationTests {
    @Test func aBadStatusKeepsTheReplyAndOutranksDecoding() async throws {
        let rig = try Rig(
            .json(
                #"{"email":["taken"]}"#, status: 400,
                headers: ["X-Id": "1", "Set-Cookie": "s=s3cret"]),
            .text("<html>", status: 502))
        let invalid = try await rig.failure(Endpoint<User>.post())
        #expect(invalid.kind == .status && invalid.status == 400 && invalid.mayHaveBeenSent)
        #expect(invalid.headers?["x-id"] == "1" && invalid.headers?["Set-Cookie"] == "REDACTED")
        #expect(try invalid.body(as: [String: [String]].self) == ["email": ["taken"]])

        let gateway = try await rig.failure(Endpoint<User>.post())
        #expect(gateway.kind == .status && gateway.status == 502 && gateway.body == Data("<html>"))
        #expect(throws: ClientError.self) { try gateway.body(as: Problem.self) }
    }

    @Test(arguments: [(403, "0", true), (429, "0", true), (403, "1", false), (404, "0", false)])
    func aSpentQuotaSaysHowLongToWait(status: Int, remaining: String, waits: Bool) async throws {
        let headers: HTTPHeaders = ["X-RateLimit-Remaining": remaining, "X-RateLimit-Reset": "90"]
        let rig = try Rig(ScriptedReply(status: HTTPStatus(status), headers: headers))
        let error = try await rig.failure(Endpoint<Void>.get().retry(.never))
        #expect(error.retryAfter == (waits ? .seconds(90) : nil))
    }

    @Test func onlyTheStartOfAFailedReplyIsRead() async throws {
        let endless = ScriptedReply(status: 400) { $0 < 100_000 ? Data(count: 10_000) : nil }
        let rig = try Rig(
            endless, .text("12345", status: 400).with(.close, at: .body(after: 2)), endless
        ) {
            $0.limits.errorBodyBytes = 1000
        }
        let long = try await rig.failure(Endpoint<Data>.get())
        #expect(long.kind == .status && long.body?.count == 1000 && long.isBodyTruncated)
        #expect(throws: ClientError.self) { try long.body(as: Data.self) }
        let cut = try await rig.failure(Endpoint<Data>.get())
        #expect(cut.kind == .status && cut.body == Data("12") && cut.isBodyTruncated)

        // The start must not pass for the whole, even if an interceptor forgives the status.
        let forgive = ClosureInterceptor { request, next in
            var response = try await next(request)
            response.status = 200
            return response
        }
        #expect(try await rig.failure(Endpoint<Data>.get().interceptor(forgive)).kind == .tooLarge)
    }

    @Test func aFailedStreamThatTricklesDoesNotHang() async throws {
        let clock = TestClock()
        let reads = Log<Void>()
        let trickle = AsyncStream<Data> {
            if reads.add(()) == 1 { return Data("no") }
            clock.advance(by: .seconds(1))
            return reads.all.count < 1000 ? Data(".") : nil
        }
        let stub = StubTransport { _ in HTTPResponse(status: 401, body: HTTPBody(trickle)) }
        let client = Client.test(url("https://h"), transport: stub) { $0.clock = clock }
        let error = try await clientError { try await client.stream(Endpoint<Void>.get()) { _ in } }
        #expect(
            error.status == 401 && error.isBodyTruncated && error.body?.prefix(3) == Data("no."))
        #expect(clock.now == .seconds(10))
    }

    @Test func statusesCanBeAcceptedAndRejected() async throws {
        let rig = try Rig(
            .text("gone", status: 404), .text("teapot", status: 418), ScriptedReply(status: 202)
        ) {
            $0.validation.statuses.insert(418)
        }
        #expect(
            try await rig.client.response(for: Endpoint<String>.get().accepting(404)).status == 404)
        #expect(try await rig.send(Endpoint<String>.get()) == "teapot")
        #expect(try await rig.failure(Endpoint<Void>.get().rejecting(202)).status == 202)
    }

    @Test func mediaTypesAreChecked() async throws {
        let rig = try Rig(.text("hi"), .text("hi"), ScriptedReply(status: 204))
        let error = try await rig.failure(Endpoint<String>.get().expecting(.json, "image/*"))
        #expect(
            error.kind == .validation
                && error.message.contains("application/json or image/*, but got text/plain"))
        #expect(try await rig.send(Endpoint<String>.get().expecting("text/*")) == "hi")
        try await rig.send(Endpoint<Void>.get().expecting(.json))
    }

    @Test func customChecksFailA200() async throws {
        let rig = try Rig(.json(#"{"result":[1]}"#), .json(#"{"code":10,"message":"expired"}"#))
        let endpoint = Endpoint<JSON>.get().validatingBody { _, body in
            if try JSON(parsing: body).contains("code") { throw Boom() }
        }
        #expect(try await rig.send(endpoint)["result"] == [1])
        let error = try await rig.failure(endpoint)
        #expect(error.kind == .validation && error.cause is Boom)
        #expect(try error.body(as: JSON.self)["message"] == "expired")
        #expect(
            try await rig.failure(Endpoint<Void>.get().validatingHead { _ in throw Boom() }).cause
                is Boom)
    }

    @Test(arguments: [ScriptedReply.Framing.length, .chunked, .untilClose])
    func theReplyLimitIsExact(framing: ScriptedReply.Framing) async throws {
        let rig = try Rig(
            ScriptedReply(body: .noise(300_000), framing: framing),
            ScriptedReply(body: .noise(300_001), framing: framing)
        ) {
            $0.limits.responseBytes = 300_000
        }
        #expect(try await rig.send(Endpoint<Data>.get()).count == 300_000)
        let error = try await rig.failure(Endpoint<Data>.get())
        #expect(error.kind == .tooLarge && error.status == 200 && error.attempts == 1)
        #expect(error.message.contains("limit of 300000 bytes"))
    }
}
