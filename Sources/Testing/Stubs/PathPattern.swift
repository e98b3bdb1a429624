import ErrandCore
import Foundation

/// The URLs that a stub answers.
struct PathPattern: Sendable {
    let text: String
    private let origin: Origin?
    private let segments: [String]
    private let query: [QueryPair]

    init(_ text: String) {
        self.text = SecretNames.standard.redact(url: text)
        let (path, query) = text.cut(at: "?")
        var segments = path.pieces(separatedBy: "/")
        origin = URL(string: segments.prefix(3).joined(separator: "/")).flatMap(Origin.init)
        if origin != nil { segments = [""] + (segments.count > 3 ? segments.dropFirst(3) : [""]) }
        self.segments = path.isEmpty || segments.first != "" ? ["**"] + segments : segments
        self.query = QueryPair.all(in: query ?? "")
    }

    /// The values of the placeholders, or nil if the request does not match.
    func match(_ request: HTTPRequest) -> [String: String]? {
        let pairs = QueryPair.all(in: request.url.query(percentEncoded: true) ?? "")
        guard origin ?? request.origin == request.origin, query.allSatisfy(pairs.contains) else {
            return nil
        }
        // For each number of segments that the pattern so far can cover, the values that it took.
        let path = request.url.segments
        var reached: [Int: [String: String]] = [0: [:]]
        for segment in segments {
            var next: [Int: [String: String]] = [:]
            for (count, values) in reached.sorted(by: { $0.key < $1.key }) {
                if segment == "**" {
                    for end in count...path.count { next[end] = values }
                } else if count < path.count {
                    next[count + 1] = Self.match(segment, path[count], adding: values)
                }
            }
            reached = next
        }
        return reached[path.count]
    }

    private static func match(_ pattern: String, _ segment: String, adding values: [String: String])
        -> [String: String]?
    {
        if pattern == "*" { return segment.isEmpty ? nil : values }
        guard case (let prefix, let rest?) = pattern.cut(at: "{"),
            case (let name, let suffix?) = rest.cut(at: "}")
        else {
            return pattern.removingPercentEncoding ?? pattern == segment ? values : nil
        }
        guard segment.count > prefix.count + suffix.count, segment.hasPrefix(prefix),
            segment.hasSuffix(suffix)
        else { return nil }
        return values.merging([name: String(segment.dropFirst(prefix.count).dropLast(suffix.count))]
        ) { $1 }
    }
}

/// One unescaped pair of a query or a form.
struct QueryPair: Hashable {
    let name: String
    let value: String

    /// The pairs by name. Those of one name keep their order.
    static func all(in text: String) -> [QueryPair] {
        text.pieces(separatedBy: "&").filter { !$0.isEmpty }.map { pair in
            let (name, value) = pair.cut(at: "=")
            return QueryPair(escapedName: name, value: value ?? "")
        }.sortedByName
    }
}

extension QueryPair {
    init(escapedName name: String, value: String) {
        func unescaped(_ text: String) -> String {
            let spaced = text.replacingOccurrences(of: "+", with: " ")
            return spaced.removingPercentEncoding ?? spaced
        }
        self.init(name: unescaped(name), value: unescaped(value))
    }
}

extension [QueryPair] {
    var sortedByName: [QueryPair] { sorted { $0.name < $1.name } }
}

extension URL {
    /// The unescaped segments of the path, from the empty one before its first slash.
    var segments: [String] {
        let path = path(percentEncoded: true)
        return (path.isEmpty ? "/" : path).pieces(separatedBy: "/").map {
            $0.removingPercentEncoding ?? $0
        }
    }
}
