struct Prompt: Encodable, Sendable {
    var text: String
    var fileIDs: [String] = []
}

/// One event of an answer.
struct Delta: Decodable, Sendable {
    var text: String
}

struct StoredFile: Decodable, Sendable {
    var id: String
}
