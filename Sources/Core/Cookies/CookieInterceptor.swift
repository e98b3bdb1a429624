import Foundation

/// Sends and keeps the cookies of the call's ``CookieJar``. A request's own cookies win by name.
public struct CookieInterceptor: Interceptor {
    /// Makes the interceptor.
    public init() {}

    public func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        guard let jar: CookieJar = next.configuration.cookies else {
            return try await next(request)
        }
        var request: HTTPRequest = request
        let era: Int = jar.era
        let cookies: [Cookie] = jar.cookies(for: request.url, at: next.configuration.clock.date)
        if !cookies.isEmpty {
            let own: [String] = request.headers.values(for: "Cookie")
                .flatMap { $0.pieces(separatedBy: ";") }.map(\.trimmed).filter { !$0.isEmpty }
            let taken: Set<String> = Set(own.map { $0.cut(at: "=").before })
            let pairs: [String] = cookies.filter { !taken.contains($0.name) }
                .map { "\($0.name)=\($0.value)" }
            request.headers["Cookie"] = (own + pairs).joined(separator: "; ")
        }
        let response: HTTPResponse = try await next(request)
        await jar.receive(response, from: request.url, era: era, next.configuration)
        return response
    }
}
