import Foundation

struct Repository: Decodable, Sendable {
    var fullName: String
    var stargazersCount: Int
    var pushedAt: Date
}

struct Issue: Decodable, Sendable {
    var number: Int
    var title: String
}

struct NewIssue: Encodable, Sendable {
    var title: String
    var body: String?
}
