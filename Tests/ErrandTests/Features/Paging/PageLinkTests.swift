import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct PageLinkTests {
    /// The requests for a list whose pages give these links in turn.
    func follow(
        _ links: String..., from endpoint: Endpoint<[Int]> = .get(), base: String = "https://h",
        _ configure: Configure = { _ in }
    ) async throws -> [HTTPRequest] {
        let log = Log<HTTPRequest>()
        let stub = StubTransport { request in
            let link = links.dropFirst(log.add(request) - 1).first
            return .say("[1]", 200, link.map { ["Link": "<\($0)>; rel=next"] } ?? [:])
        }
        let client = Client.test(url(base), transport: stub, configure)
        for try await _ in client.items(endpoint, paging: .linkHeader) {}
        return log.all
    }

    let french: Configure = { $0.defaults.query = { ["locale": "fr"] } }

    @Test func sameOriginLinksGetTheDefaultsThatTheyLack() async throws {
        let requests = try await follow(
            "?p=a%3D", "/x?locale=de", "/y", "https://other/x", from: .get().query("n", 1), french)
        #expect(
            requests.map(\.url.absoluteString) == [
                "https://h/x?n=1&locale=fr", "https://h/x?p=a%3D&locale=fr",
                "https://h/x?locale=de", "https://h/y?locale=fr", "https://other/x",
            ])
    }

    @Test(arguments: [
        Endpoint<[Int]>.get().query("locale", "it"), .get("x?locale={l}").path("l", "it"),
    ])
    func anEndpointsOwnValueForADefaultLasts(endpoint: Endpoint<[Int]>) async throws {
        let requests = try await follow("?p=2", from: endpoint, french)
        #expect(requests.map(\.url.query) == ["locale=it", "p=2&locale=it"])
    }

    @Test func theBaseURLsQueryIsADefaultToo() async throws {
        let requests = try await follow("?p=2", "?v=3", "//other/x", base: "https://h?v=1")
        #expect(requests.map(\.url.query) == ["v=1", "p=2&v=1", "v=3", nil])
    }

    @Test func aListAtAnAbsoluteURLGetsNoDefaults() async throws {
        let requests = try await follow(
            "?p=2", from: Endpoint(.get, url: url("https://h/x")), french)
        #expect(requests.map(\.url.query) == [nil, "p=2"])
    }

    @Test(arguments: [
        ("https://h", "http://h"), ("https://h", "HTTP://H:80"),
        ("https://h:8443", "http://h:8443"), ("https://[::1]", "http://[::1]"),
    ])
    func anHTTPLinkToTheSameServerIsFetchedOverHTTPS(base: String, link: String) async throws {
        let requests = try await follow(link + "/list?page=a%2F2", base: base) {
            $0.authentication = .bearer(token: "t")
        }
        #expect(requests.last?.url.absoluteString == base + "/list?page=a%2F2")
        #expect(requests.last?.headers["Authorization"] == "Bearer t")
    }

    @Test func anotherOriginsLinkToItselfStaysOnHTTPSWithoutCredentials() async throws {
        let requests = try await follow("https://other/2", "http://other/3") {
            $0.authentication = .bearer(token: "t")
        }
        #expect(requests.last?.url == url("https://other/3"))
        #expect(requests.map { $0.headers["Authorization"] } == ["Bearer t", nil, nil])
    }

    @Test(arguments: ["http://other/2", "http://h:8080/2", "http://h/x"])
    func otherDowngradesAndLoopsThrow(link: String) async throws {
        #expect(try await clientError { _ = try await follow(link) }.kind == .paging)
    }

    @Test func aPageAfterTheLastMayBeMissing() async throws {
        let rig = try Rig(.json("[1,2]"), .json("[3]"), .json("{}", status: 404))
        let items = rig.client.items(Endpoint<[Int]>.get(), paging: .pageNumber("page"))
        #expect(try await items.reduce(into: []) { $0.append($1) } == [1, 2, 3])
        #expect(rig.requests.count == 3)
    }

    @Test func aMissingFirstOrLinkedPageThrows() async throws {
        let missing = ScriptedReply(status: 404)
        let rig = try Rig(missing, .json("[1]", headers: ["Link": "</2>; rel=next"]), missing)
        for paging in [Paging<[Int]>.pageNumber("page"), .linkHeader] {
            let error = try await clientError {
                for try await _ in rig.client.items(.get(), paging: paging) {}
            }
            #expect(error.status == 404)
        }
    }
}
