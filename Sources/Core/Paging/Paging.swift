import Foundation

/// How an API leads from one page to the next.
public struct Paging<Output>: Sendable {
    /// Gives the token of the next page from a page and its own token, or nil after the last.
    public typealias NextToken = @Sendable (Response<Output>, _ current: String?) throws -> String?

    let nextToken: NextToken
    /// Nil when the token is the page's URL.
    let apply: (@Sendable (Endpoint<Output>, String) -> Endpoint<Output>)?
    var firstToken: String?
    /// Whether the client counts, so that a server which ignores the count repeats itself for ever.
    var isCounted: Bool = false

    /// Follows the `Link` header with `rel="next"` (RFC 8288).
    public static var linkHeader: Paging { nextURL(in: { $0.headers.link("next") }) }

    /// Follows a URL in the body, which may be relative. Nil or empty ends the pages.
    public static func nextURL(_ url: @escaping @Sendable (Output) -> String?) -> Paging {
        nextURL(in: { url($0.value) })
    }

    /// Sends a cursor from the body as a query parameter. Nil or empty ends the pages.
    public static func cursor(_ cursor: @escaping @Sendable (Output) -> String?, query name: String)
        -> Paging
    {
        custom(next: { page, _ in cursor(page.value) }, apply: { $0.replacingQuery(name, $1) })
    }

    /// Counts pages in a query parameter, until one has no items or fewer than `pageSize`.
    public static func pageNumber(
        _ name: String, start: Int = 1, pageSize: Int? = nil,
        count: @escaping @Sendable (Output) -> Int
    ) -> Paging {
        counted(name, start: start, pageSize: pageSize, count: count) { _ in 1 }
    }

    /// Counts items in a query parameter, until a page has none or fewer than `pageSize`.
    public static func offset(
        _ name: String, start: Int = 0, pageSize: Int? = nil,
        count: @escaping @Sendable (Output) -> Int
    ) -> Paging {
        counted(name, start: start, pageSize: pageSize, count: count) { $0 }
    }

    /// Pages in a way of your own. `apply` puts a token into the first page's endpoint.
    public static func custom(
        next: @escaping NextToken,
        apply: @escaping @Sendable (Endpoint<Output>, _ token: String) -> Endpoint<Output>
    ) -> Paging {
        Paging(nextToken: next, apply: apply)
    }

    private static func nextURL(in find: @escaping @Sendable (Response<Output>) -> String?)
        -> Paging
    {
        Paging(
            nextToken: { page, _ in
                guard let reference: String = find(page), !reference.isEmpty else { return nil }
                guard let url: URL = page.url.resolving(reference) else {
                    throw ClientError(.paging, "the next page's URL is malformed")
                }
                return url.absoluteString
            }, apply: nil)
    }

    private static func counted(
        _ name: String, start: Int, pageSize: Int?, count: @escaping @Sendable (Output) -> Int,
        step: @escaping @Sendable (Int) -> Int
    ) -> Paging {
        Paging(
            nextToken: { page, token in
                let items: Int = count(page.value)
                guard items > 0, items >= pageSize ?? 0 else { return nil }
                guard let number: Int = token.flatMap({ Int($0) }), number <= .max - step(items)
                else {
                    throw ClientError(
                        .paging, "the position is not a number that can be counted on from")
                }
                return String(number + step(items))
            }, apply: { $0.replacingQuery(name, $1) }, firstToken: String(start), isCounted: true)
    }
}

extension Paging where Output: Collection & SendableMetatype {
    /// Counts pages in a query parameter, until one is empty or shorter than `pageSize`.
    public static func pageNumber(_ name: String, start: Int = 1, pageSize: Int? = nil) -> Paging {
        pageNumber(name, start: start, pageSize: pageSize) { $0.count }
    }

    /// Counts items in a query parameter, until a page is empty or shorter than `pageSize`.
    public static func offset(_ name: String, start: Int = 0, pageSize: Int? = nil) -> Paging {
        offset(name, start: start, pageSize: pageSize) { $0.count }
    }
}

/// Where a page is. Save it to go on from there later, with the same endpoint and paging.
///
/// It holds the server's URL or cursor as it came, so keep it as private as those are.
public struct PagePosition: Hashable, Sendable, Codable {
    private enum CodingKeys: String, CodingKey {
        case version
        case token
    }

    /// The URL, cursor or number.
    public let token: String

    /// Makes a position from a token.
    public init(token: String) {
        self.token = token
    }

    public init(from decoder: any Decoder) throws {
        let container: KeyedDecodingContainer<CodingKeys> = try decoder.container(
            keyedBy: CodingKeys.self)
        guard try container.decode(Int.self, forKey: .version) == 1 else {
            throw DecodingError.dataCorruptedError(
                forKey: .version, in: container,
                debugDescription: "The position is from a later version of Errand.")
        }
        token = try container.decode(String.self, forKey: .token)
    }

    public func encode(to encoder: any Encoder) throws {
        var container: KeyedEncodingContainer<CodingKeys> = encoder.container(
            keyedBy: CodingKeys.self)
        try container.encode(1, forKey: .version)
        try container.encode(token, forKey: .token)
    }
}

extension Endpoint {
    fileprivate func replacingQuery(_ name: String, _ value: String) -> Endpoint {
        changing { $0.queryOverride = FormItem(name: name, values: [value]) }
    }
}

extension ClientError.Kind {
    /// The pages loop, or the way to the next one cannot or may not be followed.
    public static let paging: ClientError.Kind = ClientError.Kind(rawValue: "paging")
}
