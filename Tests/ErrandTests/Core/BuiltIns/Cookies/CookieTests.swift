import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct CookieTests {
    static let suffixes = PublicSuffixList(
        rules: "// rules\ncom\nco.uk\r\ns3.cloud.com\n*.ck\n!www.ck\n公司.cn note\n")
    let now = Date(timeIntervalSince1970: 1_700_000_000)

    func header(_ jar: CookieJar, _ address: String, after seconds: Double = 0) -> String {
        jar.cookies(for: url(address), at: now + seconds).map { "\($0.name)=\($0.value)" }.joined(
            separator: "; ")
    }

    @Test(arguments: [
        ("a=1", "https://www.shop.com/d/p", "http://WWW.shop.com:81/d", "a=1"),
        ("a=1", "https://www.shop.com/d/p", "https://www.shop.com/dx", ""),
        ("a=1", "https://shop.com", "https://www.shop.com", ""),
        (" a = \"x y\"= ; Path=/", "https://shop.com/d/p", "https://shop.com?q=/", "a=\"x y\"="),
        ("a=1; Path=d", "https://shop.com/e/p", "https://shop.com/e/q", "a=1"),
        ("a=1; Path=/d/", "https://shop.com", "https://shop.com/d", ""),
        ("a=1; dOmAiN=.SHOP.com", "https://www.shop.com", "https://a.b.shop.com", "a=1"),
        ("a=1; Domain=shop.com", "https://www.shop.com", "https://myshop.com", ""),
        ("a=1; Domain=shop.com", "https://myshop.com", "https://shop.com", ""),
        ("a=1; Domain=www.shop.com", "https://shop.com", "https://www.shop.com", ""),
        ("a=1; Domain=com", "https://shop.com", "https://shop.com", ""),
        ("a=1; Domain=com.", "https://shop.com.", "https://shop.com.", ""),
        ("a=1; Domain=co.uk", "https://shop.co.uk", "https://shop.co.uk", ""),
        ("a=1; Domain=co.uk", "https://co.uk", "https://co.uk", "a=1"),
        ("a=1; Domain=co.uk", "https://co.uk", "https://shop.co.uk", ""),
        ("a=1; Domain=cloud.com", "https://me.s3.cloud.com", "https://cloud.com", ""),
        ("a=1; Domain=b.ck", "https://a.b.ck", "https://a.b.ck", ""),
        ("a=1; Domain=www.ck", "https://a.www.ck", "https://www.ck", "a=1"),
        ("a=1; Domain=xn--55qx5d.cn", "https://a.xn--55qx5d.cn", "https://a.xn--55qx5d.cn", ""),
        ("a=1; Domain=0.0.1", "http://127.0.0.1", "http://127.0.0.1", ""),
        ("a=1", "http://[::1]:8", "http://[::1]:9", "a=1"),
        ("a=1; Secure", "https://shop.com", "http://shop.com", ""),
        ("a=1; Secure", "http://shop.com", "https://shop.com", ""),
        ("__Secure-a=1", "https://shop.com", "https://shop.com", ""),
        ("__Host-a=1; Secure; Path=/", "https://shop.com", "https://shop.com", "__Host-a=1"),
        ("__Host-a=1; Secure; Path=/; Domain=shop.com", "https://shop.com", "https://shop.com", ""),
        ("__Host-\u{301}a=1", "https://shop.com", "https://shop.com", ""),
        ("__Secure-\u{301}a=1", "https://shop.com", "https://shop.com", ""),
        ("a=1; Domain=\u{212A}it.com", "https://kit.com", "https://kit.com", ""),
        ("a", "https://shop.com", "https://shop.com", ""),
        ("=1", "https://shop.com", "https://shop.com", ""),
        ("a=1\r\nX: y", "https://shop.com", "https://shop.com", ""),
    ])
    func scope(line: String, from: String, to: String, expected: String) {
        let jar = CookieJar(suffixes: Self.suffixes)
        jar.set(line, from: url(from), at: now)
        #expect(header(jar, to) == expected)
    }

    @Test(arguments: ["a=b", " a", "a\t", "a;b", ""])
    func aSavedNameThatAServerWouldReadAsAnotherIsDropped(name: String) throws {
        let cookies = [name, "good"].map { name -> JSON in
            [
                "name": JSON(name), "value": "1", "domain": "shop.com", "path": "/",
                "isHostOnly": true, "isSecure": false, "isHTTPOnly": false,
            ]
        }
        let saved: JSON = ["format": "errand-cookies", "version": 1, "content": JSON(cookies)]
        let folder = try TemporaryFolder()
        defer { withExtendedLifetime(folder) {} }
        let jar = CookieJar(file: try folder.file("jar", Data(saved.description)))
        #expect(header(jar, "https://shop.com") == "good=1")
    }

    @Test(
        arguments: [
            ("Max-Age=60", 60.0), ("Expires=Tue, 14 Nov 2023 22:14:20 GMT", 60),
            ("Max-Age=5; Expires=Tue, 14-Nov-23 22:14:20 GMT", 5),
            ("Max-Age=9; Max-Age=1e3; Expires=soon", 9),
            ("Max-Age=" + String(repeating: "9", count: 400), 400 * 86400),
        ] as [(String, Double)])
    func expiry(attributes: String, life: Double) {
        let jar = CookieJar()
        jar.set("a=1; " + attributes, from: url("https://h"), at: now)
        #expect(
            header(jar, "https://h", after: life - 1) == "a=1"
                && header(jar, "https://h", after: life) == "")
    }

    @Test func orderReplacementAndDeletion() {
        let jar = CookieJar()
        for line in ["a=1", "b=2", "c=3; Path=/d", "a=4", "e=5", "e=; Max-Age=-1", "s=6; Secure"] {
            jar.set(line, from: url("https://h"), at: now)
        }
        #expect(!jar.set("s=7", from: url("http://h"), at: now))
        #expect(header(jar, "https://h/d") == "c=3; a=4; b=2; s=6")
        jar.remove(jar.all[0])
        #expect(header(jar, "https://h") == "b=2; s=6")
    }

    @Test func withoutAListCookiesAreHostOnly() {
        let jar = CookieJar(suffixes: nil)
        jar.set("a=1; Domain=shop.com", from: url("https://www.shop.com"))
        #expect(
            header(jar, "https://www.shop.com") == "a=1" && header(jar, "https://shop.com") == "")
    }

    #if os(Linux)
    @Test func theSystemsListIsTheDefault() {
        let jar = CookieJar()
        #expect(!jar.set("a=1; Domain=github.io", from: url("https://me.github.io")))
        #expect(jar.set("b=2; Domain=shop.co.uk", from: url("https://www.shop.co.uk")))
        #expect(header(jar, "https://api.shop.co.uk") == "b=2")
    }
    #endif

    @Test func aServerCannotFillMemory() {
        let jar = CookieJar()
        #expect(jar.set("a=" + String(repeating: "x", count: 4095), from: url("https://h")))
        #expect(!jar.set("a=" + String(repeating: "x", count: 4096), from: url("https://h")))
        for number in 0..<200 { jar.set("c\(number)=1", from: url("https://h")) }
        #expect(jar.all.count == 180 && jar.all.first?.name == "c20")
        for number in 0..<2850 { jar.set("a=1", from: url("https://h\(number)")) }
        #expect(jar.all.count == 3000)
    }

    @Test func randomLinesNeverBreakAHeaderOrLeaveTheSite() {
        var random = Seeded(5)
        let pieces = [
            "a", "=", "=", ";", "; Domain=", "com", ".", "shop", "; Path=", "/", "; Max-Age=", "-",
            "9", "\n", "é", "\u{301}", " ",
        ]
        let jar = CookieJar(suffixes: Self.suffixes)
        for _ in 0..<3000 {
            let line = (0..<8).map { _ in pieces.randomElement(using: &random)! }.joined()
            jar.set("a" + line, from: url("https://www.shop.com"), at: now)
        }
        #expect(jar.all.count > 50 && header(jar, "https://other.com") == "")
        #expect(!header(jar, "https://www.shop.com").utf8.contains(0x0A))
    }

    @Test func cookiesFollowRedirectsAndStreamsAndYieldToTheCaller() async throws {
        let rig = try Rig(
            ScriptedReply(
                status: 302, headers: ["Location": "/y", "Set-Cookie": "a=1", "Set-Cookie": "b=2"]),
            .text("", headers: ["Set-Cookie": "c=3"]), configure: { $0.cookies = CookieJar() })
        try await rig.client.stream(Endpoint<Void>.get()) { _ in }
        try await rig.send(Endpoint<Void>.get().header("Cookie", "b=own"))
        #expect(rig.requests.map { $0.headers["Cookie"] } == [nil, "a=1; b=2", "b=own; a=1; c=3"])
    }

    @Test(arguments: [false, true]) func theFile(savesSessionCookies: Bool) async throws {
        let folder = try TemporaryFolder()
        let file = try folder.file("cookies.json")
        let jar = CookieJar(file: file, savesSessionCookies: savesSessionCookies)
        try await Stage {
            $0.cookies = jar
        } respond: { _, _ in
            .say("", 200, ["Set-Cookie": "a=1; Max-Age=60; Secure; HttpOnly", "Set-Cookie": "b=2"])
        }.get()
        #expect(CookieJar(file: file).all == Array(jar.all.prefix(savesSessionCookies ? 2 : 1)))
        #expect(jar.all.count == 2 && file.permissions == 0o600 && folder.url.files.count == 1)
    }

    @Test(arguments: ["notes", "notes/below"]) func anUnusableFileFailsNoCall(name: String)
        async throws
    {
        let folder = try TemporaryFolder()
        let notes = try folder.file("notes", Data("mine"))
        let jar = CookieJar(file: try folder.file(name))
        let stage = Stage {
            $0.cookies = jar
        } respond: { _, _ in
            .say("", 200, ["Set-Cookie": "a=1; Max-Age=60"])
        }
        for _ in 0..<2 { try await stage.get() }
        #expect(stage.sent("Cookie") == [nil, "a=1"] && jar.fileError?.kind == .file)
        #expect(try Data(contentsOf: notes).text == "mine" && folder.url.files.count == 1)
    }

    @Test(.realServers) func againstHTTPBin() async throws {
        let client = Client.test(RealServers.address("HTTPBIN")) { $0.cookies = CookieJar() }
        #expect(
            try await client.send(Endpoint<JSON>.get("cookies/set?a=1&b=x%20y"))["cookies"] == [
                "a": "1", "b": "x y",
            ])
        #expect(
            try await client.send(Endpoint<JSON>.get("cookies/delete?a"))["cookies"] == ["b": "x y"]
        )
    }
}
