import Foundation

/// Which replies count as success. The checks run in the order of these properties.
public struct Validation: Sendable {
    /// Throws to fail a reply by its status and headers.
    public typealias HeadCheck = @Sendable (HTTPResponse.Head) throws -> Void
    /// Throws to fail a reply by its bytes.
    public typealias BodyCheck = @Sendable (HTTPResponse.Head, Data) throws -> Void

    /// The accepted statuses.
    public var statuses: Set<Int> = Set(200..<300)
    /// The expected media types, which may be patterns such as `image/*`. With none, any passes.
    /// A reply with no body always passes.
    public var mediaTypes: [MediaType] = []
    /// Checks of the head.
    public var headChecks: [HeadCheck] = []
    /// Checks of the body. They do not run on a streamed reply.
    public var bodyChecks: [BodyCheck] = []

    /// Accepts any 2xx reply.
    public init() {}

    /// Whether a status is accepted.
    public func accepts(_ status: HTTPStatus) -> Bool { statuses.contains(status.code) }
}

/// Turns a reply that fails the call's ``Validation`` into an error.
public struct ValidationInterceptor: Interceptor {
    /// Makes the interceptor.
    public init() {}

    public func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        var response: HTTPResponse = try await next(request)
        let rules: Validation = next.configuration.validation
        guard rules.accepts(response.status) else {
            try await response.keepStart(by: next.configuration)
            let wait: Duration? = response.headers.retryAfter(now: next.configuration.clock.date)
            throw ClientError(
                .status,
                "the server answered \(response.status)"
                    + (wait.map { " and asks to retry after \($0.readable)" } ?? ""),
                response: response)
        }
        let checksBody: Bool = !rules.bodyChecks.isEmpty && !request.streamsResponse
        if checksBody { try await response.buffer(upTo: next.configuration.limits.responseBytes) }
        do {
            try Self.checkMediaType(of: response, against: rules.mediaTypes)
            for check: Validation.HeadCheck in rules.headChecks { try check(response.head) }
            if checksBody, let data: Data = response.body.data {
                for check: Validation.BodyCheck in rules.bodyChecks {
                    try check(response.head, data)
                }
            }
        } catch {
            response.body.close()
            throw ClientError(
                .validation, "the reply failed a check: \(ClientError.describe(error))",
                response: response, cause: error)
        }
        return response
    }

    private static func checkMediaType(
        of response: HTTPResponse, against expected: [MediaType]
    ) throws {
        if expected.isEmpty || response.body.length == 0 { return }
        let label: MediaType? = response.headers.mediaType
        if expected.contains(where: (label ?? .binary).matches) { return }
        let names: String = expected.map(\.essence).joined(separator: " or ")
        throw ClientError(
            .validation, "expected \(names), but got \(label?.essence ?? "no media type")")
    }
}
