import Errand
import Foundation
import Models

extension Suite {
    /// Forms, multipart, gzip and the registry, each beside the plainest way to do the same work.
    static let bodies: Suite = Suite(name: "bodies") { (harness: Harness) in
        try await forms(harness)
        try await multipart(harness)
        try await gzip(harness)
        try await registry(harness)
    }
}

private let url: URL = URL(filePath: "/")
private let fields: [(name: String, value: String)] = (0..<12).map {
    ("field\($0)", "välue&\($0)=x")
}

private func body(
    of arguments: [BodyArgument], by serializer: some OutboundSerializer
) throws -> HTTPBody {
    var request = HTTPRequest(.post, url: url)
    try serializer.encode(arguments, into: &request, context: SerializerContext())
    return request.body
}

private func forms(_ harness: Harness) async throws {
    let arguments = fields.map { BodyArgument(kind: .field, name: $0, value: $1) }
    let items = fields.map { URLQueryItem(name: $0, value: $1) }
    func byComponents() -> Data {
        var components = URLComponents()
        components.queryItems = items
        return Data((components.percentEncodedQuery ?? "").utf8)
    }
    try require(
        body(of: arguments, by: FormSerializer()).data == byComponents(), "the forms are equal")
    try await harness.compare(
        "form, 12 fields", bytes: byComponents().count,
        [
            Route("Foundation", byComponents),
            Route("Errand") { try body(of: arguments, by: FormSerializer()) },
        ])
}

private func multipart(_ harness: Harness) async throws {
    let image = Data(repeating: 0x42, count: 256 << 10)
    let part = BodyPart(data: image, filename: "a.png", mediaType: "image/png")
    let arguments =
        fields.map { BodyArgument(kind: .field, name: $0, value: $1) }
        + [BodyArgument(kind: .part, name: "image", value: part)]
    func byAppending() -> Data {
        let start = "--edge\r\nContent-Disposition: form-data; name="
        var data = Data()
        for (name, value) in fields { data += Data("\(start)\"\(name)\"\r\n\r\n\(value)\r\n".utf8) }
        data += Data(
            "\(start)\"image\"; filename=\"a.png\"\r\nContent-Type: image/png\r\n\r\n".utf8)
        data.append(image)
        data.append(Data("\r\n--edge--\r\n".utf8))
        return data
    }
    func bySerializer() async throws -> Data {
        try await body(of: arguments, by: MultipartSerializer(boundary: "edge")).collect(upTo: .max)
    }
    try require(await bySerializer() == byAppending(), "the multipart bodies are equal")
    try await harness.compare(
        "multipart, 256 KB", bytes: byAppending().count,
        [Route("appending", byAppending), Route("Errand", awaiting: bySerializer)])
}

/// Answers every request with the same reply, or with the request's own body.
private struct FixedTransport: Transport {
    var reply: Data?

    func send(_ request: HTTPRequest, settings: TransportSettings) async throws -> HTTPResponse {
        guard let reply: Data else { return HTTPResponse(status: 200, body: request.body) }
        return HTTPResponse(
            status: 200, headers: ["Content-Encoding": "gzip"], body: HTTPBody(reply))
    }
}

private func gzip(_ harness: Harness) async throws {
    let text = try JSONCoder().encode((0..<1000).map(Account.init(number:)))
    func client(replying reply: Data?) -> Client {
        Client(host: "bench.invalid", transport: FixedTransport(reply: reply)) { $0.logging = .off }
    }
    let echo = client(replying: nil)
    let upload: Endpoint<Data> = Endpoint(.post, "echo").body(text).compressed()
    let packed = try await echo.send(upload)
    let server = client(replying: packed)
    let download: Endpoint<Data> = Endpoint(.get, "list")
    try require(Zlib.inflate(packed, size: text.count) == text, "zlib reads what Errand compresses")
    try require(await server.send(download) == text, "Errand inflates to the original")

    try await harness.compare(
        "gzip inflate, in a call", bytes: text.count,
        [
            Route("zlib") { try Zlib.inflate(packed, size: text.count) },
            Route("Errand", awaiting: { try await server.send(download) }),
        ])
    try await harness.compare(
        "gzip deflate, in a call", bytes: text.count,
        [
            Route("zlib") { try Zlib.deflate(text) },
            Route("Errand", awaiting: { try await echo.send(upload) }),
        ])
}

private func registry(_ harness: Harness) async throws {
    let (registry, coder): (SerializerRegistry, JSONCoder) = (.standard, JSONCoder())
    let account = Account(number: 0)
    let text = try coder.encode(account)
    let head: HTTPResponse.Head = .init(status: 200, headers: ["Content-Type": "application/json"])
    let arguments = [BodyArgument(kind: .value, value: account)]
    let blank = HTTPRequest(.post, url: url)
    func decode() throws -> Account {
        try registry.decode(Account.self, from: text, head: head, context: SerializerContext())
    }
    func encode() throws -> HTTPBody {
        var request = blank
        try registry.encode(arguments, into: &request, context: SerializerContext())
        return request.body
    }
    try require(
        coder.encode(decode()) == text && encode().data == text, "the registry uses the coder")
    try await harness.compare(
        "registry decode", bytes: text.count,
        [
            Route("coder alone") { try coder.decode(Account.self, from: text) },
            Route("registry", decode),
        ])
    try await harness.compare(
        "registry encode", bytes: text.count,
        [Route("coder alone") { try coder.encode(account) }, Route("registry", encode)])
}
