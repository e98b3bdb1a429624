import Errand
import Foundation
import Testing

extension Trait where Self == ConditionTrait {
    static var frameworks: ConditionTrait {
        .enabled(
            if: RealServers.environment["ERRAND_DJANGO"] != nil,
            "This needs the Django and FastAPI apps that scripts/test starts.")
    }
}

extension Client {
    /// A client of `DJANGO` or `FASTAPI`.
    static func framework(_ name: String, _ configure: Configure = { _ in }) -> Client {
        .test(RealServers.address(name)) {
            $0.keys = .snakeCase
            configure(&$0)
        }
    }
}

/// Notes each exchange on the wire, such as `GET /api/me/ 200`.
struct WireLog: Interceptor {
    private let log = Log<(line: String, coding: String?)>()

    var lines: [String] { log.all.map(\.line) }
    /// The `Content-Encoding` of each response.
    var codings: [String?] { log.all.map(\.coding) }

    func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        let response = try await next(request)
        let line = "\(request.method.rawValue) \(request.url.path()) \(response.status.code)"
        log.add((line, response.headers["Content-Encoding"]))
        return response
    }
}

extension AsyncSequence {
    /// Stops at 1,000, so that a sequence without an end fails its test and does not hang it.
    nonisolated(nonsending) func upToAThousand() async throws -> [Element] {
        var all: [Element] = []
        for try await element in self {
            all.append(element)
            if all.count == 1000 { break }
        }
        return all
    }
}

struct Account: Codable, Sendable, Equatable {
    var username: String
}

/// An OAuth 2 token response.
struct IssuedToken: Decodable, Sendable {
    var accessToken: String
    var refreshToken: String?
}

enum Samples {
    /// 2024-02-29T13:45:10.678901Z
    static let moment = Date(timeIntervalSince1970: 1_709_214_310.678901)
    static let fileNames = [
        "naïve café.txt", "天狗 🙂.txt", "a;b=c, d.txt", "100%25+#?.txt", "it's.txt",
    ]
}

extension Date {
    var microseconds: Int64 { Int64((timeIntervalSince1970 * 1e6).rounded()) }
}
