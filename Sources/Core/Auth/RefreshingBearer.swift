import Foundation

/// The refreshes that the current task is a part of. Their calls must not wait for anything that
/// the calls they serve may hold.
enum TokenRefresh {
    @TaskLocal static var renewals:
        [(owner: ObjectIdentifier, task: SharedTask<TokenState.Grant>)] = []

    /// A task that was started inside a refresh inherits the value, and may long outlive it.
    static var owners: [ObjectIdentifier] { renewals.filter { !$0.task.isFinished }.map(\.owner) }

    static var isRunningInThisTask: Bool { !owners.isEmpty }
}

/// A bearer token that is renewed once for all calls: from its store, or else by a refresh.
final class RefreshingBearer: AuthenticationScheme {
    typealias Refresh = @Sendable (Client, BearerToken?) async throws -> BearerToken
    private typealias Grant = TokenState.Grant
    private typealias Renewal = SharedTask<Grant>

    private struct State {
        var tokens: TokenState = TokenState()
        var renewal: Renewal?
        /// What the store last held. Anything else in it was put there by someone else.
        var stored: BearerToken?
        var saving: Task<Void, Never>?
        /// When to try again, after a save has failed.
        var nextSave: Duration?
        var isSignedOut: Bool = false
    }

    private enum Step {
        case use(Grant)
        case wait(Renewal, isNew: Bool)
    }

    private let store: any TokenStore
    private let refresh: Refresh
    private let state: Locked<State> = Locked(State())

    init(store: any TokenStore, refresh: @escaping Refresh) {
        self.store = store
        self.refresh = refresh
    }

    var isRefreshingInThisTask: Bool { TokenRefresh.owners.contains(ObjectIdentifier(self)) }

    func send(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        var request: HTTPRequest = request
        let first: Grant = try await grant(refused: nil, next)
        request.headers["Authorization"] = try first.token.field()
        let response: HTTPResponse = try await next(request)
        guard response.status == 401 else { return response }
        guard request.body.isReplayable else {
            state.withLock { $0.tokens.reject(first) }
            return response
        }
        // An open reply holds a connection, which the refresh may need.
        response.body.close()
        request.headers["Authorization"] = try await grant(refused: first, next).token.field()
        return try await next(request)
    }

    func signOut() async throws {
        let last: State = state.exchange(State(isSignedOut: true))
        last.renewal?.finish(.failure(CancellationError()))
        await last.saving?.value
        // The store may hold the next user's token by the time of a second signing out.
        if last.isSignedOut { return }
        // In a task of its own, because a refresh that signs out has just cancelled itself.
        try await Task { try await store.save(nil) }.value
    }

    private func grant(refused: Grant?, _ next: Next) async throws -> Grant {
        try Task.checkCancellation()
        let clock: any ClientClock = next.configuration.clock
        let (date, now): (Date, Duration) = (clock.date, clock.now)
        if next.configuration.cachePolicy == .cacheOnly,
            state.withLock({ !$0.isSignedOut && $0.tokens.anyGrant == nil })
        {
            guard let saved: BearerToken = try await store.load(), !saved.value.isEmpty else {
                throw ClientError(
                    .notCached, "there is no token yet, and the network may not be used")
            }
            return Grant(token: saved, round: -1)
        }
        let step: Step = try state.withLock { state in
            guard !state.isSignedOut else {
                throw ClientError(.authentication, "these credentials have been signed out")
            }
            if let renewal: Renewal = state.renewal { return .wait(renewal, isNew: false) }
            if let time: Duration = state.nextSave, time <= now { save(&state, next.configuration) }
            if next.configuration.cachePolicy == .cacheOnly, let any: Grant = state.tokens.anyGrant
            {
                return .use(any)
            }
            if let grant: Grant = try state.tokens.answer(refused: refused, now: date)?.get() {
                return .use(grant)
            }
            let renewal: Renewal = Renewal()
            state.renewal = renewal
            return .wait(renewal, isNew: true)
        }
        switch step {
        case .use(let grant): return grant
        case .wait(let renewal, let isNew):
            if isNew { start(renewal, client: next.client) }
            do {
                return try await renewal.value()
            } catch let error as ClientError where refused == nil {
                let date: Date = clock.date
                guard
                    let old: Grant = state.withLock({ $0.tokens.fallback(after: error, now: date) })
                else { throw error }
                return old
            }
        }
    }

    private func start(_ renewal: Renewal, client: Client) {
        let configuration: Client.Configuration = client.configuration
        let limit: Duration = configuration.timeouts.call ?? .seconds(120)
        let callOff: @Sendable () -> Void = configuration.clock.schedule(after: limit) { [self] in
            end(renewal, .failure(ClientError(timeout: .call, after: limit, mayHaveBeenSent: true)))
        }
        renewal.start { [self] in
            defer { callOff() }
            do {
                let token: BearerToken = try await TokenRefresh.$renewals.withValue(
                    TokenRefresh.renewals + [(ObjectIdentifier(self), renewal)]
                ) {
                    try await renew(renewal, client: client, configuration)
                }
                end(renewal, .success(token))
            } catch {
                end(renewal, .failure(error))
            }
            return try await renewal.value()
        }
    }

    private func renew(
        _ renewal: Renewal, client: Client, _ configuration: Client.Configuration
    ) async throws -> BearerToken {
        let clock: any ClientClock = configuration.clock
        var saved: BearerToken?
        do {
            saved = try await store.load()
        } catch {
            guard state.withLock({ $0.tokens.token != nil }) else { throw error }
        }
        let (date, now): (Date, Duration) = (clock.date, clock.now)
        let (last, isUsable): (BearerToken?, Bool) = try during(renewal) { state in
            // The expiry is not compared, because a store may round it.
            if let saved,
                saved.value != state.stored?.value
                    || saved.refreshToken != state.stored?.refreshToken
            {
                state.stored = saved
                if state.tokens.adopt(saved, now: date, isJustIssued: false) {
                    return (saved, true)
                }
            }
            guard state.tokens.admitRefresh(now: now) else {
                throw ClientError(
                    .authentication,
                    "there were \(TokenState.refreshLimit) refreshes within "
                        + "\(TokenState.refreshWindow.readable), so this may be a loop")
            }
            return (state.tokens.token, false)
        }
        if isUsable, let last { return last }

        let token: BearerToken = try await refresh(client, last)
        _ = try token.field()
        let issued: Date = clock.date
        let saving: Task<Void, Never>? = try state.withLock { state in
            // Past the deadline the old token is spent all the same, so the new one is kept.
            guard state.renewal === renewal || (!state.isSignedOut && state.tokens.token == last)
            else {
                throw CancellationError()
            }
            state.tokens.adopt(token, now: issued, isJustIssued: true)
            save(&state, configuration)
            return state.saving
        }
        await saving?.value
        return token
    }

    /// Changes the state, unless signing out or the deadline has ended this renewal.
    private func during<Value>(
        _ renewal: Renewal, _ change: (inout State) throws -> Value
    ) throws -> Value {
        try state.withLock { state in
            guard state.renewal === renewal else { throw CancellationError() }
            return try change(&state)
        }
    }

    private func end(_ renewal: Renewal, _ result: Result<BearerToken, any Error>) {
        let explained: Result<BearerToken, ClientError> = result.mapError { error in
            let reason: String = (error as? ClientError)?.description ?? ClientError.describe(error)
            return ClientError(
                .authentication, "the token could not be refreshed: \(reason)", cause: error)
        }
        let outcome: Result<Grant, ClientError>? = try? during(renewal) { state in
            state.renewal = nil
            return state.tokens.endRenewal(explained)
        }
        if let outcome { renewal.finish(outcome.mapError { $0 }) }
    }

    /// Saves run in order, and signing out waits for them. One that fails does not fail a call:
    /// the old token is spent by then, so the new one is kept in memory and saved later.
    private func save(_ current: inout State, _ configuration: Client.Configuration) {
        let (token, previous): (BearerToken?, Task<Void, Never>?) = (
            current.tokens.token, current.saving
        )
        current.nextSave = nil
        current.saving = Task {
            await previous?.value
            do {
                try await store.save(token)
                state.withLock { if !$0.isSignedOut { $0.stored = token } }
            } catch {
                let time: Duration = configuration.clock.now + .seconds(10)
                state.withLock { $0.nextSave = time }
                configuration.logging.warn(
                    "the token was not saved: \(ClientError.describe(error))")
            }
        }
    }
}

extension LogSettings {
    /// Reports a fault that does not fail the call.
    func warn(_ text: String) {
        if level > .off { sink(Entry("[Errand] \(text)".escapingControls, isFailure: true)) }
    }
}
