import Errand
import Foundation

// Errand codes these off the main actor, so each must be `nonisolated`.

nonisolated struct Profile: Decodable, Equatable, Sendable {
    var displayName: String
    var bio: String?
    var avatarURL: URL?
}

/// A property that is left `absent` is not sent, and `null` clears it.
nonisolated struct ProfileChange: Encodable, Sendable {
    var displayName: PatchValue<String> = .absent
    var bio: PatchValue<String> = .absent
}

/// The messages to show beside each field. A dictionary would keep the keys in snake case.
nonisolated struct FieldErrors: Decodable, Equatable, Sendable {
    var displayName: [String]?
    var bio: [String]?
}

/// The reply to signing in, and to a refresh.
nonisolated struct Grant: Decodable, Sendable {
    var accessToken: String
    var refreshToken: String
    var expiresIn: TimeInterval

    var token: BearerToken {
        BearerToken(accessToken, expiry: Date() + expiresIn, refreshToken: refreshToken)
    }
}
