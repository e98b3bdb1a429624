import ErrandCore
import ErrandSerializers
import Foundation

/// What a request must share with a recorded one, besides its method, path and query.
public struct ReplayMatching: OptionSet, Sendable {
    public let rawValue: Int

    public init(rawValue: Int) {
        self.rawValue = rawValue
    }

    /// The scheme, host and port.
    public static let origin: ReplayMatching = ReplayMatching(rawValue: 1)
    /// The body, if it was recorded and is not multipart. JSON and forms may differ in layout.
    public static let body: ReplayMatching = ReplayMatching(rawValue: 2)
}

extension StubTransport {
    /// Makes a transport that replays a HAR file from a ``Recorder``, a browser or a proxy.
    ///
    /// Equal requests get their recorded replies in order, and then the last one again. A value that
    /// was removed as a secret matches any value.
    public init(replaying file: URL, matching: ReplayMatching = [.origin, .body]) throws {
        let archive: HAR
        do {
            archive = try JSONCoder().decode(HAR.self, from: Data(contentsOf: file))
        } catch {
            throw TestKitError(
                description:
                    "Could not read \(file.path.quoted) as a HAR file: \(ClientError.describe(error))"
            )
        }
        var order: [RecordedShape] = []
        var replies: [RecordedShape: [HAR.Entry]] = [:]
        for entry: HAR.Entry in archive.log.entries {
            // Browsers also list data:, blob: and WebSocket URLs.
            guard let shape: RecordedShape = RecordedShape(entry.request, matching) else {
                continue
            }
            if replies[shape] == nil { order.append(shape) }
            replies[shape, default: []].append(entry)
        }
        let stubs: [Stub] = order.reversed().map { shape in
            let entries: [HAR.Entry] = replies[shape] ?? []
            return Stub(
                label: "\(shape.method) \(SecretNames.standard.redact(url: entries[0].request.url))"
                    + (shape.body == nil || shape.body == .text("")
                        ? "" : " with its recorded body"),
                matches: shape.matches,
                respond: { request, uses in
                    try entries[min(uses, entries.count - 1)].reply(to: request)
                })
        }
        self.init(stubs: stubs, clock: SystemClock(), fallback: nil)
    }
}

/// The parts of a recorded request that a new one is compared with.
private struct RecordedShape: Hashable {
    enum Body: Hashable {
        case json(JSON)
        case form([QueryPair])
        case text(String)
    }

    let method: String
    let origin: Origin?
    let segments: [String]
    let query: [QueryPair]
    let body: Body?

    init?(_ request: HAR.Request, _ matching: ReplayMatching) {
        guard let url: URL = URL(string: "http://base.invalid")?.resolving(request.url),
            let origin: Origin = Origin(url)
        else {
            return nil
        }
        method = request.method.uppercased()
        self.origin = matching.contains(.origin) ? origin : nil
        segments = url.segments
        query = QueryPair.all(in: url.query(percentEncoded: true) ?? "")
        let type: MediaType? = request.postData?.mimeType.flatMap(MediaType.init(parsing:))
        guard matching.contains(.body), let text: String = request.postData?.text, !text.isEmpty,
            type?.matches("multipart/*") != true
        else {
            body =
                matching.contains(.body) && request.bodySize == 0 && request.postData == nil
                ? .text("") : nil
            return
        }
        if type?.matches(.urlEncoded) == true {
            body = .form(QueryPair.all(in: text))
        } else {
            body = (try? JSON(parsing: Data(text.utf8))).map(Body.json) ?? .text(text)
        }
    }

    func matches(_ request: HTTPRequest) -> Bool {
        guard request.method.rawValue == method, origin ?? request.origin == request.origin,
            request.url.segments == segments,
            Self.covers(query, QueryPair.all(in: request.url.query(percentEncoded: true) ?? ""))
        else { return false }
        let data: Data = request.body.data ?? Data()
        switch body {
        case nil: return true
        case .json(let json):
            return (try? JSON(parsing: data)).map { Self.covers(json, $0) } ?? false
        case .form(let pairs): return Self.covers(pairs, QueryPair.all(in: String(wireBytes: data)))
        case .text(let text): return Self.covers(text, String(wireBytes: data))
        }
    }

    private static func covers(_ recorded: [QueryPair], _ new: [QueryPair]) -> Bool {
        recorded.elementsEqual(new) { $0.name == $1.name && covers($0.value, $1.value) }
    }

    /// Text in which a secret was replaced is compared up to there.
    private static func covers(_ recorded: String, _ new: String) -> Bool {
        recorded.range(of: SecretNames.placeholder).map {
            new.hasPrefix(recorded[..<$0.lowerBound])
        } ?? (recorded == new)
    }

    private static func covers(_ recorded: JSON, _ new: JSON) -> Bool {
        if let text: String = recorded.string {
            return text == SecretNames.placeholder || new.string.map { covers(text, $0) } == true
        }
        if let elements: [JSON] = recorded.array {
            return new.array.map { elements.elementsEqual($0, by: covers) } ?? false
        }
        guard let members: [(key: String, value: JSON)] = recorded.members else {
            return recorded == new
        }
        return members.count == new.members?.count
            && members.allSatisfy { new.contains($0.key) && covers($0.value, new[$0.key]) }
    }
}

extension HAR.Entry {
    fileprivate func reply(to request: HTTPRequest) throws -> HTTPResponse {
        let failure: ClientError = ClientError(
            ClientError.Kind(rawValue: response?.failure ?? ClientError.Kind.connection.rawValue),
            "the recorded exchange ended here", mayHaveBeenSent: true)
        guard let response, response.status > 0 else { throw failure }

        var headers: HTTPHeaders = HTTPHeaders()
        // The content is stored decoded. Chrome lists HTTP/2's pseudo-headers, and Firefox joins lines.
        for pair: HAR.Pair in response.headers ?? [] where !pair.name.hasPrefix(":") {
            for line: String in (pair.value ?? "").pieces(separatedBy: "\n") {
                headers.add(pair.name, line)
            }
        }
        for name: String in ["Content-Encoding", "Transfer-Encoding"] { headers[name] = nil }
        if request.method != .head { headers["Content-Length"] = nil }
        var type: MediaType? =
            headers.mediaType ?? response.content?.mimeType.flatMap(MediaType.init(parsing:))
        let isBase64: Bool = response.content?.encoding == "base64"
        if !isBase64, type?[parameter: "charset"] != nil { type?[parameter: "charset"] = "utf-8" }
        if type != headers.mediaType { headers["Content-Type"] = type?.description }

        let text: String? = response.content?.text
        // A browser saves the 304 that it got with the content from its cache.
        let isConditional: Bool =
            request.headers.contains("If-None-Match")
            || request.headers.contains("If-Modified-Since")
        let status: Int =
            response.status == 304 && !isConditional && text?.isEmpty == false
            ? 200 : response.status
        var result: HTTPResponse = HTTPResponse(status: HTTPStatus(status), headers: headers)
        if request.method == .head || status == 204 || status == 304 { return result }
        let isMissing: Bool =
            text == nil && response.content?.size ?? 0 > 0 && !result.status.isRedirection
        guard !isMissing,
            let data: Data = isBase64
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
