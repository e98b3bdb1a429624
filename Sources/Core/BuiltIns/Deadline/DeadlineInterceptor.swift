/// Fails a call that outlasts ``Timeouts/call``, or ``Timeouts/transfer`` if it streams.
///
/// At the deadline the work inside is cancelled, and a stream that is still open throws.
public struct DeadlineInterceptor: Interceptor {
    /// Makes the interceptor.
    public init() {}

    public var awaitsOnlyNext: Bool { true }

    public func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        let isTransfer = request.streamsResponse || request.body.data == nil
        let timeouts = next.configuration.timeouts
        if let limit = isTransfer ? timeouts.transfer : timeouts.call {
            // `upload` copies the one into the other.
            let isUpload =
                limit == timeouts.transfer && request.options[UploadProgressKey.self] != nil
            next.call.setDeadline(
                after: limit,
                setting: isTransfer || isUpload ? "timeouts.transfer" : "timeouts.call")
        }
        return try await next(request)
    }
}
