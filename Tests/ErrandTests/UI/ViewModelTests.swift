import Errand
import ErrandTesting
import ErrandUI
import Foundation
import Observation
import Testing

@MainActor @Suite struct ViewModelTests {
    @Test func aResourceKeepsItsValueThroughAFailedRefresh() async throws {
        let rig = try Rig(.text("one"), ScriptedReply(status: 404), .text("two"))
        let resource = RemoteValue(Endpoint<String>.get(), client: rig.client)
        let changes = Log<String>()
        withObservationTracking {
            _ = resource.isLoading
        } onChange: {
            changes.add("loading")
        }
        withObservationTracking {
            _ = resource.value
        } onChange: {
            changes.add("value")
        }
        for load in [Task { await resource.load() }, Task { await resource.load() }] {
            await load.value
        }
        await resource.load()
        #expect(
            resource.value == "one" && rig.requests.count == 1
                && changes.all == ["loading", "value"])
        await resource.refresh()
        #expect(
            resource.value == "one" && (resource.error as? ClientError)?.status == 404
                && !resource.isLoading)
        await resource.refresh()
        #expect(resource.value == "two" && resource.error == nil)
    }

    @Test func onlyTheLatestLoadCountsAndCancellingIsNoError() async throws {
        var calls = 0
        let resource = RemoteValue {
            calls += 1
            let number = calls
            // This one ignores its cancellation, and returns late.
            if number != 2 { try? await Task.sleep(for: .seconds(60)) }
            return number
        }
        let first = Task { await resource.load() }
        try await waitUntil("it loads") { calls == 1 && resource.isLoading }
        await resource.refresh()
        await first.value
        let third = Task { await resource.refresh() }
        try await waitUntil("it loads again") { calls == 3 }
        resource.cancel()
        await third.value
        #expect(resource.value == 2 && resource.error == nil && !resource.isLoading)
    }

    @Test func aPagedListGrowsRetriesAndRefreshes() async throws {
        let rig = try Rig(
            .json("[1,2]"), ScriptedReply(status: 403), .json("[3]"), ScriptedReply(status: 404),
            .json("[9,8]"), ScriptedReply().with(.stall, at: .head), .json("[7]"))
        let list = PagedList(
            rig.client.items(Endpoint<[Int]>.get(), paging: .pageNumber("p", pageSize: 2)))
        for load in [Task { await list.loadMore() }, Task { await list.loadMore() }] {
            await load.value
        }
        #expect(list.items == [1, 2] && list.hasMore)
        await list.loadMore()
        #expect(list.items == [1, 2] && list.error != nil && list.hasMore)
        await list.loadMore()
        await list.loadMore()
        #expect(list.items == [1, 2, 3] && list.error == nil && !list.hasMore)

        await list.refresh()
        #expect(list.items == [1, 2, 3] && list.error != nil)
        await list.loadMore()
        let more = Task { await list.loadMore() }
        try await rig.server.waitForRequests(6)
        #expect(list.items == [9, 8] && list.isLoading)
        await list.refresh()
        await more.value
        #expect(list.items == [7] && !list.isLoading)
        #expect(rig.requests.map { $0.target.dropFirst(5) } == ["1", "2", "2", "1", "1", "2", "1"])
    }
}
