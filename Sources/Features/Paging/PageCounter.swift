import ErrandCore

/// Works out the next page number or offset, and where a counted list ends.
struct PageCounter<Output>: Sendable {
    enum Unit {
        case pages
        case items
    }

    /// What marks the last page.
    enum End {
        case fewerItems(than: Int?)
        case total(@Sendable (Output) -> Int?)
        case flag(hasMore: @Sendable (Output) -> Bool)
    }

    let start: Int
    private let unit: Unit
    private let end: End
    private let count: @Sendable (Output) -> Int
    /// The first position that this iteration fetched, and the items since then.
    private var first: Int?
    private var fetched: Int = 0
    /// Whether the server has said that there is a next page.
    private var expectsMore: Bool = false

    init(_ unit: Unit, start: Int, end: End, count: @escaping @Sendable (Output) -> Int) {
        (self.unit, self.start, self.end, self.count) = (unit, start, end, count)
        // A saved position exists only because a flag promised its page.
        if case .flag = end { expectsMore = true }
    }

    /// Whether a 404 at this position means that the list is over, as it does in Django REST Framework.
    func mayBePastTheEnd(_ token: String?) -> Bool {
        !expectsMore && token.flatMap { Int($0) }.map { $0 > start } == true
    }

    /// The position after a page, or nil if that is the last.
    mutating func token(after page: Output, at token: String?) throws -> String? {
        let items = max(count(page), 0)
        var total: Int?
        switch end {
        case .fewerItems(let size):
            guard items > 0, items >= size ?? 0 else { return nil }
        case .total(let read):
            guard items > 0 else { return nil }
            total = read(page)
        case .flag(let hasMore):
            guard hasMore(page) else { return nil }
        }
        let step = unit == .pages ? 1 : items
        guard let number = token.flatMap({ Int($0) }), number <= .max - step else {
            throw ClientError(.paging, "the position is not a number that can be counted on from")
        }
        (first, fetched) = (first ?? number, fetched &+ items)
        if case .total = end {
            // This leaves out the items of any pages that were skipped, so it is never too high.
            let reached = unit == .pages ? fetched : (number + step) &- start
            if let total, reached >= total { return nil }
            expectsMore = total != nil && start <= 1 && (unit == .items || first == start)
        }
        return String(number + step)
    }
}
