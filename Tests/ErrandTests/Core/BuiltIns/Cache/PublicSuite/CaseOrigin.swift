import Errand
import ErrandTesting
import Foundation

/// The server's side of one case.
struct CaseOrigin: Sendable {
    /// A request that reached the origin.
    struct Visit: Sendable {
        let number: Int
        let request: RecordedRequest
        let answer: HTTPHeaders
    }

    /// The body where a case gives none. Cases that set `Content-Length` count on its 36 bytes.
    let token = UUID().uuidString
    let clock = TestClock()
    let visits = Log<Visit>()
    let steps: [JSON]

    func reply(to request: RecordedRequest) -> ScriptedReply {
        guard let number = request.headers["Req-Num"].flatMap({ Int($0) }) else {
            return .text("The request has no number.", status: 409)
        }
        let step = steps[number - 1]
        clock.advance(by: .seconds(step["response_pause"].int ?? 0))
        var headers = headers(for: step, target: request.target)
        headers["Server-Request-Count"] = String(visits.all.count + 1)
        headers["Client-Request-Count"] = String(number)
        visits.add(Visit(number: number, request: request, answer: headers))
        if step["disconnect"] == true { return ScriptedReply().with(.close, at: .head) }

        var status = step["response_status"][0].int ?? 200
        if step["expected_type"].string?.hasSuffix("validated") == true {
            // No case expects 999, so it fails whichever cache did not validate.
            status = validates(request, against: number - 1) ? 304 : 999
        }
        let body = [204, 304].contains(status) ? "" : step["response_body"].string ?? token
        return ScriptedReply(
            status: HTTPStatus(status), headers: headers, body: Data(body),
            framing: headers.contains("Transfer-Encoding") ? .untilClose : .length)
    }

    private func headers(for step: JSON, target: String) -> HTTPHeaders {
        let now = clock.date
        var headers: HTTPHeaders = ["Server-Now": String(now.timeIntervalSince1970)]
        for header in CaseHeader.list(step["response_headers"]) {
            var value = header.value(at: now) ?? ""
            if step["magic_locations"] == true, header.name.hasSuffix("Location") {
                value = value.isEmpty ? target : "\(target)/\(value)"
            }
            headers.add(header.name, value)
        }
        // The suite's own server adds these two.
        if !headers.contains("Date") { headers["Date"] = now.httpText }
        if !headers.contains("Content-Type") { headers["Content-Type"] = "text/plain" }
        return headers
    }

    /// Whether the request names a validator of that step, even if the cache answered the step.
    private func validates(_ request: RecordedRequest, against number: Int) -> Bool {
        let known =
            visits.all.first { $0.number == number }?.answer
            ?? headers(for: steps[number - 1], target: request.target)
        return [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")].contains {
            known.contains($0.0) && known[$0.0] == request.headers[$0.1]
        }
    }
}
