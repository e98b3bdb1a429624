import Foundation

/// Stops calling an origin that keeps failing, and tries it with one request now and then.
///
/// Failed connections, time-outs and the given statuses count as failures. Clients can share one.
public final class CircuitBreaker: Sendable {
    private let failures: Int
    private let cooldown: Duration
    fileprivate let statuses: Set<Int>
    private let circuits: Locked<OriginTable<Circuit>> = Locked(OriginTable())

    /// Makes a breaker that opens for `cooldown` after this many `failures` in a row.
    public init(
        failures: Int = 5, cooldown: Duration = .seconds(30),
        statuses: Set<Int> = [500, 502, 503, 504]
    ) {
        self.failures = failures
        self.cooldown = cooldown.clamped
        self.statuses = statuses
    }

    /// Returns whether the request is the trial of an open circuit, or throws to refuse it.
    fileprivate func admit(to origin: Origin, now: Duration) throws(ClientError) -> Bool {
        try circuits.withLock { (circuits: inout OriginTable<Circuit>) throws(ClientError) in
            guard let end: Duration = circuits.values[origin]?.openUntil else { return false }
            guard end <= now else {
                throw ClientError(
                    .circuitOpen, "\(origin) keeps failing, so it was not called",
                    retryAfter: end - now)
            }
            // If this trial never ends, another follows after the next cooldown.
            circuits.values[origin]?.openUntil = now + cooldown
            return true
        }
    }

    /// - Parameter isHealthy: Nil if the request showed nothing, as when it was cancelled.
    fileprivate func record(isHealthy: Bool?, at origin: Origin, isTrial: Bool, now: Duration) {
        circuits.withLock { circuits in
            var circuit: Circuit = circuits.values[origin] ?? Circuit(lastFailure: now)
            // A request from before the circuit opened says nothing about the server now.
            guard isTrial || circuit.openUntil == nil else { return }
            switch isHealthy {
            case true?: circuits.values[origin] = nil
            case nil: if circuit.openUntil != nil { circuits.values[origin]?.openUntil = now }
            case false?:
                (circuit.failures, circuit.lastFailure) = (circuit.failures + 1, now)
                if circuit.failures >= failures { circuit.openUntil = now + cooldown }
                circuits.values[origin] = circuit
                circuits.prune { now - $0.lastFailure > cooldown * 10 }
            }
        }
    }
}

/// An origin whose last request failed.
private struct Circuit {
    var failures: Int = 0
    var lastFailure: Duration
    var openUntil: Duration?
}

/// Applies the call's ``CircuitBreaker`` to each request that goes to the network.
public struct CircuitBreakerInterceptor: Interceptor {
    /// Makes the interceptor.
    public init() {}

    public func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        guard let breaker: CircuitBreaker = next.configuration.circuitBreaker,
            let origin: Origin = request.origin
        else { return try await next(request) }
        let clock: any ClientClock = next.configuration.clock
        let isTrial: Bool = try breaker.admit(to: origin, now: clock.now)
        let leftQueue: Locked<Bool> = Locked(false)
        var request: HTTPRequest = request
        request.options[LeftQueueKey.self] = leftQueue
        var isHealthy: Bool?
        defer { breaker.record(isHealthy: isHealthy, at: origin, isTrial: isTrial, now: clock.now) }
        do {
            let response: HTTPResponse = try await next(request)
            isHealthy = !breaker.statuses.contains(response.status.code)
            return response
        } catch {
            // Being offline is not the server's fault, and must not outlast itself.
            let failure: ClientError? = error as? ClientError
            // Nor is a deadline that passed in our own queue.
            let isLate: Bool = next.isPastDeadline && !leftQueue.withLock { $0 }
            if failure.map({ $0.isOutage && $0.kind != .offline }) ?? isLate {
                isHealthy = false
            }
            throw error
        }
    }
}

extension ClientError.Kind {
    /// The circuit breaker refused the request. ``ClientError/retryAfter`` says for how long.
    public static let circuitOpen: Self = Self(rawValue: "circuitOpen")
}
