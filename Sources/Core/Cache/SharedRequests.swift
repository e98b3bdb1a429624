import Foundation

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
        trips.withLock { trips in
            if !trips.isEmpty { trips = trips.filter { $0.key.origin != origin } }
        }
    }
}
