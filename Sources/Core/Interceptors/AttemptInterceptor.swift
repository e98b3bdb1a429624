import Foundation

/// Counts an attempt and reads its reply. It sits inside retry, so that a cut reply can be retried.
struct AttemptInterceptor: Interceptor {
    func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        next.call.progress.withLock { $0.tries += 1 }
        var response: HTTPResponse = try await next(request)
        if next.configuration.builtIns.validation != nil,
            !next.configuration.validation.accepts(response.status)
        {
            try await response.keepStart(upTo: next.configuration.limits.errorBodyBytes)
        } else if !request.streamsResponse {
            try await response.buffer(upTo: next.configuration.limits.responseBytes)
        }
        return response
    }
}

extension HTTPResponse {
    /// Reads what it can of a failed reply. The status matters more than a fault in its body.
    mutating func keepStart(upTo limit: Int) async throws {
        if body.bufferedStart != nil { return }
        var start: Data = Data()
        do {
            try await body.read(into: &start, upTo: limit)
            body = HTTPBody(start)
        } catch {
            try Task.checkCancellation()
            body = .partial(start, error: error)
        }
    }
}
