import Errand
import ErrandTesting
import Foundation
import Synchronization

/// A pretend server with one account. It answers on the server's threads, so it is `nonisolated`.
nonisolated final class PretendBackend: Sendable {
    private struct State {
        var grants: Int = 0
        var accessToken: String?
        var refreshToken: String?
        var profile: JSON = ["display_name": "Example User", "bio": "Likes maps"]
    }

    private let state: Mutex<State> = Mutex(State())

    func expireAccessToken() {
        state.withLock { $0.accessToken = nil }
    }

    func endSession() {
        state.withLock { ($0.accessToken, $0.refreshToken) = (nil, nil) }
    }

    func reply(to request: RecordedRequest) -> ScriptedReply {
        state.withLock { state in
            let isSignedIn =
                state.accessToken.map {
                    request.headers["Authorization"] == "Bearer \($0)"
                } ?? false
            switch (request.method, request.path) {
            case (.post, "/session")
            where request.formField("email") == "user@example.com"
                && request.formField("password") == "open sesame":
                return Self.grant(&state)
            case (.post, "/session/refresh")
            where state.refreshToken != nil
                && request.formField("refresh_token") == state.refreshToken:
                return Self.grant(&state)
            case (.get, "/me") where isSignedIn:
                return Self.profile(state.profile, for: request)
            case (.patch, "/me") where isSignedIn:
                return Self.patch(&state.profile, with: request)
            case (.get, "/avatar.png") where isSignedIn:
                return ScriptedReply(
                    headers: ["Content-Type": "image/png"], body: Data(count: 2048))
            default:
                return ScriptedReply(status: 401)
            }
        }
    }

    private static func grant(_ state: inout State) -> ScriptedReply {
        state.grants += 1
        let (access, refresh) = ("a\(state.grants)", "r\(state.grants)")
        (state.accessToken, state.refreshToken) = (access, refresh)
        return .json(
            #"{"access_token":"\#(access)","refresh_token":"\#(refresh)","expires_in":3600}"#)
    }

    private static func patch(_ profile: inout JSON, with request: RecordedRequest) -> ScriptedReply
    {
        let change = (try? JSON(parsing: request.body)) ?? [:]
        if change.contains("display_name"), change["display_name"].string?.isEmpty != false {
            return .json(#"{"errors":{"display_name":["must not be blank"]}}"#, status: 422)
        }
        for key in ["display_name", "bio"] where change.contains(key) { profile[key] = change[key] }
        return Self.profile(profile, for: request)
    }

    private static func profile(_ profile: JSON, for request: RecordedRequest) -> ScriptedReply {
        var profile = profile
        profile["avatar_url"] = JSON("http://\(request.headers["Host"] ?? "")/avatar.png")
        return .json(profile.description)
    }
}
