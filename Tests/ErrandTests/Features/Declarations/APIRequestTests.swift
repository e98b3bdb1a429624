import Errand
import ErrandTesting
import Foundation
import Testing

private protocol Family: APIRequest {}

extension Family {
    var apiVersion: APIVersion { .path("api/v2/") }
    var headers: HTTPHeaders { ["X-App": "todo"] }
    var baseURL: URL { url("https://family.invalid") }

    func customize(_ endpoint: Endpoint<Output>) -> Endpoint<Output> {
        endpoint.header("X-More", 1)
    }
}

extension User {
    fileprivate struct Fetch: Family {
        typealias Output = User
        var name: String
        var route: Route { "/users/\(name)/\(path: "a/b c")?q=\("")" }
    }
}

@Suite struct APIRequestTests {
    let stub = StubTransport { _ in HTTPResponse(status: 200, body: HTTPBody(User.bobJSON)) }
    var client: Client {
        .test(url("https://h"), transport: stub) { $0.headers["Authorization"] = "t" }
    }

    @Test func onlyTheRouteIsNeeded() async throws {
        struct Ping: APIRequest { let route: Route = "ping" }
        try await Ping().send(using: client)
        #expect(await stub.requests.map(\.description) == ["GET https://h/ping"])
    }

    @Test func aFamilySharesDefaultsAndRoutesEscape() async throws {
        var request = User.Fetch(name: "a")
        request.name = "../x?{y}"
        let response = try await client.response(for: request)
        #expect(response.value == .bob)
        #expect(
            response.url == url("https://family.invalid/api/v2/users/..%2Fx%3F%7By%7D/a/b%20c?q="))
        #expect(
            ["X-App", "X-More", "Authorization"].map { response.request.headers[$0] } == [
                "todo", "1", nil,
            ])
        #expect(
            try await clientError { try await client.send(User.Fetch(name: "..")) }.kind
                == .invalidRequest)
    }

    @Test func versionsAndBaseURLs() async throws {
        struct Versioned: APIRequest {
            let route: Route = "x"
            let apiVersion: APIVersion
            var baseURL: URL?
        }
        try await client.send(Versioned(apiVersion: .header("X-Version", "3")))
        try await client.send(
            Versioned(apiVersion: .query("v", "3"), baseURL: url("https://h/other")))
        #expect(
            await stub.requests.map(\.url.absoluteString) == [
                "https://h/x", "https://h/other/x?v=3",
            ])
        #expect(await stub.requests.map { $0.headers["X-Version"] } == ["3", nil])
    }

    @Test func processTurnsDataOrJSONIntoTheResultAndRequestsChain() async throws {
        struct Size: APIRequest {
            let route: Route = "size"
            func process(_ data: Data) -> Int { data.count }
        }
        struct Name: APIRequest {
            let size: Int
            var route: Route { "name/\(size)" }
            func process(_ json: JSON) throws -> String {
                guard size > 0, let name = json["name"].string else { throw Boom() }
                return name
            }
        }
        #expect(try await Name(size: Size().send(using: client)).send(using: client) == "Bob")
        #expect(await stub.requests.last?.url.path == "/name/21")
        #expect(try await clientError { try await client.send(Name(size: 0)) }.cause is Boom)
    }

    @Test func aPlainStructBecomesAQueryAFormOrJSONByItsOwnMapping() async throws {
        struct Values: Encodable {
            var pageSize = 1
            var tags = ["a", "b"]
            enum CodingKeys: String, CodingKey {
                case pageSize = "n"
                case tags
            }
        }
        struct Submit: APIRequest {
            let route: Route = "x"
            let parameters = Values()
            let method: HTTPMethod
            var format = BodyFormat.automatic
            func customize(_ endpoint: Endpoint<Void>) -> Endpoint<Void> {
                endpoint.configured { $0.arrays = .commas }
            }
        }
        for request in [
            Submit(method: .delete), Submit(method: .post),
            Submit(method: .put, format: .urlEncoded),
        ] {
            try await client.send(request)
        }
        #expect(
            await stub.requests.map { $0.url.query ?? $0.body.data!.text } == [
                "n=1&tags=a,b", #"{"n":1,"tags":["a","b"]}"#, "n=1&tags=a,b",
            ])
    }

    @Test func multipartFromDataAndFiles() async throws {
        struct Upload: APIRequest {
            struct Files: Parameters {
                @Part var thumbnail: Data
                @Part var pages: [URL]
            }
            let route: Route = "x"
            let method = HTTPMethod.post
            let parameters: Files
        }
        let folder = try TemporaryFolder()
        try await client.send(
            Upload(
                parameters: .init(
                    thumbnail: Data("t"),
                    pages: [folder.file("1.txt", Data("one")), folder.file("2.txt", Data("two"))])))
        let text = try #require(await stub.requests.first?.body.data?.text)
        for words in [#"name="thumbnail""#, #"name="pages"; filename="1.txt""#, "\r\n\r\ntwo\r\n"] {
            #expect(text.contains(words))
        }
        withExtendedLifetime(folder) {}
    }

    @Test func queryParametersMustBeEncodable() async throws {
        struct Opaque: APIRequest {
            struct Values {}
            let route: Route = "x"
            let parameters = Values()
        }
        #expect(
            try await clientError { try await client.send(Opaque()) }.message.contains(
                "Values must be Encodable"))
    }
}
