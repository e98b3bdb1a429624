/// Takes a request past the rate limiter and the circuit breaker at the moment when it can go out.
///
/// If they decided where their interceptors stand, all the requests that then queue for a connection
/// would be beyond their reach. So those interceptors only sign up here, and the end of the chain
/// waits for a place with the transport and asks them. The place is held until they have seen the
/// response, so that the request which gets it next is judged by that.
final class Admission: Sendable {
    private struct State {
        var limiter: RateLimiter?
        var pass: CircuitBreaker.Pass?
        var place: OriginGate.Permit?
    }

    /// Stands in for the queue of a transport that does not show its own.
    private static let standIn: OriginGate = OriginGate()

    private let state: Locked<State> = Locked(State())

    fileprivate func enroll(limiter: RateLimiter?, pass: CircuitBreaker.Pass?) {
        state.withLock { ($0.limiter, $0.pass) = (limiter ?? $0.limiter, pass ?? $0.pass) }
    }

    /// Returns when `request` may go, with its place at the transport's gate reserved.
    func admit(_ request: inout HTTPRequest, _ next: Next) async throws -> Reservation {
        leave()
        let origin = try request.checkedOrigin()
        let (limiter, pass) = state.withLock { ($0.limiter, $0.pass) }
        let ownGate = (next.call.plan.transport as? any QueuingTransport)?.gate
        let gate = ownGate ?? Self.standIn
        let queue = ownGate.map(ObjectIdentifier.init) ?? ObjectIdentifier(next.client)
        let limit = next.transportSettings(for: request).limits.requestsPerOrigin
        func enter() async throws -> OriginGate.Permit {
            let place = try await gate.enter(
                origin, limit: limit, owner: ownGate == nil ? queue : nil)
            try pass?.check()
            return place
        }
        let place: OriginGate.Permit
        if let limiter {
            place = try await limiter.departures.admit(
                to: origin, queue: queue, next: next, check: { try pass?.check() }, enter: enter)
        } else {
            place = try await enter()
        }
        pass?.noteDeparture()
        state.withLock { $0.place = place }
        let reservation = Reservation(place.lend(), at: gate, for: origin)
        request.options[Reservation.self] = reservation
        return reservation
    }

    func didTransmit(_ reservation: Reservation?, _ next: Next) {
        reservation?.cancel()
        // A network interceptor may now wait for a call of its own, which needs a place too.
        if !next.configuration.networkInterceptors.isEmpty { leave() }
    }

    fileprivate func leave() {
        _ = state.withLock { $0.place.take() }
    }
}

extension Next {
    /// Runs `work` with a chain that ends in the checks of `limiter` and `pass`.
    func admitting(
        limiter: RateLimiter? = nil, pass: CircuitBreaker.Pass? = nil,
        _ work: (Next) async throws -> HTTPResponse
    ) async throws -> HTTPResponse {
        var next = self
        next.admission = admission ?? Admission()
        next.admission?.enroll(limiter: limiter, pass: pass)
        defer { if admission == nil { next.admission?.leave() } }
        return try await work(next)
    }
}
