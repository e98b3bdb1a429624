import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct PageEndTests {
    struct Page: Codable, Sendable {
        var results: [Int]
        var count: Int = 0
        var hasMore: Bool = false
        var next: URL?
        var after: Int?
        var last: UUID?
    }

    /// Serves 0..<`total` two at a time, by `page` or `skip`, with a 404 from `missing` on.
    func server(total: Int, missing: Int? = nil) throws -> Rig {
        try Rig(always: { request in
            let skip = request.query("skip").flatMap { Int($0) }
            let first = skip ?? ((request.query("page").flatMap { Int($0) } ?? 1) - 1) * 2
            guard first < missing ?? total else { return ScriptedReply(status: 404) }
            let results = Array(first..<min(first + 2, total))
            return .json(
                #"{"results":\#(results),"count":\#(total),"hasMore":\#(first + 2 < total)}"#)
        })
    }

    func all(_ rig: Rig, _ paging: Paging<Page>, from token: String? = nil) async throws -> [Int] {
        defer { withExtendedLifetime(rig) {} }
        return try await rig.client
            .items(
                .get(), at: \.results, paging: paging, from: token.map(PagePosition.init(token:))
            )
            .reduce(into: []) { $0.append($1) }
    }

    let styles: [Paging<Page>] = [
        .pageNumber("page", count: \.results.count, total: \.count),
        .pageNumber("page", hasMore: \.hasMore),
        .offset("skip", count: \.results.count, total: \.count),
        .offset("skip", count: \.results.count, hasMore: \.hasMore),
    ]

    @Test(arguments: [5, 6]) func aTotalOrAFlagEndsWithoutAnotherRequest(total: Int) async throws {
        for paging in styles {
            let rig = try server(total: total)
            #expect(try await all(rig, paging) == Array(0..<total))
            #expect(rig.requests.count == 3)
        }
    }

    @Test func aPromisedPageThatIsMissingThrows() async throws {
        for paging in styles {
            let error = try await clientError {
                _ = try await all(server(total: 9, missing: 4), paging)
            }
            #expect(error.status == 404)
        }
    }

    @Test func aListThatIsEnteredLaterStillEnds() async throws {
        for paging in styles {
            #expect(try await all(server(total: 5), paging, from: "2") == [2, 3, 4])
        }
        let later = Paging<Page>.offset("skip", start: 2, count: \.results.count, total: \.count)
        #expect(try await all(server(total: 5), later) == [2, 3, 4])
        #expect(
            try await all(server(total: 4), .pageNumber("page") { $0.results.count }, from: "3")
                == [])
    }

    @Test func anOffsetThatCannotAdvanceThrows() async throws {
        let rig = try Rig(always: { _ in .json(#"{"results":[],"count":1,"hasMore":true}"#) })
        #expect(try await clientError { _ = try await all(rig, styles[3]) }.kind == .paging)
    }

    @Test func aTypedURLOrCursorLeadsOn() async throws {
        let id = UUID()
        let cases: [(Paging<Page>, String)] = [
            (.nextURL(\.next), "/more?c=a%2Fb"), (.cursor(\.after, query: "c"), "/x?c=7"),
            (.cursor(\.last, query: "c"), "/x?c=\(id)"),
        ]
        let pages = try [
            Page(results: [1], next: url("/more?c=a%2Fb"), after: 7, last: id), Page(results: [2]),
        ].map { ScriptedReply.json(try JSONCoder().encode($0).text) }
        for (paging, target) in cases {
            let rig = try Rig(pages[0], pages[1])
            #expect(try await all(rig, paging) == [1, 2])
            #expect(rig.requests.last?.target == target)
        }
    }
}
