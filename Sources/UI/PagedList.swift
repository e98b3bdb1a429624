import ErrandCore
import ErrandFeatures
import Observation

/// A list that grows a page at a time, for a view to show.
@MainActor @Observable
public final class PagedList<Item> {
    /// Some items, and the way to those after them.
    private struct Step {
        let items: [Item]
        let next: Fetch?
    }

    private typealias Fetch = @MainActor () async throws -> Step

    /// The items so far.
    public private(set) var items: [Item] = []
    /// Why the latest page failed, until one succeeds. ``loadMore()`` tries it again.
    public private(set) var error: (any Error)?

    private let first: Fetch
    private var next: Fetch?
    private var hasFailedRefresh: Bool = false
    private let work: LatestWork = LatestWork()

    /// Makes a list of what `client.items(…)` gives. Nothing is fetched yet.
    public init<Output>(_ sequence: ItemSequence<Output, Item>) {
        first = Self.fetch(from: sequence.makeAsyncIterator())
        next = first
    }

    /// Whether a page is loading.
    public var isLoading: Bool { work.isRunning }

    /// Whether there may be more pages.
    public var hasMore: Bool { next != nil }

    /// Adds the next page. If a page is loading, this waits for that instead.
    public func loadMore() async {
        if !isLoading, hasFailedRefresh { return await refresh() }
        guard !isLoading, let next else { return await work.wait() }
        await run(next, replacing: false)
    }

    /// Starts again from the first page. The items stay until that has arrived.
    public func refresh() async {
        await run(first, replacing: true)
    }

    /// Stops the load that is running.
    public func cancel() {
        work.cancel()
    }

    private func run(_ fetch: @escaping Fetch, replacing: Bool) async {
        await work.replace(with: fetch) { [weak self] result in
            guard let self else { return }
            switch result {
            case .success(let step):
                if replacing { items = step.items } else { items += step.items }
                (next, error, hasFailedRefresh) = (step.next, nil, false)
            case .failure(let failure):
                (error, hasFailedRefresh) = (failure, replacing)
            }
        }
    }

    /// Each fetch works on its own copy of the iterator, so a failed one can be repeated.
    private static func fetch<Output>(from start: ItemSequence<Output, Item>.AsyncIterator) -> Fetch
    {
        {
            var iterator = start
            let items = try await iterator.nextItems()
            return Step(items: items, next: iterator.isFinished ? nil : fetch(from: iterator))
        }
    }
}
