import Foundation

/// Lets identical GET requests that overlap share one trip to the server.
///
/// Each caller cancels and times out by itself, and the request ends when the last has left.
public struct SharingInterceptor: Interceptor, InterruptibleInterceptor {
    /// Makes the interceptor.
    public init() {}

    public func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        // A write matters even if its own endpoint does not share.
        defer {
            if !request.method.isSafe {
                next.client.sharedRequests.closeToNewcomers(request.origin)
            }
        }
        // A network interceptor may sign each call for another user, unseen from here.
        guard next.configuration.sharesIdenticalRequests,
            next.configuration.networkInterceptors.isEmpty, request.method == .get,
            request.body.length == 0,
            !request.streamsResponse, !TokenRefresh.isRunningInThisTask
        else { return try await next(request) }
        return try await next.interruptibly { try await share(request, next: $0) }
    }

    @inline(never)
    private func share(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        try Task.checkCancellation()
        let shared: SharedRequests = next.client.sharedRequests
        let key: SharedRequests.Key = SharedRequests.Key(request, next: next)
        let (trip, isNew): (SharedRequests.Trip, Bool) = shared.join(key)
        defer { shared.leave(trip, key) }
        if isNew {
            trip.task.start {
                defer { shared.close(trip, key) }
                var response: HTTPResponse = try await next.withoutDeadline(request)
                try await response.settle(for: request, by: next.call.plan)
                return response
            }
        }
        return try await trip.task.value()
    }
}
