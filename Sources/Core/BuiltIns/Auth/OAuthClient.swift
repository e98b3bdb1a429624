import Foundation

/// An app's registration with an OAuth 2 server (RFC 6749).
public struct OAuthClient: Sendable {
    /// The token endpoint.
    public var tokenURL: URL
    /// The client's id.
    public var id: String
    /// The client's secret, unless it is a public client.
    public var secret: String?
    /// The scopes to ask for. A refresh names none, and so keeps those that the user granted.
    public var scopes: [String]
    /// More fields for each token request, such as `audience`.
    public var parameters: [String: String] = [:]
    /// Whether the secret goes in the form, for servers that do not take it as Basic.
    public var sendsSecretInBody: Bool = false

    /// Describes a registration.
    public init(tokenURL: URL, id: String, secret: String? = nil, scopes: [String] = []) {
        self.tokenURL = tokenURL
        self.id = id
        self.secret = secret
        self.scopes = scopes
    }

    fileprivate func token(
        for grant: [String: String], using client: Client
    ) async throws -> BearerToken {
        var fields = parameters.merging(grant) { $1 }
        if !scopes.isEmpty, grant["grant_type"] != "refresh_token" {
            fields["scope"] = scopes.joined(separator: " ")
        }
        var endpoint: Endpoint<Data> = Endpoint(.post, url: tokenURL).unauthenticated()
        if let secret, !sendsSecretInBody {
            // Section 2.3.1 has both parts form-encoded first.
            let form: PercentEncoding = .form
            let login = Login(user: form.encode(id), password: form.encode(secret))
            endpoint = endpoint.header("Authorization", try login.basicField())
        } else {
            (fields["client_id"], fields["client_secret"]) = (id, secret)
        }
        let form = fields.sorted { $0.key < $1.key }
            .map { FormItem(name: $0.key, values: [$0.value]) }.encoded(as: .form)
        let asked = client.configuration.clock.date
        let reply = try await client.send(
            endpoint.named("OAuth token request").body(HTTPBody(Data(form)))
                .header("Content-Type", MediaType.urlEncoded.description)
                .header("Accept", MediaType.json.description)
                .configured {
                    // The API's rules are not the token server's, and a redirect would carry the
                    // form elsewhere.
                    ($0.validation, $0.redirects) = (ValidationPolicy(), .never)
                    ($0.compressesRequests, $0.cachePolicy) = (false, .bypass)
                    $0.headers["Authorization"] = nil
                    $0.defaults = DefaultParameters()
                    $0.validation.statuses.formUnion([400, 401, 403])
                })
        return try TokenReply.token(in: reply, askedAt: asked)
    }
}

extension OAuthClient: CustomStringConvertible, CustomReflectable {
    /// Never the secret.
    public var description: String { "OAuthClient(\(id))" }
    public var customMirror: Mirror { Mirror(self, children: ["id": id, "scopes": scopes]) }
}

/// A token server's refusal. It is the ``ClientError/cause`` of an `authentication` error.
public struct OAuthError: Error, Hashable, CustomStringConvertible {
    /// The `error` field. After `invalid_grant` the user must sign in again.
    public let code: String
    /// The `error_description` field, which is left out of messages because it may quote a token.
    public let detail: String?

    public var description: String { "the token server answered \(code.quoted)" }
}

extension OAuthError: CustomReflectable {
    public var customMirror: Mirror { Mirror(self, children: ["code": code]) }
}

extension Authentication {
    /// OAuth 2 with the refresh token in `store`, which signing in put there (RFC 6749 section 6).
    public static func refreshTokenGrant(
        _ oauth: OAuthClient, store: any TokenStore
    ) -> Authentication {
        bearer(store: store) { client, last in
            guard let refreshToken = last?.refreshToken else {
                throw ClientError(.authentication, "the store holds no refresh token")
            }
            var token = try await oauth.token(
                for: ["grant_type": "refresh_token", "refresh_token": refreshToken], using: client)
            token.refreshToken = token.refreshToken ?? refreshToken
            return token
        }
    }

    /// OAuth 2 as the app itself, without a user (RFC 6749 section 4.4).
    public static func clientCredentialsGrant(
        _ oauth: OAuthClient, store: any TokenStore = MemoryTokenStore()
    ) -> Authentication {
        bearer(store: store) { client, _ in
            try await oauth.token(for: ["grant_type": "client_credentials"], using: client)
        }
    }
}
