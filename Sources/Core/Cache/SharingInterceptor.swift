import Foundation

/// Lets identical GET requests that overlap share one trip to the server.
///
/// Each caller cancels and times out by itself, and the request ends when the last has left.
public struct SharingInterceptor: Interceptor {
    /// Makes the interceptor.
    public init() {}

    public func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        let shared: SharedRequests = next.client.sharedRequests
        // A write matters even if its own endpoint does not share.
        defer { if !request.method.isSafe { shared.closeToNewcomers(request.origin) } }
        // A network interceptor may sign each call for another user, unseen from here.
        guard next.configuration.sharesIdenticalRequests,
            next.configuration.networkInterceptors.isEmpty, request.method == .get,
            request.body.length == 0,
            !request.streamsResponse, !TokenRefresh.isRunningInThisTask
        else { return try await next(request) }
        try Task.checkCancellation()

        let key: SharedRequests.Key = SharedRequests.Key(request, next: next)
        let (trip, isNew): (SharedRequests.Trip, Bool) = shared.join(key)
        defer { shared.leave(trip, key) }
        if isNew {
            trip.task.start {
                defer { shared.close(trip, key) }
                var response: HTTPResponse = try await next.withoutDeadline(request)
                try await response.settle(for: request, by: next.configuration)
                return response
            }
        }
        return try await trip.task.value()
    }
}

/// A client's requests that others may still join.
struct SharedRequests: Sendable {
    /// All that can make a difference to the reply.
    struct Key: Hashable {
        let origin: Origin?
        let url: String
        let headers: HTTPHeaders
        var settings: TransportSettings
        let statuses: Set<Int>
        let identity: String?

        init(_ request: HTTPRequest, next: Next) {
            (origin, url, headers) = (request.origin, request.url.absoluteString, request.headers)
            settings = next.transportSettings(for: request)
            // Each caller keeps its own deadline.
            (settings.timeouts.call, settings.timeouts.transfer) = (nil, nil)
            statuses = next.configuration.validation.statuses
            identity = settings.tls.identity?.fingerprint
        }
    }

    final class Trip: Sendable {
        let task: SharedTask<HTTPResponse> = SharedTask()
        /// Changed only under the table's lock.
        fileprivate let callers: Locked<Int> = Locked(0)
    }

    private let trips: Locked<[Key: Trip]> = Locked([:])

    /// How many calls wait on trips that can be joined.
    var callerCount: Int {
        trips.withLock { $0.values.reduce(0) { $0 + $1.callers.withLock { $0 } } }
    }

    func join(_ key: Key) -> (Trip, isNew: Bool) {
        trips.withLock { trips in
            let known: Trip? = trips[key]
            let trip: Trip = known ?? Trip()
            trips[key] = trip
            trip.callers.withLock { $0 += 1 }
            return (trip, known == nil)
        }
    }

    func leave(_ trip: Trip, _ key: Key) {
        let isLast: Bool = trips.withLock { trips in
            let isLast: Bool = trip.callers.withLock { count in
                count -= 1
                return count == 0
            }
            if isLast, trips[key] === trip { trips[key] = nil }
            return isLast
        }
        if isLast { trip.task.finish(.failure(CancellationError())) }
    }

    func close(_ trip: Trip, _ key: Key) {
        trips.withLock { if $0[key] === trip { $0[key] = nil } }
    }

    /// A read that starts after a write must not get a reply from before it.
    func closeToNewcomers(_ origin: Origin?) {
        trips.withLock { trips in trips = trips.filter { $0.key.origin != origin } }
    }
}
