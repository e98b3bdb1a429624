import Foundation

/// Sends and keeps the cookies of the call's ``CookieJar``. A request's own cookies win by name.
public struct CookieInterceptor: Interceptor {
    /// Makes the interceptor.
    public init() {}

    public func isActive(in configuration: Client.Configuration) -> Bool {
        configuration.cookies != nil
    }

    public func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        guard let jar = next.configuration.cookies else { return try await next(request) }
        var request = request
        let contents = jar.contents(for: request.url, at: next.configuration.clock.date)
        Self.add(contents, to: &request)
        let response = try await next(request)
        await jar.receive(response, from: request.url, era: contents.era, next.configuration)
        return response
    }

    private static func add(_ jar: CookieJar.Contents, to request: inout HTTPRequest) {
        let own = request.headers.values(for: "Cookie")
            .flatMap { $0.pieces(separatedBy: ";") }.map(\.trimmed).filter { !$0.isEmpty }
        let taken = Set(own.map { $0.cut(at: "=").before })
        let cookies = jar.cookies.filter { !taken.contains($0.name) }
        if !jar.cookies.isEmpty {
            let pairs = own.map { Array($0.utf8) } + cookies.map(\.pair)
            request.headers.set(
                HTTPHeaders.Field(name: "Cookie", bytes: Array(pairs.joined(separator: "; ".utf8))))
        }
        guard jar.account != nil || jar.identifyingCookies != nil else { return }
        let selection = cookies.filter { jar.identifyingCookies?.contains($0.name) == true }
        request.options[CookieOwner.self] = CookieOwner(
            account: jar.account,
            cookies: (own + selection.map { "\($0.name)=\($0.value)" }).joined(separator: "; "),
            isSelection: jar.identifyingCookies != nil)
    }
}

/// Tells the cache whose cookies a request has, where not all of them say so.
struct CookieOwner: PrivateCallOptionKey {
    static let defaultValue: CookieOwner? = nil

    let account: String?
    /// The request's own cookies, and the identifying ones.
    let cookies: String
    /// Whether those are all that a response may vary by.
    let isSelection: Bool
}
