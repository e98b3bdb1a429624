import Errand
import Foundation

@testable import ErrandHTTP
@testable import ErrandTesting

extension Target {
    static let har: Target = Target(
        "har",
        seeds: [
            #"""
            {"log":{"entries":[{"request":{"method":"GET","url":"https://a.example/b?c=d"},
            "response":{"status":200,"headers":[{"name":"Content-Type","value":"a/b;charset=x"}],
            "content":{"text":"YQ==","encoding":"base64"}}}]}}
            """#,
            #"""
            {"log":{"entries":[{"request":{"method":"POST","url":"http://a/","postData":
            {"mimeType":"application/json","text":"{\"a\":[1]}"}},"response":{"status":304}}]}}
            """#,
            #"""
            {"log":{"entries":[{"request":{"method":"POST","url":"http://a/","headers":
            [{"name":"Range","value":"bytes=0-1"}],"postData":{"params":[{"name":"a","value":"%41"}]}},
            "response":{"status":"206","headers":[{"name":"Content-Length","value":2}],
            "content":{"size":-1}}}]}}
            """#,
        ],
        words: jsonWords + ["application/x-www-form-urlencoded", "\"_failure\":", "%2F", "[::1]"]
    ) { (input: Input) in
        guard let archive = try? JSONCoder().decode(HAR.self, from: input.data) else { return }
        let written = try JSONCoder().encode(archive)
        expectEqual(try JSONCoder().encode(JSONCoder().decode(HAR.self, from: written)), written)

        let stub = try StubTransport(replaying: Scratch.file("har", holding: input.data))
        let requests: [HTTPRequest] = archive.log.entries.compactMap { (entry: HAR.Entry) in
            guard let url = URL(string: entry.request.url) else { return nil }
            return HTTPRequest(
                HTTPMethod(rawValue: entry.request.method), url: url,
                body: HTTPBody(entry.request.postData?.text ?? ""))
        }
        try wait {
            for request in requests {
                do {
                    let reply = try await stub.send(request, settings: .init())
                    expect(
                        !reply.headers.contains("Content-Encoding"), "it would be inflated twice")
                } catch is ClientError {
                    continue
                }
            }
        }
    }
}
