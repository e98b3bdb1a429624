import Errand
import ErrandTesting
import Foundation
import Testing

/// Parts of a call run in the caller's task, which a deadline may not cancel, so each wait is tried.
@Suite(.timeLimit(.minutes(2))) struct InterruptionTests {
    enum Wait: CaseIterable {
        case head, queue, body, errorBody, backoff, sharedRequest, refresh, emptyBody
        case ownTransport, ownReply, ownErrorReply, ownCheckedReply
    }

    enum Stop: CaseIterable { case deadline, cancelAll }

    let clock = TestClock()
    let reached = Log<Void>()
    /// A refresh outlives the calls that wait for it, so the test ends it.
    let refresh = Promise<String>()

    private var neverEnding: AsyncStream<Data> {
        AsyncStream { [reached] in
            reached.add(())
            try? await Task.sleep(for: .seconds(600))
            return nil
        }
    }

    @Test(arguments: Wait.allCases, Stop.allCases)
    func everyWaitEndsAndSparesTheCaller(wait: Wait, stop: Stop) async throws {
        let rig = try makeRig(for: wait)
        let blocker = Task {
            if wait == .queue { try await rig.send(Endpoint<Void>.get("blocker")) }
        }
        defer {
            blocker.cancel()
            refresh.complete(.failure(Boom()))
        }
        if wait == .queue { try await rig.server.waitForRequests(1) }

        let call = Task { [endpoint = endpoint(for: wait)] in
            let result: Result<Data, any Error>
            do { result = .success(try await rig.send(endpoint)) } catch {
                result = .failure(error)
            }
            return (result, Task.isCancelled)
        }
        try await withTaskCancellationHandler {
            switch wait {
            case .head, .sharedRequest: try await rig.server.waitForRequests(1)
            default: try await waitUntil("the call waits") { !reached.all.isEmpty }
            }
            // The event comes just before the wait. Either order must work, and this favours the late one.
            try await Task.sleep(for: .milliseconds(20))
            if stop == .deadline { clock.advance(by: .seconds(5)) } else { rig.client.cancelAll() }

            let (result, isCancelled) = await call.value
            #expect(!isCancelled)
            let error = #expect(throws: (any Error).self) { try result.get() }
            if stop == .deadline {
                #expect((error as? ClientError)?.timeout == .call, "\(String(describing: error))")
                #expect(rig.requests.count <= 1)
            } else {
                #expect(error is CancellationError, "\(String(describing: error))")
            }
        } onCancel: {
            call.cancel()
        }
    }

    private func makeRig(for wait: Wait) throws -> Rig {
        let reply: ScriptedReply =
            switch wait {
            case .body: .json("[1, 2, 3]").with(.stall, at: .body(after: 1))
            case .errorBody:
                .json("[1, 2, 3]", status: 400).with(.stall, at: .body(after: 1))
            case .backoff: ScriptedReply(status: 503)
            default: ScriptedReply().with(.stall, at: .head)
            }
        let own = StubTransport { [neverEnding] _ in
            for await _ in neverEnding {}
            throw CancellationError()
        }
        return try Rig(reply, transport: wait == .ownTransport ? own : nil) {
            $0.clock = wait == .backoff ? SleeplessClock(base: clock, reached: reached) : clock
            ($0.limits.requestsPerOrigin, $0.timeouts.idle) = (1, nil)
            $0.sharesIdenticalRequests = wait == .sharedRequest
            $0.hooks.onCallEvent.append { event in
                let isNext: Bool =
                    switch wait {
                    case .queue: event.kind == .sent && event.endpoint.name == "GET x"
                    case .body, .errorBody: event.kind == .received
                    default: false
                    }
                if isNext { reached.add(()) }
            }
        }
    }

    private func endpoint(for wait: Wait) -> Endpoint<Data> {
        let endpoint = Endpoint<Data>.get().timeout(.seconds(5))
        func answering(_ status: HTTPStatus) -> Endpoint<Data> {
            endpoint.interceptor(
                ClosureInterceptor { [neverEnding] _, _ in
                    HTTPResponse(status: status, body: HTTPBody(neverEnding))
                })
        }
        switch wait {
        case .refresh:
            return endpoint.authenticated(
                with: .bearer(token: nil) { [reached] _ in
                    reached.add(())
                    return try await refresh.value()
                })
        case .emptyBody:
            return Endpoint<Data>.post().timeout(.seconds(5))
                .body(HTTPBody(neverEnding, length: 0))
        case .ownReply: return answering(200)
        case .ownErrorReply: return answering(400)
        case .ownCheckedReply:
            return answering(200).configured { $0.validation.bodyChecks.append { _, _ in } }
        default: return endpoint
        }
    }
}

/// Only cancellation ends its sleeps.
private struct SleeplessClock: ClientClock {
    let base: TestClock
    let reached: Log<Void>

    var now: Duration { base.now }
    var date: Date { base.date }

    func schedule(after delay: Duration, _ action: @escaping @Sendable () -> Void)
        -> @Sendable () -> Void
    {
        base.schedule(after: delay, action)
    }

    func sleep(for duration: Duration) async throws {
        reached.add(())
        try await Task.sleep(for: .seconds(600))
    }
}
