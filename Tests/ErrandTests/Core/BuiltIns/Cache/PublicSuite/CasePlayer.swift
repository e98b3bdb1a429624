import Errand
import ErrandTesting
import Foundation

/// Plays one case as the suite's client does in a browser, through a new cache and a real socket.
struct CasePlayer {
    private struct Miss: Error, CustomStringConvertible {
        let description: String
    }

    /// The fields of a step that are played. The suite's score is the same whether a check is
    /// marked as set-up or not, so those marks are not read.
    static let knownFields: Set<String> = [
        "request_method", "request_headers", "request_body", "filename", "query_arg", "cache",
        "redirect", "pause_after", "response_status", "response_headers", "response_body",
        "response_pause", "magic_locations", "disconnect", "expected_type", "expected_status",
        "expected_method", "expected_request_headers", "expected_response_headers",
        "expected_response_headers_missing", "expected_response_text", "check_body", "setup",
        "setup_tests",
    ]

    private let origin: CaseOrigin
    private let rig: Rig

    init(_ test: CacheCase) throws {
        let origin = CaseOrigin(steps: test.requests)
        self.origin = origin
        rig = try Rig(
            configure: {
                ($0.cache, $0.clock, $0.retry) = (HTTPCache(), origin.clock, .never)
                $0.validation.statuses = Set(200...999)
            }, always: { origin.reply(to: $0) })
    }

    /// What went wrong first, or nil if the case passed.
    func play() async -> String? {
        defer { withExtendedLifetime(rig) {} }
        for (number, step) in zip(1..., origin.steps) {
            do {
                let response = try await rig.client.response(for: endpoint(step, number: number))
                try await awaitBackgroundRequest(after: response, number: number)
                try checkSource(of: response, step, number: number)
                try checkContent(of: response, step)
                try checkHeaders(of: response, step)
            } catch {
                return "request \(number): \(error)"
            }
            if step["pause_after"] == true { origin.clock.advance(by: .seconds(3)) }
        }
        return nil
    }

    private func endpoint(_ step: JSON, number: Int) -> Endpoint<Data> {
        let path =
            "test/\(origin.token)" + (step["filename"].string.map { "/" + $0 } ?? "")
            + (step["query_arg"].string.map { "?" + $0 } ?? "")
        var headers: HTTPHeaders = ["Req-Num": String(number)]
        for header in CaseHeader.list(step["request_headers"]) {
            headers.add(header.name, header.value(at: origin.clock.date) ?? "")
        }
        let method = HTTPMethod(rawValue: step["request_method"].string ?? "GET")
        let endpoint = Endpoint<Data>(method, path).headers(headers)
            .body(step["request_body"].string)
            .cachePolicy(step["cache"] == "no-cache" ? .revalidate : .standard)
        return step["redirect"] == "manual" ? endpoint.redirects(.never) : endpoint
    }

    /// The suite's pauses are real, so a revalidation in the background arrives within them.
    private func awaitBackgroundRequest(after response: Response<Data>, number: Int) async throws {
        guard response.cacheStatus == .stale,
            response.headers["Cache-Control"]?.contains("stale-while-revalidate") == true
        else { return }
        let visits = origin.visits
        try await waitUntil("the revalidation arrives") {
            visits.all.contains { $0.number == number }
        }
    }

    private func require(_ holds: Bool, _ complaint: @autoclosure () -> String) throws {
        if !holds { throw Miss(description: complaint()) }
    }

    /// Judges by what the origin saw and stamped, and not by what the cache says of itself.
    private func checkSource(of response: Response<Data>, _ step: JSON, number: Int) throws {
        let count = response.headers["Server-Request-Count"].flatMap { Int($0) }
        let type = step["expected_type"].string
        if type == "cached" { return try require(count ?? number < number, "it was not cached") }
        if type == "not_cached" { try require(count == number, "it was cached") }

        let visit = origin.visits.all.first { $0.number == number }
        var wanted = CaseHeader.list(step["expected_request_headers"])
        if type == "etag_validated" { wanted += CaseHeader.list(["If-None-Match"]) }
        if type == "lm_validated" { wanted += CaseHeader.list(["If-Modified-Since"]) }
        for header in wanted {
            try check(header, in: visit?.request.headers ?? [:], now: origin.clock.date)
        }
        if let method = step["expected_method"].string {
            try require(visit?.request.method.rawValue == method, "the origin saw no \(method)")
        }
        guard let visit else { return }
        for header in CaseHeader.list(step["response_headers"]) where header.mustArrive {
            try require(
                response.headers[header.name] == visit.answer[header.name],
                "\(header.name) did not arrive as it was sent")
        }
    }

    private func checkContent(of response: Response<Data>, _ step: JSON) throws {
        let code = response.status.code
        // A null expects nothing, where a missing field expects the default.
        let status =
            step.contains("expected_status")
            ? step["expected_status"].int : step["response_status"][0].int ?? 200
        try require(code == status ?? code, "the status is \(code)")

        if step["check_body"] == false { return }
        let isBodiless = [204, 304].contains(code) || step["request_method"] == "HEAD"
        let text =
            step.contains("expected_response_text")
            ? step["expected_response_text"].string
            : step["response_body"].string ?? (isBodiless ? nil : origin.token)
        try require(text == nil || response.value.text == text, "the body is another")
    }

    private func checkHeaders(of response: Response<Data>, _ step: JSON) throws {
        let stamp = response.headers["Server-Now"].flatMap { Double($0) } ?? 0
        for header in CaseHeader.list(step["expected_response_headers"]) {
            try check(header, in: response.headers, now: Date(timeIntervalSince1970: stamp))
        }
        for header in CaseHeader.list(step["expected_response_headers_missing"]) {
            guard let found = response.headers[header.name] else { continue }
            let banned = header.value(at: origin.clock.date) ?? found
            try require(!found.contains(banned), "\(header.name) is there")
        }
    }

    private func check(_ header: CaseHeader, in headers: HTTPHeaders, now: Date) throws {
        guard let found = headers[header.name] else {
            throw Miss(description: "\(header.name) is missing")
        }
        if header.parts.count == 3, header.parts[1] == ">", let floor = header.parts[2].int {
            return try require((Int(found) ?? floor) > floor, "\(header.name) is \(found)")
        }
        try require(found == header.value(at: now) ?? found, "\(header.name) is \(found)")
    }
}
