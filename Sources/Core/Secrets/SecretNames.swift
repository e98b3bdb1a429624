import Foundation

/// The names of headers, query keys and body fields whose values are secret.
///
/// Their values are hidden in logs and errors, and the headers among them are not sent to another
/// origin. Case, `-` and `_` do not count, so `api_key` also covers `apiKey` and `API-Key`.
public struct SecretNames: Hashable, Sendable {
    /// What stands in for a secret.
    package static let placeholder: String = "REDACTED"

    private var names: Set<String> = []

    /// Makes a list of only these names.
    public init(_ names: some Sequence<String>) {
        for name: String in names { insert(name) }
    }

    /// The usual names of credentials, cookies, tokens and signatures.
    public static let standard: SecretNames = SecretNames([
        "Authorization", "Proxy-Authorization", "Cookie", "Set-Cookie", "Authentication-Info",
        "X-Api-Key", "X-Auth-Token", "X-Access-Token", "X-CSRF-Token", "X-XSRF-Token",
        "X-Goog-Api-Key", "X-Goog-Signature", "X-Goog-Credential", "X-Amz-Security-Token",
        "X-Amz-Signature", "X-Amz-Credential", "X-Vault-Token", "Private-Token",
        "Ocp-Apim-Subscription-Key", "api_key", "api_token", "api_secret", "access_token",
        "refresh_token", "id_token", "auth_token", "session_token", "token", "client_secret",
        "client_assertion", "code_verifier", "private_key", "secret", "secret_key", "password",
        "new_password", "old_password", "current_password", "password_confirmation", "passwd",
        "signature", "sig",
    ])

    /// Adds a name.
    public mutating func insert(_ name: String) {
        names.insert(Self.normalize(name))
    }

    /// Takes a name off the list.
    public mutating func remove(_ name: String) {
        names.remove(Self.normalize(name))
    }

    /// Whether `name` is secret. A nested key such as `user[password]` is if any of its parts is.
    public func contains(_ name: String) -> Bool {
        name.utf8.split { $0 == UInt8(ascii: "[") || $0 == UInt8(ascii: "]") }
            .contains { names.contains(Self.normalize(Substring($0))) }
    }

    private static func normalize(_ name: some StringProtocol) -> String {
        let kept: [UInt8] = name.utf8.filter { $0 != UInt8(ascii: "-") && $0 != UInt8(ascii: "_") }
        return String(decoding: kept.map(\.lowercased), as: UTF8.self)
    }
}

extension SecretNames {
    private static let headersWithURLs: Set<String> = [
        "location", "content-location", "referer", "link",
    ]

    /// The headers with secret values hidden, also inside the URLs that they carry.
    public func redact(_ headers: HTTPHeaders) -> HTTPHeaders {
        HTTPHeaders(
            headers.map { field in
                var field: HTTPHeaders.Field = field
                if contains(field.name) {
                    field.value = Self.placeholder
                } else if Self.headersWithURLs.contains(field.name.lowercased()) {
                    field.value = field.value.pieces(separatedBy: ">").map(redact(url:))
                        .joined(separator: ">")
                }
                return field
            })
    }

    /// The URL with its user, its password and its secret query values hidden.
    public func redact(_ url: URL) -> URL {
        URL(string: redact(url: url.absoluteString)) ?? URL(fileURLWithPath: Self.placeholder)
    }

    package func redact(url text: String) -> String {
        let (address, fragment): (String, String?) = text.cut(at: "#")
        let (start, query): (String, String?) = address.cut(at: "?")
        var pieces: [String] = start.pieces(separatedBy: "/")
        if pieces.count > 2, pieces[1].isEmpty, pieces[2].utf8.contains(UInt8(ascii: "@")) {
            pieces[2] = "\(Self.placeholder)@\(pieces[2].pieces(separatedBy: "@").last ?? "")"
        }
        return pieces.joined(separator: "/") + (query.map { "?" + redact(form: $0) } ?? "")
            + (fragment.map { "#" + redact(form: $0) } ?? "")
    }

    package func redact(form text: String) -> String {
        text.pieces(separatedBy: "&").map { pair in
            let (name, value): (String, String?) = pair.cut(at: "=")
            let isSecret: Bool = value != nil && contains(name.removingPercentEncoding ?? name)
            return isSecret ? "\(name)=\(Self.placeholder)" : pair
        }.joined(separator: "&")
    }

    /// The request with no body, no options and no secret.
    package func redact(_ request: HTTPRequest) -> HTTPRequest {
        var copy: HTTPRequest = HTTPRequest(
            request.method, url: redact(request.url), headers: redact(request.headers))
        copy.endpoint = request.endpoint?.redacted
        copy.streamsResponse = request.streamsResponse
        return copy
    }
}

extension SecretNames {
    /// Whether a header that was meant for one origin must be kept from any other.
    func isBoundToOrigin(_ name: String) -> Bool {
        contains(name) || name.equalsIgnoringCase("Host")
    }
}
