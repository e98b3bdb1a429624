import Errand
import ErrandFaults

/// What one run turns on.
struct Features: Sendable {
    enum Identity: CaseIterable {
        case fixedToken, refreshingToken, namedRefreshingToken
        case cookie, namedCookie, selectedCookie

        var refreshes: Bool { self == .refreshingToken || self == .namedRefreshingToken }
        var usesToken: Bool { self == .fixedToken || refreshes }
    }

    static let tick = Duration.milliseconds(100)
    static let failuresToOpen = 3
    static let cooldown = Duration.seconds(4)

    let identity: Identity
    let hasCookies: Bool
    let hasCache: Bool
    let shares: Bool
    let hasLimiter: Bool
    /// Requests a second.
    let rate: Int?
    let hasBreaker: Bool
    let retries: Bool
    let hasOwnRedirects: Bool
    let hasNetworkInterceptor: Bool
    let requestsPerOrigin: Int
    /// Whether the whole API fails or asks for a pause now and then.
    let hasOutages: Bool

    init(using random: inout SplitMix64) {
        identity = Identity.allCases.randomElement(using: &random) ?? .fixedToken
        hasCookies = Bool.random(using: &random) || !identity.usesToken
        hasCache = .random(using: &random)
        shares = .random(using: &random)
        hasLimiter = .random(using: &random)
        rate = hasLimiter && .random(using: &random) ? .random(in: 6...12, using: &random) : nil
        hasBreaker = .random(using: &random)
        retries = .random(using: &random)
        hasOwnRedirects = .random(using: &random)
        hasNetworkInterceptor = Int.random(in: 0..<4, using: &random) == 0
        requestsPerOrigin = .random(in: 2...8, using: &random)
        hasOutages = .random(using: &random)
    }
}
