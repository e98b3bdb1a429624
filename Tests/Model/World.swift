import Errand
import ErrandFaults
import ErrandTesting
import Foundation

/// The servers: an API, its token server, a stranger, and a host that always fails.
final class World: Sendable {
    struct State {
        var random: SplitMix64
        var versions = [0, 0, 0]
        /// The number of the one token that each account may use. Issuing another revokes it.
        var tokens: [String: Int] = [:]
        /// What the API answers to everything, and until when.
        var outage: (status: HTTPStatus, end: Duration)?
        var traffic: [String: Traffic] = [:]
        var responses = 0
    }

    let clock = TestClock()
    let state: Locked<State>
    let features: Features
    let findings: Findings

    init(_ features: Features, _ findings: Findings, seed: UInt64) {
        (self.features, self.findings) = (features, findings)
        state = Locked(State(random: SplitMix64(seed)))
    }

    /// A request takes effect when it arrives, and its response takes a while to get back.
    func serve(_ request: HTTPRequest) async throws -> HTTPResponse {
        let (host, arrived) = (request.url.host ?? "", clock.now)
        let isLimited = host != "id.test"
        let (response, ticks) = state.withLock { state in
            if isLimited {
                state.traffic[host, default: Traffic()].arrive(at: arrived, features, findings)
            }
            return (respond(to: request, &state), Int.random(in: 0...6, using: &state.random))
        }
        try await clock.sleep(for: Features.tick * ticks)
        state.withLock { $0.traffic[host]?.answer(response, arrived: arrived, at: clock.now) }
        return response
    }

    private func respond(to request: HTTPRequest, _ state: inout State) -> HTTPResponse {
        let path = request.url.pathComponents.dropFirst().map { $0 }
        let secrets = ["Authorization", "X-Api-Key"].filter(request.headers.contains)
        switch request.url.host {
        case "id.test":
            state.tokens[path[0], default: 0] += 1
            return .text("\(path[0]).\(state.tokens[path[0]] ?? 0)")
        case "api.test": break
        default:
            findings.check(
                secrets.isEmpty && !request.headers.contains("Cookie"),
                "\(request) has credentials")
            if request.url.host == "sick.test" { return .text("", 503) }
            return path == ["bounce"] ? .redirect("https://api.test/back") : .text("stranger")
        }
        if let outage = state.outage, clock.now < outage.end {
            return .text("", outage.status, outage.status == 429 ? ["Retry-After": "2"] : [:])
        }
        if path == ["back"] {
            findings.check(secrets.isEmpty, "a stranger steered \(secrets) back to the API")
            return .text("stranger")
        }
        guard let account = account(of: request, state), path != ["sick"] else {
            return .text("", 401)
        }
        switch path[0] {
        case "away": return .redirect("https://stranger.test/\(path[1])")
        case "moved": return .redirect("/items/\(path[1])")
        default: return item(Int(path[1]) ?? 0, for: account, request, &state)
        }
    }

    /// Nil if the request has no valid credentials.
    private func account(of request: HTTPRequest, _ state: State) -> String? {
        let session = request.headers["Cookie"]?.components(separatedBy: "; ")
            .first { $0.hasPrefix("session=") }.map { String($0.dropFirst(8)) }
        guard features.identity.usesToken else { return session }
        guard let token = request.headers["Authorization"]?.dropFirst(7).split(separator: ".")
        else { return nil }
        let account = String(token[0])
        findings.check(
            session ?? account == account, "\(account)'s token came with \(session ?? "")'s cookie")
        return Int(token[1]) == state.tokens[account] ?? 0 ? account : nil
    }

    private func item(
        _ item: Int, for account: String, _ request: HTTPRequest, _ state: inout State
    ) -> HTTPResponse {
        if request.method == .put { state.versions[item] += 1 }
        let value = "\(account) \(item) \(state.versions[item])"
        state.responses += 1
        let lifetime = [
            "max-age=600", "max-age=1, stale-while-revalidate=600", "max-age=1, stale-if-error=600",
        ]
        var headers: HTTPHeaders = [
            "Cache-Control": lifetime[item], "ETag": "\"\(value)\"",
            "Set-Cookie": "session=\(account); Path=/",
        ]
        if state.responses % 7 == 0 { headers.add("Set-Cookie", "lb=\(state.responses); Path=/") }
        let isUnchanged = request.headers["If-None-Match"] == headers["ETag"]
        return isUnchanged ? .text("", 304, headers) : .text(value, 200, headers)
    }
}

/// One client's way to the world. It queues requests as the real transports do.
struct Wire: QueuingTransport {
    let gate = OriginGate()
    let world: World
    private let inFlight = Locked<[Origin: Int]>([:])

    init(to world: World) {
        self.world = world
    }

    func send(_ request: HTTPRequest, settings: TransportSettings) async throws -> HTTPResponse {
        let origin = try request.checkedOrigin()
        let permit = try await gate.enter(
            origin, limit: settings.limits.requestsPerOrigin, options: request.options)
        let count = inFlight.withLock { counts in
            counts[origin, default: 0] += 1
            return counts[origin] ?? 0
        }
        defer {
            inFlight.withLock { $0[origin]? -= 1 }
            permit.release()
        }
        world.findings.check(
            count <= settings.limits.requestsPerOrigin, "\(count) requests in flight to \(origin)")
        return try await world.serve(request)
    }
}

extension HTTPResponse {
    fileprivate static func text(
        _ text: String, _ status: HTTPStatus = 200, _ headers: HTTPHeaders = [:]
    ) -> HTTPResponse {
        HTTPResponse(status: status, headers: headers, body: HTTPBody(text))
    }

    fileprivate static func redirect(_ location: String) -> HTTPResponse {
        text("", 307, ["Location": location])
    }
}
