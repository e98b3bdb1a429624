import ErrandCore
import Foundation

extension HAR.Entry {
    func reply(to request: HTTPRequest) throws -> HTTPResponse {
        let failure = ClientError(
            ClientError.Kind(rawValue: response?.failure ?? ClientError.Kind.connection.rawValue),
            "the recorded exchange ended here", mayHaveBeenSent: true)
        guard let response, response.status > 0 else { throw failure }

        var headers = HTTPHeaders()
        // The content is stored decoded. Chrome lists HTTP/2's pseudo-headers, and Firefox joins lines.
        for pair in response.headers ?? [] where !pair.name.hasPrefix(":") {
            for line in (pair.value ?? "").pieces(separatedBy: "\n") {
                headers.add(pair.name, line)
            }
        }
        for name in ["Content-Encoding", "Transfer-Encoding"] { headers[name] = nil }
        if request.method != .head { headers["Content-Length"] = nil }
        var type = headers.mediaType ?? response.content?.mimeType.flatMap(MediaType.init(parsing:))
        let isBase64 = response.content?.encoding == "base64"
        if !isBase64, type?[parameter: "charset"] != nil { type?[parameter: "charset"] = "utf-8" }
        if type != headers.mediaType { headers["Content-Type"] = type?.description }

        let text = response.content?.text
        // A browser saves the 304 that it got with the content from its cache.
        let isConditional =
            request.headers.contains("If-None-Match")
            || request.headers.contains("If-Modified-Since")
        let status =
            response.status == 304 && !isConditional && text?.isEmpty == false
            ? 200 : response.status
        var result = HTTPResponse(status: HTTPStatus(status), headers: headers)
        if request.method == .head || status == 204 || status == 304 { return result }
        guard !response.lacksContent || result.status.isRedirection,
            let data = isBase64
                ? Data(base64Encoded: text ?? "", options: .ignoreUnknownCharacters)
                : Data((text ?? "").utf8)
        else {
            throw ClientError(
                .unmatchedRequest,
                "the HAR file lacks this reply's content, or its base64 is broken")
        }
        result.body = response.failure == nil ? HTTPBody(data) : .partial(data, error: failure)
        return result
    }
}

extension HAR.Response {
    /// The length of an empty body in each content coding.
    private static let emptyLengths: [String: Int64] = ["gzip": 20, "deflate": 8, "br": 1]

    /// Whether there was a body that the file does not hold. Tools mark that in many ways.
    fileprivate var lacksContent: Bool {
        guard content?.text?.isEmpty != false else { return false }
        if content?.size ?? 0 > 0 { return true }
        // The exchange ended before its content came, and replays as that failure.
        guard failure == nil else { return false }
        guard let length = headers?.value(for: "Content-Length").flatMap({ Int64($0) }) else {
            return status == 206 || (content?.text == nil && content?.size ?? 0 < 0)
        }
        let coding = headers?.value(for: "Content-Encoding")?.asciiLowercased ?? ""
        return length > 0 && length != Self.emptyLengths[coding]
    }
}
