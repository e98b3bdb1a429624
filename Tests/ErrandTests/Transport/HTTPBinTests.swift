import Errand
import Foundation
import Testing

/// Another implementation reads what Errand writes, and writes what it reads.
@Suite(.realServers) struct HTTPBinTests {
    let client = Client.test(RealServers.address("HTTPBIN"))

    @Test func queriesFormsAndJSON() async throws {
        let text = "a+b c&d=é/%"
        let query = try await client.send(
            Endpoint<JSON>.get("get").query("q", text).query("i", [1, 2]))
        #expect(query["args"]["q"].string == text && query["args"]["i"] == ["1", "2"])
        let form = try await client.send(
            Endpoint<JSON>.post("post").field("q", text).format(.urlEncoded))
        #expect(form["form"]["q"].string == text)
        let json = try await client.send(Endpoint<JSON>(.patch, "patch").body(User.bob))
        #expect(json["json"]["name"] == "Bob")
    }

    @Test func multipart() async throws {
        let folder = try TemporaryFolder()
        let reply = try await client.send(
            Endpoint<JSON>.post("post").field("q", "é\r\n--x").part(
                "f", file: folder.file("天\"狗.txt", Data("text"))))
        #expect(reply["form"]["q"] == "é\r\n--x" && reply["files"]["f"] == "text")
        withExtendedLifetime(folder) {}
    }

    @Test func compressedReplies() async throws {
        #expect(try await client.send(Endpoint<JSON>.get("gzip"))["gzipped"] == true)
        #expect(try await client.send(Endpoint<JSON>.get("deflate"))["deflated"] == true)
    }

    @Test func redirectsStatusesAndStreams() async throws {
        #expect(
            try await client.response(for: Endpoint<JSON>.get("relative-redirect/3")).redirects
                .count == 3)
        let error = try await clientError {
            try await client.send(Endpoint<Void>.get("status/503"))
        }
        #expect(error.status == 503 && error.attempts == 3)
        let count = try await client.stream(Endpoint<Void>.get("stream-bytes/50000")) {
            try await $0.body.reduce(0) { $0 + $1.count }
        }
        #expect(count == 50_000)
    }
}
