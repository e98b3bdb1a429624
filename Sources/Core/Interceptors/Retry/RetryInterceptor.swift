import Foundation

/// Tries a request again by the call's ``RetryPolicy``.
public struct RetryInterceptor: Interceptor, InterruptibleInterceptor {
    /// Makes the interceptor.
    public init() {}

    public func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        var number: Int = 1
        while true {
            let outcome: Result<HTTPResponse, any Error>
            do {
                outcome = .success(try await next(request))
            } catch {
                outcome = .failure(error)
            }
            guard let delay: Duration = judge(outcome, number, of: request, next) else {
                return try outcome.get()
            }
            try await next.interruptibly { try await $0.configuration.clock.sleep(for: delay) }
            number += 1
        }
    }

    /// The wait before another attempt, for which it closes this one's reply.
    @inline(never)
    private func judge(
        _ outcome: Result<HTTPResponse, any Error>, _ number: Int, of request: HTTPRequest,
        _ next: Next
    ) -> Duration? {
        let attempt: RetryPolicy.Attempt
        switch outcome {
        case .success(let response):
            if response.status.code < 400 { next.client.retryBudget.earn() }
            attempt = RetryPolicy.Attempt(number, of: request, .success(response))
        case .failure(let error as ClientError):
            attempt = RetryPolicy.Attempt(number, of: request, .failure(error))
        case .failure:
            return nil
        }
        let delay: Duration? = next.delay(after: attempt)
        if delay != nil { attempt.response?.body.close() }
        return delay
    }
}

extension RetryPolicy.Attempt {
    init(_ number: Int, of request: HTTPRequest, _ outcome: Result<HTTPResponse, ClientError>) {
        switch outcome {
        case .success(let response):
            self.init(number: number, request: request, response: response, error: nil)
        case .failure(let error):
            self.init(number: number, request: request, response: nil, error: error)
        }
    }
}

extension Next {
    /// The policy's wait, if it ends before the deadline and the client can afford a retry.
    ///
    /// The callers of a shared request wait equally long, and pay for one retry between them.
    func delay(after attempt: RetryPolicy.Attempt) -> Duration? {
        var trip: SharedRequests.Trip? { call.progress.withLock { $0.sharedTrip } }
        func pay() -> Bool { client.retryBudget.spend(of: configuration.retry.budget) }
        guard
            let delay = configuration.retry.delay(
                after: attempt, now: configuration.clock.date,
                random: trip?.jitter ?? .random(in: -1...1)),
            timeRemaining.map({ delay < $0 }) ?? true, trip?.payForRetry(pay) ?? pay()
        else { return nil }
        call.progress.withLock { $0.retriedTrip = $0.sharedTrip.take() }
        return delay
    }
}

/// The retries that a client has made and not yet earned back, in tenths.
struct RetryBudget: Sendable {
    private let spent: Locked<Int> = Locked(0)

    func spend(of budget: Int) -> Bool {
        spent.withLock { tenths in
            guard (tenths + 9) / 10 < budget else { return false }
            tenths += 10
            return true
        }
    }

    func earn() {
        spent.withLock { $0 = max($0 - 1, 0) }
    }
}
