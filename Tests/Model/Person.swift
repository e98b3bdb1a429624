import Errand
import Foundation

/// A client and whoever is signed in to it. It checks each result against what they may see.
final class Person: Sendable {
    private struct State {
        /// Who has been signed in, in order. Nil stands for the time between two of them.
        var accounts: [String?] = [nil]
        /// The oldest version of each item that a call may still get.
        var floors = [0, 0, 0]
        var cancellations = 0
        var isSwitching = false
    }

    static let base = URL(string: "https://api.test")!

    let client: Client
    private let name: String
    private let world: World
    private let state = Locked(State())

    init(_ name: String, in world: World, configure: @Sendable (inout Client.Configuration) -> Void)
    {
        (self.name, self.world) = (name, world)
        client = Client(baseURL: Self.base, transport: Wire(to: world), configure: configure)
    }

    func switchAccount() async throws {
        let account: String? = state.withLock { state in
            if state.isSwitching { return nil }
            state.isSwitching = true
            state.accounts.append(nil)
            return "\(name)\(state.accounts.count)"
        }
        guard let account else { return }
        try await client.signOut()
        let identity = world.features.identity
        // From here on a call may be the new account's, though it need not succeed yet.
        state.withLock { $0.accounts += [account, nil] }
        if let jar = client.configuration.cookies {
            if identity == .namedCookie { jar.account = account }
            if !identity.usesToken { jar.set("session=\(account); Path=/", from: Self.base) }
        }
        await client.update { $0.authentication = Self.credentials(of: account, identity) }
        state.withLock { state in
            state.accounts.append(account)
            state.isSwitching = false
        }
    }

    private static func credentials(of account: String, _ identity: Features.Identity)
        -> Authentication?
    {
        guard identity.refreshes else {
            return identity.usesToken ? .bearer(token: account + ".0") : nil
        }
        let bearer = Authentication.bearer(token: account + ".0") { client in
            try await client.send(Endpoint(.post, url: URL(string: "https://id.test/\(account)")!))
        }
        return identity == .namedRefreshingToken ? bearer.forAccount(account) : bearer
    }

    var account: String? { state.withLock { $0.accounts.last ?? nil } }

    func cancelAll() {
        state.withLock { $0.cancellations += 1 }
        client.cancelAll()
    }

    /// From now on, no call may get an older version.
    func learn(item: Int, version: Int) {
        state.withLock { $0.floors[item] = max($0.floors[item], version) }
    }

    /// Makes a call that a healthy server answers, and returns the version of the item, if any.
    @discardableResult
    func call(_ endpoint: Endpoint<String>, item: Int?, isHurried: Bool = false) async -> Int? {
        let before = state.withLock { $0 }
        let findings = world.findings
        do {
            let response = try await client.response(
                for: isHurried ? endpoint.timeout(.milliseconds(300)) : endpoint)
            findings.count(response.cacheStatus.map { "cache \($0)" } ?? "value")
            if !response.redirects.isEmpty { findings.count("redirect") }
            if response.attempts > 1 { findings.count("retry") }
            guard let item else {
                findings.check(response.value == "stranger", "\(endpoint) gave \(response.value)")
                return nil
            }
            let words = response.value.components(separatedBy: " ")
            let accounts = state.withLock { $0.accounts.dropFirst(before.accounts.count - 1) }
            // While one signs in, the account is the one before the gap.
            let isOwn =
                accounts.contains(words[0])
                || before.isSwitching && before.accounts.suffix(3).contains(words[0])
            findings.check(isOwn, "\(accounts) got \(response.value)")
            findings.check(words[1] == "\(item)", "item \(item) was \(response.value)")
            let version = Int(words[2]) ?? -1
            findings.check(
                version >= before.floors[item],
                "\(response.value) came after version \(before.floors[item]) was known")
            return version
        } catch {
            let kind = (error as? ClientError)?.kind
            findings.count(kind?.rawValue ?? "cancelled")
            findings.check(
                isExcused(kind, status: (error as? ClientError)?.status, isHurried, since: before),
                "a healthy endpoint failed at \(world.clock.now): \(error)")
            return nil
        }
    }

    private func isExcused(
        _ kind: ClientError.Kind?, status: HTTPStatus?, _ isHurried: Bool, since before: State
    ) -> Bool {
        let now = state.withLock { $0 }
        if before.isSwitching || now.accounts.count > before.accounts.count { return true }
        switch kind {
        case nil: return Task.isCancelled || now.cancellations > before.cancellations
        case .timeout?, .rateLimited?: return isHurried
        case .circuitOpen?: return world.features.hasOutages
        case .status?: return world.features.hasOutages && (status == 503 || status == 429)
        default: return false
        }
    }
}
