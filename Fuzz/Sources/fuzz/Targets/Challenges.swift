import Foundation

@testable import ErrandCore
@testable import ErrandHTTP

extension Target {
    static let challenges: Target = Target(
        "challenges",
        seeds: [
            #"Basic realm="a", Digest realm="b\"", nonce="n", qop="auth,auth-int", opaque=o"#,
            "Negotiate YQ==\nDigest nonce=n, algorithm=SHA-256-sess, userhash=true, stale=TRUE",
        ], words: ["Digest ", "nonce=", "qop=auth-int", "algorithm=MD5-sess", "realm="]
    ) { (input: Input) in
        for challenge in Challenge.all(in: input.headers(named: "WWW-Authenticate")) {
            try checkAnswer(to: challenge)
        }
        let (realm, nonce) = (input.line(0), input.line(1))
        let made =
            "Basic realm=\(nonce.inQuotes), Digest realm = \(realm.inQuotes),nonce=\(nonce.inQuotes)"
        expectEqual(
            Challenge.all(in: ["WWW-Authenticate": made]),
            [
                Challenge(scheme: "basic", parameters: ["realm": nonce]),
                Challenge(scheme: "digest", parameters: ["realm": realm, "nonce": nonce]),
            ])
    }
}

private let request: HTTPRequest = HTTPRequest(url: URL(string: "https://example.com/a?b")!)

/// Checks a Digest answer as a server would (RFC 7616 section 3.4).
private func checkAnswer(to challenge: Challenge) throws {
    guard let digest = DigestChallenge(challenge) else { return }
    let answer = try digest.answer(
        Login(user: "me", password: "secret"), to: request, count: 1, clientNonce: "c")
    try HTTPHeaders.Field(name: "Authorization", value: answer).check()
    let read = Challenge.all(in: ["WWW-Authenticate": answer])
    expectEqual(read.map(\.scheme), ["digest"])
    let fields = read[0].parameters
    for name in ["nonce", "opaque", "algorithm"] {
        expectEqual(fields[name], challenge.parameters[name])
    }
    let (realm, nonce) = (challenge.parameters["realm"] ?? "", digest.nonce)
    expectEqual(fields["realm"], realm)
    let algorithm = fields["algorithm"]?.uppercased() ?? "MD5"
    func hash(_ text: String) -> String {
        let data = Data(text.utf8)
        return (algorithm.hasPrefix("MD5") ? Hashes.md5(data) : Hashes.sha256(data)).hex
    }
    var secret = hash("me:\(realm):secret")
    if algorithm.hasSuffix("SESS") { secret = hash("\(secret):\(nonce):c") }
    let subject = hash("GET:/a?b" + (fields["qop"] == "auth-int" ? ":" + hash("") : ""))
    let middle = fields["qop"].map { "00000001:c:\($0):" } ?? ""
    expectEqual(fields["response"], hash("\(secret):\(nonce):\(middle)\(subject)"))
}
