import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct ConcurrencyTests {
    @TaskLocal static var trace = "none"

    /// Each decode waits for the other to begin, so they pass only if they overlap.
    final class Rendezvous: ValueSerializer {
        let mediaType: MediaType = "text/plain"
        let onMain = Log<Bool>()

        func encode(_ value: Bool) -> Data {
            onMain.add(isOnMainQueue())
            return Data("x")
        }

        func decode(_ data: Data) -> Bool {
            onMain.add(isOnMainQueue())
            for _ in 0..<100_000 where onMain.all.count < 4 { usleep(1000) }
            return onMain.all.count == 4
        }
    }

    @MainActor
    @Test(.enabled(if: ProcessInfo.processInfo.activeProcessorCount > 1, "This needs two cores."))
    func slowDecodesOverlapOffTheMainActor() async throws {
        let serializer = Rendezvous()
        let rig = try Rig()
        await rig.client.register(serializer)
        let calls = (0..<2).map { _ in
            Task { @MainActor in try await rig.client.send(Endpoint<Bool>.post().body(true)) }
        }
        for call in calls { #expect(try await call.value) }
        #expect(
            isOnMainQueue() && serializer.onMain.all == [false, false, false, false]
                && rig.requests.count == 2)
    }

    @MainActor @Test func aStreamIsReadInTheCallersIsolation() async throws {
        let rig = try Rig()
        var text = ""
        try await rig.client.stream(Endpoint<Void>.get()) { response in
            for try await chunk in response.body {
                MainActor.assertIsolated()
                text += chunk.text
            }
        }
        #expect(text == User.bobJSON && rig.requests.count == 1)
    }

    @Test func taskLocalsReachInterceptors() async throws {
        let stamp = ClosureInterceptor { request, next in
            var request = request
            request.headers["X-Trace"] = Self.trace
            return try await next(request)
        }
        let seen = try await Self.$trace.withValue("t1") {
            try await Rig().wire(.get().networkInterceptor(stamp))
        }
        #expect(seen.headers["X-Trace"] == "t1")
    }

    @Test func aCallKeepsTheSettingsThatItStartedWith() async throws {
        let clock = TestClock()
        let rig = try Rig(ScriptedReply(status: 503)) { $0.clock = clock }
        async let early = rig.send(Endpoint<User>.get())
        try await clock.waitForSleepers()
        await rig.client.update { $0.baseURL.append(path: "v2") }
        clock.advance(by: .seconds(1))
        _ = try await early
        try await rig.send(Endpoint<User>.get())
        #expect(rig.requests.map(\.target) == ["/x", "/x", "/v2/x"])
    }

    @Test func manyCallsAllEndAndLeaveNoSocketOpen() async throws {
        let server = try LoopbackServer { request in
            let number = Int(request.path.dropFirst())!
            return .text("\(number)").with(
                .delay(.milliseconds(number % 5)), at: number % 2 == 0 ? .head : .body(after: 1))
        }
        weak var released: Client?
        var cancelled = 0
        do {
            let client = Client.test(server.url)
            released = client
            var random = Seeded(4)
            let calls = (0..<2000).map { number in
                let call = Task { try await client.send(Endpoint<String>.get("\(number)")) }
                if number % 3 == 0 {
                    let lead = Int.random(in: 0..<300, using: &random)
                    Task {
                        try await Task.sleep(for: .milliseconds(number / 2 + lead - 150))
                        call.cancel()
                    }
                }
                return call
            }
            for (number, call) in calls.enumerated() {
                switch await call.result {
                case .success(let text): #expect(text == "\(number)")
                case .failure(let error):
                    #expect(error is CancellationError && number % 3 == 0, "\(error)")
                    cancelled += 1
                }
            }
        }
        #expect(cancelled > 0)
        try await waitUntil("the client is released") { released == nil }
        try await server.waitForDisconnection()
    }

    #if os(Linux)
    @Test func aReleasedClientFreesItsThreadAndDescriptors() async {
        // In a process of its own, so that other tests do not disturb the counts.
        await #expect(processExitsWith: .success) {
            func count(_ kind: String) throws -> Int {
                try FileManager.default.contentsOfDirectory(atPath: "/proc/self/\(kind)").count
            }
            let server = try LoopbackServer { _ in .text("hi") }
            func useAClient() async throws {
                let client = Client.test(server.url)
                try await client.send(Endpoint<Void>.post().body(HTTPBody.oneShot([Data("a")])))
                try await client.stream(Endpoint<Void>.get()) { _ in }
            }
            try await useAClient()
            let descriptors = try await settled { (try? count("fd")) ?? 0 }
            let threads = try count("task")
            for _ in 0..<30 { try await useAClient() }
            try await waitUntil("all is freed") {
                try count("fd") <= descriptors && count("task") <= threads + 4
            }
            server.stop()
        }
    }
    #endif
}

private let mainQueueKey: DispatchSpecificKey<Bool> = {
    let key = DispatchSpecificKey<Bool>()
    DispatchQueue.main.setSpecific(key: key, value: true)
    return key
}()

/// On Linux the main actor need not run on the main thread.
func isOnMainQueue() -> Bool { DispatchQueue.getSpecific(key: mainQueueKey) == true }
