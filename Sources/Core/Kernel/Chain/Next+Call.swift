// What an interceptor can learn about its call, and do to it.
extension Next {
    /// The origin of the client's base URL, for which its credentials are meant.
    public var homeOrigin: Origin? { call.plan.home }

    /// How many redirects the call has followed, whichever interceptor follows them.
    public var redirectCount: Int { call.progress.withLock { $0.trail.followed } }

    /// Whether the call was made inside ``Client/withPrerequisite(_:)`` or a token refresh. Other
    /// calls are waiting for it, so do not make it wait for them.
    public var isPrerequisite: Bool { call.isPrerequisite }

    /// Fails the call with a `timeout` after `limit`, unless it has an earlier deadline. That also
    /// ends a stream or a download that is still open, and gives ``timeRemaining`` its value.
    public func setDeadline(after limit: Duration) {
        call.setDeadline(after: limit, setting: "set by an interceptor")
    }

    /// Says, before the request is passed on, that the call will fail on any other status.
    ///
    /// Only ``Limits/errorBodyBytes`` of such a response is read, even if the call streams, and
    /// `Either` takes it for a failure. Until this is called, every response is read whole.
    public func setAcceptedStatuses(_ statuses: Set<Int>) {
        call.progress.withLock { $0.acceptedStatuses = statuses }
    }

    /// Makes the current attempt again, for nobody, as a cache does to refresh a stale response.
    ///
    /// The request passes through everything below retry, so it gets current credentials and its
    /// cookies are kept. It has no events, is limited by ``Timeouts/call``, and ends with
    /// ``Client/cancelAll()`` or ``Client/signOut()``. It does nothing above retry.
    ///
    /// - Parameter adjust: Marks the request, so that your interceptor knows it when it comes by.
    /// - Returns: The task that runs it.
    @discardableResult
    public func repeatInBackground(
        adjusting adjust: (inout HTTPRequest) -> Void
    ) -> Task<Void, Never> {
        let (hop, accepted) = call.progress.withLock { ($0.trail.latest, $0.acceptedStatuses) }
        guard let hop else { return Task {} }
        var request = hop.request
        adjust(&request)
        let other = Call(client: client, blueprint: call.blueprint, isSilent: true, plan: call.plan)
        // What has cancelled this call came too early to see that one.
        if let reason = call.interrupter.reason { other.interrupter.interrupt(reason) }
        other.progress.withLock { $0.acceptedStatuses = accepted }
        other.setDeadline(
            after: configuration.timeouts.call ?? .seconds(120), setting: "timeouts.call")
        return Task { [request] in
            try? await other.interrupter.run {
                try await Next(call: other, position: hop.position)(request).body.close()
            }
            other.end(with: .success(()))
        }
    }
}
