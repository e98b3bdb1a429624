import Errand
import ErrandTesting
import Foundation
import Testing

@testable import ErrandCore
@testable import ErrandHTTP

@Suite struct SharingTests {
    let latch = Latch()
    let cancelled = Log<Int>()

    func stage() -> Stage {
        Stage {
            $0.sharesIdenticalRequests = true
        } respond: { [latch, cancelled] _, number in
            do { try await latch.wait() } catch { cancelled.add(number) }
            return HTTPResponse(status: 200, body: .oneShot([Data("\(number)")]))
        }
    }

    @Test func theFirstCallerCanLeave() async throws {
        let stage = stage()
        let first = stage.start()
        try await latch.waitForArrivals()
        let others = (0..<20).map { _ in stage.start() }
        try await waitUntil("all have joined") { stage.client.sharedRequests.callerCount == 21 }
        first.cancel()
        await #expect(throws: CancellationError.self) { try await first.value }
        latch.open()
        for call in others { #expect(try await call.value == "1") }
        #expect(try await stage.get().value == "2" && cancelled.all.isEmpty)
    }

    @Test func theLastCallerEndsTheRequest() async throws {
        let stage = stage()
        let (short, long) = (stage.start(.get().timeout(.seconds(1))), stage.start())
        try await waitUntil("both have joined") { stage.client.sharedRequests.callerCount == 2 }
        try await latch.waitForArrivals()
        stage.clock.advance(by: .seconds(1))
        #expect(
            try await clientError { _ = try await short.value }.timeout == .call
                && cancelled.all.isEmpty)
        long.cancel()
        try await waitUntil("the request is cancelled") { cancelled.all == [1] }
    }

    @Test func differentRequestsAreNotShared() async throws {
        let stage = stage()
        let endpoints: [Endpoint<String>] = [
            .get(), .get("y"), .post(), .post(), .get().authenticated(with: .bearer(token: "a")),
            .get().configured { $0.tls.minimumVersion = .tls13 },
            .get().configured { $0.sharesIdenticalRequests = false },
            .get().networkInterceptor(ClosureInterceptor { try await $1($0) }),
        ]
        let calls = endpoints.map(stage.start)
        try await latch.waitForArrivals(endpoints.count)
        latch.open()
        var replies: Set<String> = []
        for call in calls { replies.insert(try await call.value) }
        #expect(replies.count == endpoints.count)
    }
}
