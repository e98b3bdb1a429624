import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct LoopbackServerTests {
    @Test func theScriptComesBeforeTheHandler() async throws {
        let server = try LoopbackServer(.text("scripted"))
        let client = Client.test(server.url)
        #expect(try await client.send(Endpoint<String>.get()) == "scripted")
        #expect(try await clientError { try await client.send(Endpoint<Void>.get()) }.status == 501)
        #expect(server.requests.count == 2)
    }

    @Test(arguments: [ScriptedReply.Phase.request, .requestBody])
    func anEarlyFaultActsBeforeTheRequestIsRead(phase: ScriptedReply.Phase) async throws {
        let rig = try Rig(ScriptedReply().with(.close, at: phase))
        #expect(
            try await rig.failure(Endpoint<Void>.post().body("a").retry(.never)).kind == .connection
        )
        #expect(rig.requests.isEmpty)
    }

    @Test(arguments: [ScriptedReply.Phase.request, .requestBody, .head, .midHead, .body(after: 2)])
    func aDripLosesNothing(phase: ScriptedReply.Phase) async throws {
        let rig = try Rig(.text("pong").with(.drip(bytes: 3, every: .milliseconds(1)), at: phase))
        #expect(
            try await rig.send(
                Endpoint<String>.post().body(HTTPBody.oneShot([Data("pi"), Data("ng")]))) == "pong")
        #expect(rig.requests.map(\.text) == ["ping"])
    }

    @Test func closingAfterAReplyMakesTheClientReconnect() async throws {
        let rig = try Rig(ScriptedReply().with(.close, at: .end))
        try await rig.send(Endpoint<Void>.get())
        try await rig.server.waitForDisconnection()
        #expect(try await rig.wire(.post()).connection == 1)
    }

    @Test func aRequestGivesItsQueryAndFormValues() async throws {
        let rig = try Rig()
        let post = Endpoint<Void>.post().query("q", "a+b &é").query("id", [2, 1])
        let form = try await rig.wire(post.field("user name", "b=c d").format(.urlEncoded))
        #expect(form.query("q") == "a+b &é" && form.query("id") == "2")
        #expect(form.formField("user name") == "b=c d")
        #expect(form.query("user name") == nil && form.formField("q") == nil)
        #expect(try await rig.wire(post.body("a=1")).formField("a") == nil)
    }

    @Test func waitingGivesUp() async {
        await #expect(throws: TestKitError.self) {
            try await waitUntil("never", timeout: .milliseconds(5)) { false }
        }
    }
}
