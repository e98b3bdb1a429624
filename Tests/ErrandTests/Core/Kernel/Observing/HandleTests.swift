import Errand
import ErrandTesting
import Foundation
import Observation
import Testing

@MainActor @Suite struct HandleTests {
    final class Screen {
        var seen: [String] = []
    }

    let stall = ScriptedReply().with(.stall, at: .head)

    @Test func aCallbackRunsOnTheMainActorAndACallCanStartAgain() async throws {
        let rig = try Rig()
        let get = rig.client.makeRequest(
            method: .get, endpoint: "{id}", args: .path("id", Int.self), response: User.self)
        var names: [String] = []
        let handles = (1...2).map { id in
            get.enqueue(id) { result in
                #expect(isOnMainQueue())
                names.append((try? result.get().name) ?? "failed")
            }
        }
        #expect(
            handles[0].id != handles[1].id && !handles[0].isFinished
                && !rig.client.isFinished(handles[1].id))
        try await waitUntil("both end") { names.count == 2 }
        #expect(
            names == ["Bob", "Bob"] && handles[0].isFinished && rig.client.isFinished(handles[1].id)
        )
    }

    @Test func cancellingByHandleByIDAndAllAtOnce() async throws {
        let rig = try Rig(stall, stall, stall, stall)
        var cancelled: [Int] = []
        let handles = (0..<3).map { number in
            rig.client.enqueue(Endpoint<Void>.get()) {
                if case .failure(is CancellationError) = $0 { cancelled.append(number) }
            }
        }
        let plain = Task {
            await #expect(throws: CancellationError.self) {
                try await rig.send(Endpoint<Void>.get())
            }
            return Task.isCancelled
        }
        try await rig.server.waitForRequests(4)
        handles[1].cancel()
        try await waitUntil("one ends") { cancelled == [1] }
        rig.client.cancel(handles[0].id)
        try await waitUntil("another ends") { cancelled == [1, 0] }
        rig.client.cancelAll()
        try await waitUntil("all end") { cancelled == [1, 0, 2] }
        #expect(await plain.value == false)
        try await rig.server.waitForDisconnection()
        #expect(try await rig.send(Endpoint<User>.get()) == .bob)
    }

    @Test func aResultThatIsStillOnItsWayIsCancelledToo() async throws {
        let handles = Log<CallHandle>()
        let rig = try Rig {
            $0.hooks.onResult.append { _ in
                try? await waitUntil("the handle is known") { !handles.all.isEmpty }
                handles.all[0].cancel()
            }
        }
        var result: Result<User, any Error>?
        handles.add(rig.client.enqueue(Endpoint<User>.get()) { result = $0 })
        try await waitUntil("it ends") { result != nil }
        #expect(throws: CancellationError.self) { try result?.get() }
        #expect(rig.requests.count == 1)
    }

    @Test func observersByTypeLastAsLongAsTheirOwners() async throws {
        let rig = try Rig(.json(User.bobJSON), .json("{}"), .text("other"))
        let kept = Screen()
        var dropped: Screen? = Screen()
        var droppedCalls = 0
        let results = rig.client.results(of: User.self)
        rig.client.observe(User.self, owner: kept) { screen, result in
            #expect(isOnMainQueue())
            screen.seen.append((try? result.get().name) ?? "failed")
        }
        let ending = rig.client.observe(User.self, owner: dropped!) { _, _ in droppedCalls += 1 }
        try await rig.send(Endpoint<User>.get())
        try await waitUntil("both are told") { droppedCalls == 1 && kept.seen == ["Bob"] }
        dropped = nil
        _ = try await rig.failure(Endpoint<User>.get())
        try await rig.send(Endpoint<String>.get())
        try await rig.send(Endpoint<User>.get())
        await ending.value
        try await waitUntil("the rest arrive") { kept.seen.count == 3 }
        #expect(kept.seen == ["Bob", "failed", "Bob"] && droppedCalls == 1)
        var streamed: [User?] = []
        for await result in results.prefix(3) { streamed.append(try? result.get()) }
        #expect(streamed == [.bob, nil, .bob])
    }

    @Test func anObserverByIDGetsOneCall() async throws {
        let rig = try Rig(always: { .text($0.path) })
        let screen = Screen()
        let handles = ["a", "b", "c"].map { rig.client.enqueue(Endpoint<String>.get($0)) }
        await rig.client.observe(String.self, call: handles[1].id, owner: screen) {
            $0.seen.append((try? $1.get()) ?? "")
        }.value
        await rig.client.observe(String.self, call: handles[1].id, owner: screen) { screen, _ in
            screen.seen.append("late")
        }.value
        #expect(screen.seen == ["/b"] && !rig.requests.isEmpty)
    }

    @Test func activityIsObservable() async throws {
        let rig = try Rig(stall, ScriptedReply(body: Data("12")).with(.stall, at: .body(after: 1)))
        let activity = rig.client.activity
        let changes = Log<Void>()
        withObservationTracking {
            #expect(!activity.isActive)
        } onChange: {
            changes.add(())
        }
        let handle = rig.client.enqueue(Endpoint<Void>.get())
        try await rig.server.waitForRequests(1)
        try await rig.client.stream(Endpoint<Void>.get()) { _ in
            try await waitUntil("both count") { activity.count == 2 }
        }
        handle.cancel()
        try await waitUntil("it is idle") { !activity.isActive }
        #expect(changes.all.count == 1)
    }
}
