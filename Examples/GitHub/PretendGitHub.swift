import Errand
import ErrandTesting
import Foundation

/// A pretend server with one repository, five issues, and no quota left for searches.
enum PretendGitHub {
    private static let titles: [String] = [
        "Crash on launch", "Add a dark theme", "Typo in the manual", "Slow start", "Support IPv6",
    ]
    private static let pageSize: Int = 2

    static func reply(to request: RecordedRequest) -> ScriptedReply {
        guard request.headers["Authorization"] == "Bearer example-token" else {
            return .json(#"{"message":"Bad credentials"}"#, status: 401)
        }
        switch (request.method, request.path) {
        case (.get, "/repos/example/widgets"):
            let repository = """
                {"full_name":"example/widgets","stargazers_count":42,
                 "pushed_at":"2025-03-01T12:00:00Z"}
                """
            return tagged(repository, version: "repository", for: request)
        case (.get, "/repos/example/widgets/issues"):
            return issues(for: request)
        case (.post, "/repos/example/widgets/issues"):
            return newIssue(from: request)
        case (.get, "/search/repositories"):
            let reset = Int(Date().timeIntervalSince1970) + 3600
            return .json(
                #"{"message":"API rate limit exceeded"}"#, status: 403,
                headers: ["x-ratelimit-remaining": "0", "x-ratelimit-reset": "\(reset)"])
        default:
            return .json(#"{"message":"Not Found"}"#, status: 404)
        }
    }

    private static func issues(for request: RecordedRequest) -> ScriptedReply {
        let page = request.query("page").flatMap { Int($0) } ?? 1
        let items = titles.enumerated()
            .filter { $0.offset / pageSize + 1 == page }
            .map { #"{"number":\#($0.offset + 1),"title":"\#($0.element)"}"# }
        var reply = tagged(
            "[\(items.joined(separator: ","))]", version: "issues-\(page)", for: request)
        if page * pageSize < titles.count, let host = request.headers["Host"] {
            reply.headers["Link"] =
                #"<http://\#(host)\#(request.path)?state=open&page=\#(page + 1)>; rel="next""#
        }
        return reply
    }

    private static func newIssue(from request: RecordedRequest) -> ScriptedReply {
        let title = (try? JSON(parsing: request.body))?["title"].string ?? ""
        guard title.isEmpty else { return .json(#"{"number":6,"title":"\#(title)"}"#, status: 201) }
        return .json(
            #"{"message":"Validation Failed","errors":[{"field":"title","code":"missing_field"}]}"#,
            status: 422)
    }

    private static func tagged(_ json: String, version: String, for request: RecordedRequest)
        -> ScriptedReply
    {
        let tag = #""\#(version)""#
        let headers: HTTPHeaders = ["ETag": tag, "Cache-Control": "private, max-age=60"]
        return request.headers["If-None-Match"] == tag
            ? ScriptedReply(status: 304, headers: headers) : .json(json, headers: headers)
    }
}
