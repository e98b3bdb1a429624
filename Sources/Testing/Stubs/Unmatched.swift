import ErrandCore
import Foundation

extension ClientError.Kind {
    /// No stub or recording answers the request.
    public static let unmatchedRequest: ClientError.Kind = ClientError.Kind(
        rawValue: "unmatchedRequest")
}

extension ClientError {
    /// The client adds the whole URL, with the secrets that it knows hidden.
    static func unmatched(_ request: HTTPRequest, among stubs: [StubTransport.Stub]) -> ClientError
    {
        let path = request.url.path(percentEncoded: true)
        let wanted = [path, request.url.absoluteString].map { "\(request.method) \($0)" }
        for stub in stubs.reversed() {
            guard let difference = stub.difference(request) else { continue }
            return ClientError(
                .unmatchedRequest,
                "no stub matches \(wanted[0]) with \(difference.found); "
                    + "the nearest is \(stub.label) with \(difference.wanted)")
        }
        let nearest = stubs.map(\.label).map { label in
            (label, wanted.map { distance($0, label) }.min() ?? 0)
        }
        .min { $0.1 < $1.1 }?.0
        return ClientError(
            .unmatchedRequest,
            "no stub matches \(wanted[0]); "
                + (nearest.map { "the nearest is \($0)" } ?? "there are no stubs"))
    }

    /// The Levenshtein distance between the starts of two texts.
    private static func distance(_ left: String, _ right: String) -> Int {
        let columns = Array(right.utf8.prefix(200))
        var row = Array(0...columns.count)
        for byte in left.utf8.prefix(200) {
            var diagonal = row[0]
            row[0] += 1
            for index in columns.indices {
                let replaced = diagonal + (byte == columns[index] ? 0 : 1)
                diagonal = row[index + 1]
                row[index + 1] = min(replaced, diagonal + 1, row[index] + 1)
            }
        }
        return row[columns.count]
    }
}
