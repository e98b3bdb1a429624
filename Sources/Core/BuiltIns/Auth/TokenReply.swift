import Foundation

/// A token server's answer (RFC 6749 section 5). Some servers send a form, an error with a 200, or a
/// lifetime as a string.
struct TokenReply: Decodable {
    private enum Key: String, CodingKey {
        case value = "access_token"
        case type = "token_type"
        case lifetime = "expires_in"
        case refreshToken = "refresh_token"
        case error
        case detail = "error_description"
    }

    /// The types that are known not to work as a bearer token. Servers name those that do as they like.
    private static let otherTypes: Set<String> = ["mac", "dpop", "pop", "n_a"]

    private var texts: [Key: String] = [:]

    init(from decoder: any Decoder) throws {
        let members = try decoder.container(keyedBy: Key.self)
        for key in members.allKeys { texts[key] = try? members.decode(String.self, forKey: key) }
        if let seconds = try? members.decode(Double.self, forKey: .lifetime) {
            texts[.lifetime] = String(seconds)
        }
    }

    private init(form: Data) {
        let text = String(decoding: form, as: UTF8.self)
        for pair in text.trimmingCharacters(in: .newlines).pieces(separatedBy: "&") {
            let (name, value) = pair.cut(at: "=")
            guard let key = Key(rawValue: name) else { continue }
            texts[key] = value?.replacingOccurrences(of: "+", with: " ").removingPercentEncoding
        }
    }

    static func token(in data: Data, askedAt: Date) throws -> BearerToken {
        let reply = (try? JSONDecoder().decode(Self.self, from: data)) ?? TokenReply(form: data)
        let texts = reply.texts.filter { !$0.value.isEmpty }
        if let code = texts[.error] { throw OAuthError(code: code, detail: texts[.detail]) }
        func unusable(_ kind: ClientError.Kind, _ message: String) -> UnusableToken {
            UnusableToken(refreshToken: texts[.refreshToken], reason: ClientError(kind, message))
        }
        guard let value = texts[.value] else {
            throw unusable(
                .decoding, "the token server's response is not JSON or a form with an access_token")
        }
        if let type = texts[.type], otherTypes.contains(type.asciiLowercased) {
            throw unusable(.unsupported, "the token's type is \(type.quoted), not Bearer")
        }
        let lifetime = texts[.lifetime].flatMap { Double($0) }
        return BearerToken(
            value, expiry: lifetime.map { askedAt + Duration(clampingSeconds: $0).seconds },
            refreshToken: texts[.refreshToken])
    }
}

/// A failed refresh that has spent the old refresh token all the same.
struct UnusableToken: Error {
    let refreshToken: String?
    let reason: ClientError
}
