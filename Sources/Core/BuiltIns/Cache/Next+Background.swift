extension Next {
    /// Makes the current attempt again, for nobody, as a cache does to refresh a stale response.
    ///
    /// The request passes through everything below retry, so it gets current credentials and its
    /// cookies are kept. It has no events, is limited by ``Timeouts/call``, and ends with
    /// ``Client/cancelAll()`` or ``Client/signOut()``. It is for the interceptor in
    /// ``BuiltInInterceptors/cache``.
    ///
    /// - Parameter adjust: Marks the request, so that your interceptor knows it when it comes by.
    /// - Returns: The task that runs it.
    @discardableResult
    public func repeatInBackground(
        adjusting adjust: (inout HTTPRequest) -> Void
    ) -> Task<Void, Never> {
        guard let hop = hopNotes?.withLock({ $0[LatestAttempt.self] }) else { return Task {} }
        let accepted = call.progress.withLock { $0.acceptedStatuses }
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
