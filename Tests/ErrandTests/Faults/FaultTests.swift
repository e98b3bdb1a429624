#if os(Linux)
import Errand
import ErrandFaults
import ErrandTesting
import Foundation
import Testing

/// Each fault by itself.
@Suite struct FaultTests {
    static let methods: [HTTPMethod] = [.get, .post]

    let server: FaultServer
    let ledger = Ledger(calls: 8)

    init() throws {
        server = try FaultServer(calls: 8)
    }

    func caller() -> Caller { Caller(server.main.url, ledger: ledger) }

    /// Once the connections are closed, no request is still on its way to be counted.
    func audit(sourceLocation: SourceLocation = #_sourceLocation) async throws {
        try await server.main.waitForDisconnection()
        #expect(ledger.violations(arrivals: server.arrivals) == [], sourceLocation: sourceLocation)
    }

    @Test(arguments: FaultCase.all, methods)
    func aFaultEndsItsCallAsTheCatalogueSays(fault: FaultCase, method: HTTPMethod) async throws {
        let index = FaultCase.index(of: fault.description)
        let plain = Trial(Order(0, method, fault: index))
        var streamed = Trial(Order(1, method, fault: index))
        streamed.style = .stream
        var large = Trial(Order(2, method, fault: index))
        if !fault.needsSmallBodies {
            (large.order.replySize, large.order.uploadSize) = (
                400_000, method == .post ? 99_000 : 0
            )
        }
        for trial in [plain, streamed, large] { await caller().make(trial) }
        do {
            let reusing = caller()
            await reusing.make(Trial(Order(3)))
            await reusing.make(Trial(Order(4, method, fault: index)))
        }
        try await audit()
        #expect(ledger.ended == 5)

        // A call can run out of time before the server has read its request.
        if case .timeout = fault.outcome { return #expect(server.arrivals.allSatisfy { $0 <= 1 }) }
        let isTransient = fault.outcome == .error(.connection) || fault.description == "a 503"
        #expect(server.arrivals[0] == (isTransient && method == .get ? 3 : 1))
    }

    /// These act as the connection is accepted, when the server cannot know which call it is for.
    @Test(
        arguments: [
            (ScriptedReply.Fault.close, Ending.error(.connection)), (.reset, .error(.connection)),
            (.stall, .timeout(.idle)),
        ], methods)
    func aFaultBeforeAnyByte(row: (ScriptedReply.Fault, Ending), method: HTTPMethod) async throws {
        let rig = try Rig(ScriptedReply().with(row.0, at: .request)) {
            $0.retry = .never
            if row.1 == .timeout(.idle) { $0.timeouts.idle = .milliseconds(40) }
        }
        let error = try await rig.failure(Endpoint<Data>(method, "x"))
        #expect(Ending(.failure(error), expecting: Data()) == row.1 && rig.requests.isEmpty)
    }

    @Test(arguments: ["close after the reply", "reset after the reply"], methods)
    func aConnectionThatDiedWhileIdleIsNotUsed(fault: String, method: HTTPMethod) async throws {
        do {
            let caller = Caller(server.main.url, ledger: ledger) { $0.retry = .never }
            await caller.make(Trial(Order(0, fault: FaultCase.index(of: fault))))
            try await server.main.waitForDisconnection()
            #expect(await caller.make(Trial(Order(1, method))) == .value)
        }
        try await audit()
        #expect(server.main.connectionCount == 2)
    }

    @Test(
        arguments: ["close at the request", "reset at the request", "close before the head"],
        methods)
    func aConnectionThatDiesAsItIsReused(fault: String, method: HTTPMethod) async throws {
        var trial = Trial(Order(1, method, fault: FaultCase.index(of: fault)))
        trial.order.isFleeting = true
        do {
            let caller = caller()
            await caller.make(Trial(Order(0)))
            #expect(await caller.make(trial) == (method == .get ? .value : .error(.connection)))
        }
        try await audit()
        #expect(server.arrivals[1] == (method == .get ? 2 : 1))
    }

    @Test(arguments: methods) func aConnectionThatWentSilentCostsOneCall(method: HTTPMethod)
        async throws
    {
        let rig = try Rig(ScriptedReply().with(.stall, at: .end))
        try await rig.send(Endpoint<Void>.get())
        let error = try await rig.failure(
            Endpoint<Void>(method, "x").configured { $0.timeouts.idle = .milliseconds(40) })
        #expect(error.timeout == .idle && error.mayHaveBeenSent)
        #expect(try await rig.wire(Endpoint(method, "x")).connection == 1)
    }

    @Test(arguments: [ScriptedReply.Framing.length, .chunked])
    func errorsInCollectingAStreamSayThatItWasSent(framing: ScriptedReply.Framing) async throws {
        let rig = try Rig(ScriptedReply(body: Data(count: 20), framing: framing))
        try await rig.client.stream(Endpoint<Void>.post()) { response in
            let large = try await clientError { _ = try await response.body.collect(upTo: 10) }
            #expect(
                large.kind == .tooLarge && large.mayHaveBeenSent && large.endpoint?.name == "POST x"
            )
            _ = try? response.body.open()
            let again = try await clientError { _ = try response.body.open() }
            #expect(again.kind == .body && again.mayHaveBeenSent && again.status == 200)
        }
        #expect(rig.requests.count == 1)
    }

    @Test(arguments: methods)
    func whatAServerSaysOnAnIdleConnectionIsNoReply(method: HTTPMethod) async throws {
        let farewell = Data("HTTP/1.1 408 Request Timeout\r\nContent-Length: 0\r\n\r\n")
        let rig = try Rig(
            ScriptedReply(headers: ["Content-Length": "2"], body: Data("hi") + farewell)
                .with(.delay(.milliseconds(100)), at: .body(after: 2)).with(.close, at: .end)
        ) { $0.retry = .never }
        try await rig.send(Endpoint<Void>.get())
        try await rig.server.waitForDisconnection()
        #expect(try await rig.send(Endpoint<User>(method, "x")) == .bob && rig.requests.count == 2)
    }

    @Test func theNextCallDoesNotGetASurplusReply() async throws {
        let caller = caller()
        await caller.make(
            Trial(Order(0, fault: FaultCase.index(of: "a second reply after the length"))))
        #expect(await caller.make(Trial(Order(1, .post))) == .value)
        #expect(ledger.violations(arrivals: server.arrivals) == [])
    }
}
#endif
