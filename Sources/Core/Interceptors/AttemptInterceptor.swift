import Foundation

/// Counts an attempt, keeps its credentials at their origin, and reads its reply. It sits inside
/// retry, so that a cut reply can be retried.
struct AttemptInterceptor: InterruptibleInterceptor {
    func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        var request = request
        let sends = Self.begin(&request, in: next.call)
        do {
            let response = try await next(request)
            if response.status.isFollowed {
                next.call.progress.withLock { $0.trail.noteRedirect(response.head, to: request) }
            }
            return try await next.reading(response) { [request] in
                try await $0.settle(for: request, by: $1)
            }
        } catch {
            // An interceptor may throw, after the request has gone, an error that says it has not.
            throw next.call.progress.withLock { $0.sends > sends } ? Self.markSent(error) : error
        }
    }

    /// Returns how many requests the call has sent so far.
    private static func begin(_ request: inout HTTPRequest, in call: Call) -> Int {
        call.progress.withLock { progress in
            progress.tries += 1
            progress.trail.confine(&request, secrets: call.plan.configuration.secrets)
            if call.plan.configuration.logging.level > .off {
                progress.trail.latest = Trail.Hop(request: request)
            }
            return progress.sends
        }
    }

    @inline(never)
    private static func markSent(_ error: any Error) -> any Error {
        guard var known: ClientError = error as? ClientError else { return error }
        known.mayHaveBeenSent = true
        return known
    }
}

extension Client.Configuration {
    func rejects(_ status: HTTPStatus) -> Bool {
        builtIns.validation != nil && !validation.accepts(status)
    }
}

extension HTTPResponse {
    /// A call that streams has no deadline, so a failed reply that trickles needs a limit of its own.
    private static let errorBodyTime: Duration = .seconds(10)

    /// Reads as much of the body as the call keeps in memory.
    mutating func settle(for request: HTTPRequest, by plan: CallPlan)
        async throws
    {
        if plan.configuration.rejects(status) {
            try await keepStart(by: plan)
        } else if !request.streamsResponse {
            try await buffer(upTo: plan.configuration.limits.responseBytes)
        }
    }

    /// Reads what it can of a failed reply. The status matters more than a fault in its body.
    mutating func keepStart(by plan: CallPlan) async throws {
        if body.bufferedStart != nil { return }
        let interrupter: Interrupter = Interrupter()
        let kept: HTTPBody? = try? await interrupter.run { [body] in
            let callOff: @Sendable () -> Void = plan.configuration.clock.schedule(
                after: Self.errorBodyTime
            ) {
                interrupter.interrupt(
                    ClientError(
                        timeout: .call, after: Self.errorBodyTime,
                        setting: "the fixed limit for an error body", mayHaveBeenSent: true))
            }
            defer { callOff() }
            var start: Data = Data()
            do {
                try await body.read(
                    into: &start, upTo: plan.configuration.limits.errorBodyBytes,
                    setting: "limits.errorBodyBytes")
                return HTTPBody(start)
            } catch {
                return .partial(start, error: interrupter.reason ?? error)
            }
        }
        try Task.checkCancellation()
        body = kept ?? .partial(Data(), error: interrupter.reason ?? CancellationError())
    }
}
