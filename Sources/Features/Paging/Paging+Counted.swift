import ErrandCore

extension Paging {
    /// Counts pages in a query parameter, until one has no items or fewer than `pageSize`, or one
    /// after the first is a 404.
    public static func pageNumber(
        _ name: String, start: Int = 1, pageSize: Int? = nil,
        count: @escaping @Sendable (Output) -> Int
    ) -> Paging {
        counted(
            name, PageCounter(.pages, start: start, end: .fewerItems(than: pageSize), count: count))
    }

    /// Counts pages in a query parameter, until their items add up to `total` or one has none.
    ///
    /// - Parameters:
    ///   - name: The query parameter.
    ///   - start: The number of the first page.
    ///   - count: Gives the number of items on a page.
    ///   - total: Gives the number of items in the whole list, or nil if a page does not say.
    public static func pageNumber(
        _ name: String, start: Int = 1, count: @escaping @Sendable (Output) -> Int,
        total: @escaping @Sendable (Output) -> Int?
    ) -> Paging {
        counted(name, PageCounter(.pages, start: start, end: .total(total), count: count))
    }

    /// Counts pages in a query parameter, until `hasMore` is false for one.
    public static func pageNumber(
        _ name: String, start: Int = 1, hasMore: @escaping @Sendable (Output) -> Bool
    ) -> Paging {
        counted(name, PageCounter(.pages, start: start, end: .flag(hasMore: hasMore)) { _ in 0 })
    }

    /// Counts items in a query parameter, until a page has none or fewer than `pageSize`, or one
    /// after the first is a 404.
    public static func offset(
        _ name: String, start: Int = 0, pageSize: Int? = nil,
        count: @escaping @Sendable (Output) -> Int
    ) -> Paging {
        counted(
            name, PageCounter(.items, start: start, end: .fewerItems(than: pageSize), count: count))
    }

    /// Counts items in a query parameter, until they add up to `total` or a page has none.
    ///
    /// - Parameters:
    ///   - name: The query parameter.
    ///   - start: The offset of the first item.
    ///   - count: Gives the number of items on a page.
    ///   - total: Gives the number of items in the whole list, or nil if a page does not say.
    public static func offset(
        _ name: String, start: Int = 0, count: @escaping @Sendable (Output) -> Int,
        total: @escaping @Sendable (Output) -> Int?
    ) -> Paging {
        counted(name, PageCounter(.items, start: start, end: .total(total), count: count))
    }

    /// Counts items in a query parameter, until `hasMore` is false for a page.
    public static func offset(
        _ name: String, start: Int = 0, count: @escaping @Sendable (Output) -> Int,
        hasMore: @escaping @Sendable (Output) -> Bool
    ) -> Paging {
        counted(name, PageCounter(.items, start: start, end: .flag(hasMore: hasMore), count: count))
    }

    private static func counted(_ name: String, _ counter: PageCounter<Output>) -> Paging {
        Paging(step: .counted(counter), apply: { $0.replacingQuery(name, $1) })
    }
}

extension Paging where Output: Collection & SendableMetatype {
    /// Counts pages in a query parameter, until one is empty or shorter than `pageSize`, or one after
    /// the first is a 404.
    public static func pageNumber(_ name: String, start: Int = 1, pageSize: Int? = nil) -> Paging {
        pageNumber(name, start: start, pageSize: pageSize) { $0.count }
    }

    /// Counts items in a query parameter, until a page is empty or shorter than `pageSize`, or one
    /// after the first is a 404.
    public static func offset(_ name: String, start: Int = 0, pageSize: Int? = nil) -> Paging {
        offset(name, start: start, pageSize: pageSize) { $0.count }
    }
}
