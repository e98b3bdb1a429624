import ErrandCore

/// An HTTP Archive, version 1.2. Whatever replaying can do without is optional, since browsers and
/// proxies each leave out different fields.
struct HAR: Codable {
    struct Log: Codable {
        var version: String? = "1.2"
        var creator: Creator? = Creator()
        var entries: [Entry]
    }

    struct Creator: Encodable {
        var name: String? = "Errand"
        /// The version of the fields that Errand adds, which start with an underscore.
        var version: String? = "1"
    }

    struct Entry: Codable {
        var startedDateTime: String?
        var time: Double? = 0
        var request: Request
        var response: Response? = Response()
        var cache: Ignored? = Ignored()
        var timings: Timings? = Timings()
    }

    struct Request: Codable {
        var method: String
        var url: String
        var httpVersion: String? = ""
        var cookies: [Ignored]? = []
        var headers: [Pair]?
        var queryString: [Pair]?
        var postData: PostData?
        var headersSize: Int? = -1
        var bodySize: Int64? = -1
    }

    struct Response: Codable {
        /// 0 when no reply came.
        var status: Int = 0
        var statusText: String? = ""
        var httpVersion: String? = ""
        var cookies: [Ignored]? = []
        var headers: [Pair]? = []
        var content: Content? = Content()
        var redirectURL: String? = ""
        var headersSize: Int? = -1
        var bodySize: Int64? = -1
        /// The kind of the error that came instead of the reply, or after its content.
        var failure: String?

        private enum CodingKeys: String, CodingKey {
            case status, statusText, httpVersion, cookies, headers, content, redirectURL,
                headersSize, bodySize
            case failure = "_failure"
        }
    }

    struct PostData: Codable {
        var mimeType: String?
        var text: String?
        var params: [Pair]?
    }

    struct Content: Codable {
        var size: Int64? = 0
        var mimeType: String? = ""
        var text: String?
        var encoding: String?
    }

    struct Pair: Codable {
        var name: String
        var value: String?
    }

    struct Timings: Encodable {
        var send: Double? = 0
        var wait: Double? = 0
        var receive: Double? = 0
    }

    struct Ignored: Encodable {}

    var log: Log
}

extension [HAR.Pair] {
    /// The value of the first header called `name`.
    func value(for name: String) -> String? {
        first { $0.name.equalsIgnoringCase(name) }?.value?.trimmed
    }
}
