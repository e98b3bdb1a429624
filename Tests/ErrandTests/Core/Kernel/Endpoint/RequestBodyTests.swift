import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct RequestBodyTests {
    struct Login: Encodable {
        var userName = "a b+c"
        var remember: Bool?
    }

    @Test func eachValueFindsItsFormat() async throws {
        let rig = try Rig { $0.keys = .snakeCase }
        let form = "application/x-www-form-urlencoded"
        let cases: [(Endpoint<Void>, String?, String)] = [
            (.post().body(Login()), "application/json", #"{"user_name":"a b+c"}"#),
            (.post().body(["due_at": nil] as JSON), "application/json", #"{"due_at":null}"#),
            (.post().body(Login()).format(.urlEncoded), form, "user_name=a+b%2Bc"),
            (
                .post().field("a", "é&").field("n", [1, 2]).format(.urlEncoded), form,
                "a=%C3%A9%26&n=1&n=2"
            ),
            (
                .post().field("aB", 1).field("c", Int?.none).format(.json), "application/json",
                #"{"aB":1}"#
            ),
            (.post().body("raw"), "text/plain; charset=utf-8", "raw"),
            (.post().body("raw").format(.json), "application/json", #""raw""#),
            (.post().body(Data("raw")), "application/octet-stream", "raw"),
            (.post().body(Data?.some(Data("raw"))), "application/octet-stream", "raw"),
            (.post().body(HTTPBody("<a/>")).header("Content-Type", "text/xml"), "text/xml", "<a/>"),
            (.post().body(User?.none), nil, ""),
        ]
        for (endpoint, type, text) in cases {
            let seen = try await rig.wire(endpoint)
            #expect(seen.headers["Content-Type"] == type)
            #expect(seen.text == text)
            #expect(seen.headers["Content-Length"] == "\(text.utf8.count)")
        }
    }

    @Test func aClientsContentTypeNeverMislabelsABody() async throws {
        let rig = try Rig { $0.headers["Content-Type"] = "application/vnd.api+json" }
        #expect(
            try await rig.wire(.post().body(User.bob)).headers["Content-Type"]
                == "application/vnd.api+json")
        #expect(try await rig.wire(.post()).headers["Content-Type"] == nil)
        #expect(
            try await rig.wire(.post().field("a", 1)).headers.mediaType?.essence
                == "multipart/form-data")
    }

    @Test func multipartBytes() async throws {
        let rig = try Rig()
        let seen = try await rig.wire(
            .post().field("user", "bob").part(
                "a", data: Data("1"), filename: "天狗.png", mediaType: "image/png"
            )
            .part("b\r\n", data: Data("2"), filename: "a\"b\r\n.pdf\\")
            .header("Content-Type", "multipart/related"))
        #expect(seen.headers.mediaType?.essence == "multipart/related")
        let boundary = try #require(seen.headers.mediaType?[parameter: "boundary"])
        let expected = [
            "--\(boundary)", #"Content-Disposition: form-data; name="user""#, "", "bob",
            "--\(boundary)", #"Content-Disposition: form-data; name="a"; filename="天狗.png""#,
            "Content-Type: image/png", "", "1",
            "--\(boundary)",
            #"Content-Disposition: form-data; name="b%0D%0A"; filename="a%22b%0D%0A.pdf%5C""#,
            "Content-Type: application/octet-stream", "", "2", "--\(boundary)--", "",
        ]
        #expect(seen.text == expected.joined(separator: "\r\n"))
    }

    @Test func aLargeFileIsStreamedWithAnExactLength() async throws {
        let folder = try TemporaryFolder()
        let content = Data.noise(50_000_000)
        let buffered = Log<Bool>()
        let rig = try Rig()
        let seen = try await rig.wire(
            .post().part("f", file: folder.file("movie.MP4", content)).networkInterceptor(
                ClosureInterceptor { request, next in
                    buffered.add(request.body.data != nil)
                    return try await next(request)
                }))
        #expect(buffered.all == [false])
        #expect(seen.headers["Content-Length"] == "\(seen.bodyLength)")
        #expect(seen.headers["Transfer-Encoding"] == nil)
        let head = try #require(
            seen.body.prefix(300).range(
                of: Data("\"movie.MP4\"\r\nContent-Type: video/mp4\r\n\r\n")))
        let isIntact = seen.body[head.upperBound...].prefix(content.count) == content
        #expect(isIntact)
        withExtendedLifetime(folder) {}
    }

    @Test func aBodyThatCannotBeSentThrowsFirst() async throws {
        struct Opaque: Sendable {}
        let folder = try TemporaryFolder()
        let pipe = try folder.file("pipe")
        mkfifo(pipe.path, 0o600)
        let rig = try Rig()
        let cases: [(Endpoint<Void>, ClientError.Kind, String)] = [
            (
                .post().body(Opaque()), .noSerializer,
                "a body of type Opaque; tried DataSerializer, TextSerializer, JSONSerializer"
            ),
            (
                .post().body(User.bob).body(1), .noSerializer,
                "a body of type User with a body of type Int"
            ),
            (
                .post().part("p", data: Data()).format(.urlEncoded), .noSerializer,
                #"part "p" as application/x-www-form"#
            ),
            (.post().body(1).format(BodyFormat("text/csv")), .noSerializer, "none is registered"),
            (.post().body(["n": Double.infinity]), .encoding, "at n:"),
            (.post().field("a", 1).field("a", 2).format(.json), .encoding, "twice"),
            (.post().part("f", file: try folder.file("absent")), .file, "No such file"),
            (.post().part("f", file: folder.url), .file, "not a regular file"),
            (.post().part("f", file: pipe), .file, "not a regular file"),
            (.post().part("f", data: Data(), mediaType: "a/b\r\nX: 1"), .invalidRequest, "CR, LF"),
            (Endpoint(.head, "x").body("a"), .invalidRequest, "HEAD"),
        ]
        for (endpoint, kind, words) in cases {
            let error = try await rig.failure(endpoint)
            #expect(error.kind == kind && error.description.contains(words), "\(error)")
        }
        #expect(rig.server.connectionCount == 0)
        withExtendedLifetime(folder) {}
    }

    @Test func aOneShotBodyIsReadOnce() async throws {
        let body = HTTPBody.oneShot([Data("a"), Data(), Data("b")])
        #expect(!body.isReplayable)
        #expect(try await body.collect(upTo: 2) == Data("ab"))
        let error = try await clientError { _ = try await body.collect(upTo: 2) }
        #expect(error.kind == .body && error.message.contains("only once"))
        #expect(
            try await clientError { _ = try await HTTPBody.oneShot([Data("abc")]).collect(upTo: 2) }
                .kind == .tooLarge)
    }

    @Test(arguments: [0, 1, 2, 4]) func aBodyIsHeldToItsDeclaredLength(length: Int64) async throws {
        let body = HTTPBody.oneShot([Data("ab"), Data("c")], length: length)
        let rig = try Rig()
        #expect(try await rig.failure(Endpoint<Void>.post().body(body)).kind == .body)
        #expect(rig.requests.isEmpty)
    }

    @Test(arguments: [100, 400_000]) func aFileThatChangesSizeThrows(size: UInt64) async throws {
        let folder = try TemporaryFolder()
        let file = try folder.file("f", .noise(300_000))
        let reader = try HTTPBody(file: file).open()
        #expect(try await reader.read() != nil)
        try FileHandle(forWritingTo: file).truncate(atOffset: size)
        let error = try await clientError { while try await reader.read() != nil {} }
        #expect(error.kind == .file && error.message.contains("changed its size"))
        withExtendedLifetime(folder) {}
    }
}
