import Foundation

@testable import ErrandCore
@testable import ErrandHTTP

extension Target {
    static let setCookie: Target = Target(
        "set-cookie",
        seeds: [
            "id=1; Domain=.shop.co.uk; Path=/a; Max-Age=60; Secure; HttpOnly\nid=2; Path=/a",
            "__Host-a=\"b\"; Secure; Path=/\nc=; Expires=Sun, 06 Nov 2094 08:49:37 GMT",
        ],
        words: ["; Domain=", "co.uk", "www.", "; Max-Age=-", "; Secure", "__Secure-", "; Path=/"]
    ) { (input: Input) in
        let jar = CookieJar(suffixes: suffixes)
        let isSecure = input.number % 4 != 0
        for line in input.lines {
            jar.set(line, from: url(isSecure ? "https" : "http", "www.shop.co.uk"), at: now)
        }
        for cookie in jar.all {
            checkPair(cookie)
            expect(["www.shop.co.uk", "shop.co.uk"].contains(cookie.domain), "a foreign domain")
            expect(cookie.path.utf8.first == UInt8(ascii: "/"), "a relative path")
            let life = cookie.expiry?.timeIntervalSince(now) ?? 1
            expect(life > 0 && life <= 400 * 86400, "it lives for \(life) seconds")
            expect(isSecure || !cookie.isSecure, "plain HTTP set a secure cookie")
            let name = cookie.name.utf8.map(\.lowercased)
            if name.starts(with: "__secure-".utf8) { expect(cookie.isSecure, "a false __Secure-") }
            if name.starts(with: "__host-".utf8) {
                expect(
                    cookie.isSecure && cookie.isHostOnly && cookie.path == "/", "a false __Host-")
            }
        }
        expectEqual(jar.cookies(for: url("https", "other.co.uk"), at: now), [])
        expect(
            !jar.cookies(for: url("http", "www.shop.co.uk"), at: now).contains(where: \.isSecure),
            "a secure cookie goes over plain HTTP")
        expect(
            !jar.cookies(for: url("https", "api.shop.co.uk"), at: now).contains(
                where: \.isHostOnly),
            "a host's cookie goes to its sibling")
    }

    static let cookieFile: Target = Target(
        "cookie-file",
        seeds: [
            """
            {"format":"errand-cookies","version":1,"content":[{"name":"id","value":"1",\
            "domain":"shop.co.uk","isHostOnly":false,"path":"/","expiry":1800003600,\
            "isSecure":true,"isHTTPOnly":true},{"name":"b","value":"","domain":"www.shop.co.uk",\
            "isHostOnly":true,"path":"/a","isSecure":false,"isHTTPOnly":false}]}
            """
        ], words: jsonWords + ["\\r\\n", "\\u0000"]
    ) { (input: Input) in
        let file = try Scratch.file("cookies", holding: input.data)
        let jar = CookieJar(file: file, savesSessionCookies: true, suffixes: suffixes)
        if jar.fileError != nil { return expectEqual(jar.all, []) }
        for cookie in jar.all { checkPair(cookie) }
        _ = jar.cookies(for: url("https", "www.shop.co.uk"), at: now)
        jar.set("added=1; Max-Age=60", from: url("https", "new.example"), at: now)
        expect(jar.fileError == nil, "what was read cannot be saved")
        let again = CookieJar(file: file, suffixes: suffixes).all
        // A time may change in its last bit on the way between the two epochs.
        func facts(_ cookie: Cookie) -> String {
            "\(cookie) \(cookie.value) \(cookie.isSecure) \(cookie.isHostOnly) \(cookie.expiry == nil)"
        }
        expectEqual(again.map(facts), jar.all.map(facts))
    }
}

private let now: Date = Date(timeIntervalSince1970: 1_800_000_000)
private let suffixes: PublicSuffixList = PublicSuffixList(rules: "uk\nco.uk")

private func url(_ scheme: String, _ host: String) -> URL {
    URL(string: "\(scheme)://\(host)/a/b")!
}

/// A server must read the cookie back as this one name and value.
private func checkPair(_ cookie: Cookie) {
    let pair = "\(cookie.name)=\(cookie.value)"
    expect(!pair.utf8.contains(where: "\0\r\n;".utf8.contains), "it breaks the Cookie header")
    expectEqual(pair.cut(at: "=").before.trimmed, cookie.name)
    expect(pair.utf8.count <= 4097, "it is too long")
}
