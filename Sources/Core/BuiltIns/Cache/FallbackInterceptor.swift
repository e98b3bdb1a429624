/// Sits outside retry, so that what a cache has offered stands in only after the last attempt has
/// failed (RFC 5861 section 4).
struct FallbackInterceptor: Interceptor {
    fileprivate enum Offer: PrivateCallOptionKey {
        static let defaultValue: (@Sendable () -> HTTPResponse?)? = nil
    }

    func isActive(in configuration: Client.Configuration) -> Bool {
        configuration.builtIns.cache?.isActive(in: configuration) == true
    }

    func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        // Not the call's notes, since an interceptor may have several requests under way.
        let notes = Locked(CallOptions())
        var next = next
        next.hopNotes = notes
        func takeOffer() -> (@Sendable () -> HTTPResponse?)? { notes.withLock { $0[Offer.self] } }
        do {
            let response = try await next(request)
            guard let offer = takeOffer(), response.status.isOutage, let standIn = offer() else {
                return response
            }
            response.body.close()
            return standIn
        } catch {
            guard let offer = takeOffer(),
                (error as? ClientError)?.isOutage == true || next.isPastDeadline,
                let standIn = offer()
            else { throw error }
            return standIn
        }
    }
}

extension Next {
    /// Offers a response for the case that the last attempt meets an outage: a 500, 502, 503, 504 or
    /// 529, a network failure, the deadline or load protection. It is for the interceptor in
    /// ``BuiltInInterceptors/cache``, and replaces the offer of an earlier attempt.
    ///
    /// - Parameter response: Asked only then. Nil lets the failure stand.
    public func offerFallback(_ response: @escaping @Sendable () -> HTTPResponse?) {
        hopNotes?.withLock { $0[FallbackInterceptor.Offer.self] = response }
    }
}
