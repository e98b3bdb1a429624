import Errand
import ErrandTesting
import Foundation
import Testing

/// What a server wrote in a header goes back to it byte for byte, whatever its charset.
@Suite struct WireByteTests {
    static func head(_ status: Int, _ lines: String...) -> ScriptedReply {
        let text = "HTTP/1.1 \(status) X\r\n" + lines.map { $0 + "\r\n" }.joined()
        return .raw(
            Data(
                (text + "Content-Length: 0\r\nConnection: close\r\n\r\n").unicodeScalars.map {
                    UInt8($0.value)
                }))
    }

    @Test(arguments: [("\u{E9}", "%E9"), ("\u{C3}\u{A9}", "%C3%A9")])
    func aLocation(bytes: String, escaped: String) async throws {
        let rig = try Rig(
            Self.head(301, "Location: /caf\(bytes)?q=\(bytes)", "Cache-Control: max-age=60"),
            configure: { $0.cache = HTTPCache() })
        for _ in 0..<2 {
            #expect(try await rig.wire(.get()).target == "/caf\(escaped)?q=\(escaped)")
        }
    }

    /// The server reads a line that is not UTF-8 as Latin-1, so the two cookies tell the cases apart.
    @Test func cookiesInTwoCharsetsAfterSaving() async throws {
        let folder = try TemporaryFolder()
        let file = try folder.file("cookies.json")
        let rig = try Rig(
            Self.head(
                200, "Set-Cookie: a=\u{E9}; Max-Age=60", "Set-Cookie: b=\u{C3}\u{A9}; Max-Age=60"),
            configure: { $0.cookies = CookieJar(file: file) })
        try await rig.send(Endpoint<Void>.get())
        #expect(try await rig.wire(.get()).headers["Cookie"] == "a=\u{E9}; b=\u{C3}\u{A9}")
        await rig.client.update { $0.cookies = CookieJar(file: file) }
        #expect(try await rig.wire(.get()).headers["Cookie"] == "a=\u{E9}; b=\u{C3}\u{A9}")
        withExtendedLifetime(folder) {}
    }

    @Test func aSecureCookieFromThisMachineIsKept() {
        for host in ["localhost", "app.localhost:8000", "127.0.0.1", "[::1]", "example.com"] {
            let (jar, site) = (CookieJar(), url("http://\(host)/"))
            jar.set("__Host-id=1; Secure; Path=/", from: site)
            #expect(jar.cookies(for: site).count == (host == "example.com" ? 0 : 1), "\(host)")
        }
    }
}
