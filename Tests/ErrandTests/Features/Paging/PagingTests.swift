import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct PagingTests {
    struct Envelope: Decodable {
        var results: [Int]
        var next: String?
    }

    func linked(_ body: String, _ next: String) -> ScriptedReply {
        .json(body, headers: ["Link": "<\(next)>; rel=\"next\""])
    }

    func all<Output, Item>(_ items: ItemSequence<Output, Item>) async throws -> [Item] {
        try await items.reduce(into: []) { $0.append($1) }
    }

    @Test(arguments: [
        (#"<a>; rel="prev", <b,c;d>; title="x, <y>; rel=next \" z"; REL="last Next""#, "b,c;d"),
        ("<a>;rel=next", "a"),
        (#"<a>; rel=prev; rel=next, <b>; anchor="c"; rel=next, <d>; rel=nextish"#, nil),
        ("junk, <a", nil), ("", nil),
    ])
    func linkHeaders(value: String, expected: String?) {
        #expect(
            (["Link": "<z>; rel=first", "Link": value] as HTTPHeaders).link("next") == expected)
    }

    @Test func linksAreFollowedAsWrittenLazilyAndWithCredentialsAtHomeOnly() async throws {
        let other = try Rig(.json("[4]"))
        let rig = try Rig(
            linked("[1,2]", "?cursor=ab%3D%3D"), linked("[]", "/p3"),
            linked("[3]", "\(other.server.url)/p4")
        ) {
            $0.authentication = .bearer(token: "t")
        }
        let endpoint = Endpoint<[Int]>.get("{list}").path("list", "x").query("n", 2).header(
            "X-Api-Key", "k"
        ).header("X-A", "a")
            .configured { $0.headers["Cookie"] = "c" }
        var items = rig.client.items(endpoint, paging: .linkHeader).makeAsyncIterator()
        #expect(rig.requests.isEmpty)
        for (expected, requests) in [(1, 1), (2, 1), (3, 3), (4, 3), (nil, 3)] {
            #expect(try await items.next() == expected && rig.requests.count == requests)
        }
        let names = ["Authorization", "X-Api-Key", "Cookie", "X-A"]
        #expect(rig.requests.map(\.target) == ["/x?n=2", "/x?cursor=ab%3D%3D", "/p3"])
        #expect(rig.requests.allSatisfy { names.allSatisfy($0.headers.contains) })
        #expect(other.requests.map { names.filter($0.headers.contains) } == [["X-A"]])
    }

    @Test func anEndpointsOwnCredentialsAndBodyStayAtItsOrigin() async throws {
        let other = try Rig(.json("[2]"))
        let rig = try Rig(always: { _ in linked("[1]", "\(other.server.url)/p2") })
        let endpoint = Endpoint<[Int]>.post().authenticated(with: .bearer(token: "t"))
        #expect(try await all(rig.client.items(endpoint, paging: .linkHeader)) == [1, 2])
        let error = try await clientError {
            _ = try await all(
                rig.client.items(endpoint.field("password", "p"), paging: .linkHeader))
        }
        #expect(
            error.kind == .paging
                && (rig.requests + other.requests).map { $0.headers["Authorization"] } == [
                    "Bearer t", "Bearer t", nil,
                ])
    }

    @Test func aURLOrACursorInTheBody() async throws {
        let pages: [ScriptedReply] = [
            .json(#"{"results":[1],"next":"a+b"}"#), .json(#"{"results":[2],"next":""}"#),
        ]
        let rig = try Rig()
        rig.server.enqueue(pages + pages + pages)
        let endpoint = Endpoint<Envelope>.get("v1/x?after=0&k=1")
        let styles: [Paging<Envelope>] = [
            .nextURL(\.next), .cursor(\.next, query: "after"),
            .custom(next: { page, _ in page.value.next }, apply: { $0.header("X-After", $1) }),
        ]
        for paging in styles {
            #expect(
                try await all(rig.client.items(endpoint, at: \.results, paging: paging)) == [1, 2])
        }
        #expect([1, 3].map { rig.requests[$0].target } == ["/v1/a+b", "/v1/x?k=1&after=a%2Bb"])
        #expect(rig.requests[5].headers["X-After"] == "a+b")
    }

    @Test func numbersAndOffsets() async throws {
        let rig = try Rig(.json("[1,2]"), .json("[3]"), .json("[]"), .json("[1,2]"), .json("[3]"))
        #expect(
            try await all(
                rig.client.items(
                    Endpoint<[Int]>.get().query("page", 9), paging: .pageNumber("page"))) == [
                    1, 2, 3,
                ])
        #expect(
            try await all(
                rig.client.items(Endpoint<[Int]>.get(), paging: .offset("skip", pageSize: 2))) == [
                    1, 2, 3,
                ])
        #expect(
            rig.requests.map(\.target) == [
                "/x?page=1", "/x?page=2", "/x?page=3", "/x?skip=0", "/x?skip=2",
            ])
    }

    @Test func aLoopIsFoundBeforeAnyItemRepeats() async throws {
        let cases: [(Paging<[Int]>, [ScriptedReply], [Int])] = [
            (.linkHeader, [linked("[1]", "/x")], [1]),
            (
                .linkHeader, [linked("[1]", "/b"), linked("[2]", "/c"), linked("[3]", "/b")],
                [1, 2, 3]
            ),
            (.pageNumber("ignored"), [.json("[1]"), .json("[1]")], [1]),
            (.linkHeader, [linked("[1]", "file:///tmp/x")], [1]),
            (.offset("n", start: .max), [.json("[1]")], []),
        ]
        for (paging, replies, expected) in cases {
            let rig = try Rig()
            rig.server.enqueue(replies)
            var seen: [Int] = []
            let error = try await clientError {
                for try await item in rig.client.items(.get(), paging: paging) { seen.append(item) }
            }
            #expect(
                error.kind == .paging && error.endpoint?.name == "GET x" && seen == expected
                    && rig.requests.count == replies.count)
        }
    }

    @Test(arguments: ["https", "http"]) func endlessEmptyPagesAndDowngradesThrow(scheme: String)
        async throws
    {
        let stub = StubTransport { _ in
            HTTPResponse(
                status: 200, headers: ["Link": "<\(scheme)://other/\(UUID())>; rel=next"],
                body: HTTPBody("[]"))
        }
        let error = try await clientError {
            _ = try await all(
                Client.test(url("https://h"), transport: stub).items(
                    Endpoint<[Int]>.get(), paging: .linkHeader))
        }
        #expect(error.kind == .paging)
        #expect(await stub.requests.count == (scheme == "https" ? 1000 : 1))
    }

    @Test func aPositionIsSavedAndResumed() async throws {
        let rig = try Rig(.json("[1]"), ScriptedReply(status: 403), .json("[2]"), .json("[]"))
        var pages = rig.client.pages(Endpoint<[Int]>.get(), paging: .pageNumber("p"))
            .makeAsyncIterator()
        let saved = try JSONCoder().encode(try await pages.next()?.next)
        #expect(saved.text == #"{"version":1,"token":"2"}"#)
        #expect(try await clientError { _ = try await pages.next() }.status == 403)

        let position = try JSONCoder().decode(PagePosition.self, from: saved)
        #expect(
            try await all(
                rig.client.items(Endpoint<[Int]>.get(), paging: .pageNumber("p"), from: position))
                == [2])
        #expect(rig.requests.map(\.target) == ["/x?p=1", "/x?p=2", "/x?p=2", "/x?p=3"])
        #expect(throws: DecodingError.self) {
            try JSONCoder().decode(PagePosition.self, from: Data(#"{"version":2,"token":""}"#))
        }
    }
}
