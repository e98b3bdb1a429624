import Errand
import Foundation

/// One case of Mark Nottingham's cache-tests (BSD), which is kept beside the package and not in it.
struct CacheCase: Decodable, Sendable {
    enum Kind: String, Decodable {
        /// The RFCs demand it.
        case required
        /// The RFCs allow it, and it saves a request.
        case optimal
        /// It only asks what a cache does.
        case check
    }

    let id: String
    let kind: Kind
    let dependsOn: [String]
    /// Each says what the client sends, what the origin answers, and what must come of it.
    let requests: [JSON]

    static let file = URL(
        filePath: ProcessInfo.processInfo.environment["ERRAND_MATERIALS"] ?? "/dev/null"
    )
    .appending(path: "data/cache-tests/cache-tests.json")

    static func all() throws -> [CacheCase] {
        struct Suite: Decodable { let tests: [CacheCase] }
        return try JSONCoder(keys: .snakeCase).decode(Suite.self, from: Data(contentsOf: file))
            .tests
    }
}

/// A header in a case: a name alone, or a list that starts with the name and the value.
struct CaseHeader {
    let parts: [JSON]

    static func list(_ json: JSON) -> [CaseHeader] {
        (json.array ?? []).map { CaseHeader(parts: $0.array ?? [$0]) }
    }

    var name: String { parts[0].string ?? "" }

    /// Whether the client must get it as the origin sent it.
    var mustArrive: Bool { parts.last != false && name.lowercased() != "date" }

    /// A number stands for the date that many seconds after `now`.
    func value(at now: Date) -> String? {
        guard parts.count > 1 else { return nil }
        return parts[1].int.map { (now + TimeInterval($0)).httpText } ?? parts[1].string
    }
}

extension Date {
    private static let httpFormatter: Locked<DateFormatter> = {
        let formatter = DateFormatter()
        formatter.locale = Locale(identifier: "en_US_POSIX")
        formatter.timeZone = .gmt
        formatter.dateFormat = "EEE, dd MMM yyyy HH:mm:ss 'GMT'"
        return Locked(formatter)
    }()

    var httpText: String { Self.httpFormatter.withLock { $0.string(from: self) } }
}
