import ErrandReflection
import Foundation

/// A typical object of a web API: twelve fields, two of them dates, in about 320 bytes.
public struct Account: Codable, Equatable, Reflectable, Sendable {
    var id: Int = 0
    var login: String = ""
    var displayName: String = ""
    var email: String = ""
    var avatarUrl: String = ""
    var isAdmin: Bool = false
    var followerCount: Int = 0
    var score: Double = 0
    var bio: String?
    var tags: [String] = []
    var createdAt: Date = .distantPast
    var updatedAt: Date = .distantPast

    public init() {}

    /// The same number always gives the same account.
    public init(number: Int) {
        let mixed = (number + 1) * 7919 % 10_007
        id = 1_000_000 + number
        login = "user\(mixed)"
        displayName = ["Ada Lovelace", "Zoë Müller", "Grace \"Amazing\" Hopper"][number % 3]
        email = "\(login)@example.com"
        avatarUrl = "https://cdn.example.com/avatars/\(id).png"
        isAdmin = number % 7 == 0
        followerCount = mixed
        score = Double(mixed) / 100
        bio = number % 4 == 3 ? nil : "Writes software."
        tags = Array(["swift", "linux", "networking"].prefix(2 + number % 2))
        createdAt = Date(timeIntervalSince1970: Double(1_500_000_000 + mixed * 9973))
        updatedAt = createdAt + Double(mixed * 61)
    }
}
