import Foundation

/// The half of the cache that sits outside retry, so that a stale reply stands in only after the
/// last attempt has failed (RFC 5861 section 4).
struct StaleIfErrorInterceptor: Interceptor {
    /// Where ``CacheInterceptor`` leaves the entry that it went to revalidate.
    enum StandIn: PrivateCallOptionKey {
        static let defaultValue: Locked<CacheEntry?>? = nil
    }

    func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        guard request.method == .get else { return try await next(request) }
        var request: HTTPRequest = request
        let slot: Locked<CacheEntry?> = Locked(nil)
        request.options[StandIn.self] = slot
        func standIn() -> HTTPResponse? {
            let now: Date = next.configuration.clock.date
            guard let entry: CacheEntry = slot.exchange(nil),
                entry.mayStandInForError(CacheDirectives(request.headers), now: now)
            else { return nil }
            return entry.response(.stale, now: now)
        }
        do {
            let response: HTTPResponse = try await next(request)
            guard response.status.isOutage, let stale: HTTPResponse = standIn() else {
                return response
            }
            response.body.close()
            return stale
        } catch {
            guard (error as? ClientError)?.isOutage == true || next.isPastDeadline,
                let stale: HTTPResponse = standIn()
            else { throw error }
            return stale
        }
    }
}
