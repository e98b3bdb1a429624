import Errand
import ErrandTesting
import Foundation
import Testing

@testable import ErrandCore
@testable import ErrandHTTP

@Suite struct FinalEventTests {
    let events = Log<CallEvent.Kind>()
    let latch = Latch()

    @Test func aBackgroundRevalidationHasNoEvents() async throws {
        let stage = Stage { [events] in
            $0.cache = HTTPCache()
            $0.hooks.onCallEvent = [{ events.add($0.kind) }]
        } respond: { _, number in
            .say(number, 200, ["Cache-Control": "max-age=1, stale-while-revalidate=60"])
        }
        let quiet = Endpoint<String>.get().configured { $0.hooks = CallHooks() }
        try await stage.get(quiet)
        stage.clock.advance(by: .seconds(2))
        try await stage.get()
        for _ in 0..<10_000 where try await stage.get(quiet.cachePolicy(.cacheOnly)).value == "1" {
            try await Task.sleep(for: .milliseconds(5))
        }
        #expect(stage.requests.count == 2)
        #expect(events.all == [.started, .succeeded])
    }

    @Test func aSharedRequestDoesNotReportToACallerThatLeft() async throws {
        let stage = Stage {
            $0.sharesIdenticalRequests = true
        } respond: { [latch] _, _ in
            try await latch.wait()
            return .say()
        }
        let first = stage.start(.get().onCallEvent { [events] in events.add($0.kind) })
        try await latch.waitForArrivals()
        let second = stage.start()
        try await waitUntil("both wait") { stage.client.sharedRequests.callerCount == 2 }
        first.cancel()
        _ = await first.result
        latch.open()
        _ = try await second.value
        #expect(events.all == [.started, .sent, .cancelled])
    }

    @Test func anExportedRequestIsNoCall() async throws {
        let stage = Stage { [events] in
            $0.hooks.onCallEvent = [{ events.add($0.kind) }]
            $0.hooks.onResult = [{ _ in events.add(.succeeded) }]
        } respond: { _, _ in
            .say()
        }
        #expect(try await stage.client.request(for: Endpoint<Void>.get()).url.path == "/x")
        #expect(events.all.isEmpty)
    }

    @Test func anErrorOfAnEarlierCallIsAlwaysTheCause() async throws {
        // The calls are alike, so that a later one is likely to get the memory of an earlier one.
        let earlier = Locked<ClientError?>(nil)
        let stage = Stage {
            $0.interceptors = [
                ClosureInterceptor { request, next in
                    if let error = earlier.exchange(nil) { throw error }
                    return try await next(request)
                }
            ]
        } respond: { _, _ in
            .say("", 404)
        }
        for _ in 0..<20 {
            let kept = try await stage.failure()
            for _ in 0..<20 {
                earlier.withLock { $0 = kept }
                let error = try await stage.failure()
                try #require(error.kind == .interceptor)
                #expect((error.cause as? ClientError)?.status == 404)
            }
        }
    }
}
