import Foundation

/// What is known about a token, and the decisions that follow from it.
struct TokenState {
    /// A token as one call got it.
    struct Grant: Sendable {
        let token: BearerToken
        /// How many renewals had ended by then.
        let round: Int
    }

    static let refreshLimit: Int = 5
    static let refreshWindow: Duration = .seconds(30)
    /// How long before its expiry a token is replaced, unless that is over half its life.
    private static let margin: TimeInterval = 30

    private(set) var token: BearerToken?
    private var expiry: Date = .distantPast
    private var renewal: Date = .distantPast
    private var round: Int = 0
    private var failure: ClientError?
    private var refreshes: [Duration] = []

    /// What a call gets without a renewal, or nil if it needs one.
    ///
    /// - Parameter refused: What the call sent, if it got a 401.
    mutating func answer(refused: Grant?, now: Date) -> Result<Grant, ClientError>? {
        if let refused { reject(refused) }
        guard let token else { return nil }
        let current: Grant = Grant(token: token, round: round)
        guard let refused else { return now < renewal ? .success(current) : nil }
        // A renewal that ended while the request was under way counts for it too.
        if refused.round == round { return nil }
        if let failure, token.value == refused.token.value { return .failure(failure) }
        return .success(current)
    }

    mutating func reject(_ grant: Grant) {
        if grant.round == round { (expiry, renewal) = (.distantPast, .distantPast) }
    }

    /// Takes a token, and returns whether it can be used as it is.
    @discardableResult
    mutating func adopt(_ new: BearerToken, now: Date, isJustIssued: Bool) -> Bool {
        token = new
        expiry = new.value.isEmpty ? .distantPast : new.expiry ?? .distantFuture
        // With a wrong clock every token looks expired. Then only the server can tell.
        if isJustIssued, expiry <= now { expiry = .distantFuture }
        renewal = expiry - min(Self.margin, max(expiry.timeIntervalSince(now), 0) / 2)
        return now < renewal
    }

    /// Counts a refresh, unless there have been so many that this must be a loop.
    mutating func admitRefresh(now: Duration) -> Bool {
        refreshes.removeAll { now - $0 >= Self.refreshWindow }
        guard refreshes.count < Self.refreshLimit else { return false }
        refreshes.append(now)
        return true
    }

    mutating func endRenewal(_ result: Result<BearerToken, ClientError>) -> Result<
        Grant, ClientError
    > {
        round += 1
        failure = nil
        if case .failure(let error) = result {
            (failure, renewal) = (error, expiry)
            // Attempts made while offline must not use up the limit for when the network is back.
            if (error.cause as? ClientError).map({ $0.isOutage && !$0.mayHaveBeenSent }) == true {
                _ = refreshes.popLast()
            }
        }
        return result.map { Grant(token: $0, round: round) }
    }

    /// The old token, if it may still work or the network is down, when the cache may answer.
    func fallback(after error: ClientError, now: Date) -> Grant? {
        guard let token, !token.value.isEmpty,
            now < expiry || (error.cause as? ClientError)?.isOutage == true
        else { return nil }
        return Grant(token: token, round: round - 1)
    }

    /// Whatever token there is, for a call that will not reach a server.
    var anyGrant: Grant? {
        token.flatMap { $0.value.isEmpty ? nil : Grant(token: $0, round: round) }
    }
}
