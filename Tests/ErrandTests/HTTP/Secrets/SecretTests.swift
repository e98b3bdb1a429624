import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct SecretTests {
    let log = Log<String>()

    func logged(_ replies: ScriptedReply..., configure: Configure = { _ in }) throws -> Rig {
        let rig = try Rig {
            $0.logging = LogSettings(level: .curl) { log.add($0.text) }
            $0.clock = TestClock()
            configure(&$0)
        }
        rig.server.enqueue(replies)
        return rig
    }

    @Test func nothingThatIsPrintedShowsASecret() async throws {
        struct Signer: Interceptor {
            let key = "s3cret"
            func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
                #expect(!dumped(next).contains("s3cret"))
                return try await next(request)
            }
        }
        let rig = try Rig(
            .redirect(to: "/y?tenant_pass=s3cret"),
            .json(#""s3cret""#, headers: ["Set-Cookie": "a=s3cret", "Tenant-Pass": "s3cret"]),
            configure: {
                $0.secrets.insert("Tenant-Pass")
                $0.headers = ["Authorization": "s3cret", "Tenant-Pass": "s3cret"]
                $0.baseURL.append(queryItems: [URLQueryItem(name: "api_key", value: "s3cret")])
                $0.interceptors = [Signer()]
            })
        let endpoint = Endpoint<String>.post("x?token=s3cret").query("tenant_pass", "s3cret")
            .header("X-Api-Key", "s3cret").body(["password": "s3cret"])
        let response = try await rig.client.response(for: endpoint)
        let values: [Any] = [
            endpoint, response, response.request, response.headers, Array(response.headers),
            response.redirects, response.request.body, rig.client, rig.client.configuration,
            rig.client.configuration.headers, HTTPResponse.say("s3cret", 200, response.headers),
            HTTPResponse.Head(status: 200, headers: response.headers),
            BodyArgument(kind: .field, name: "password", value: "s3cret"),
            PagePosition(token: "https://h/?page=2&access_token=s3cret"),
        ]
        for value in values {
            let text = "\(value)" + dumped(value)
            #expect(!text.contains("s3cret"), "\(type(of: value))")
            // The first byte of the secret, as `dump` lists the bytes of `Data`.
            #expect(!text.contains("- 115\n"), "\(type(of: value))")
        }
    }

    @Test(arguments: [
        (MediaType.json, #"{"next":"/items?page=2&access_token=s3cret","a":"shown"}"#),
        (.json, #"{"next":"?access_token\u003ds3cret\u0026a\u003dshown"}"#),
        (.json, #"{"user.password":"s3cret","code":"shown"}"#),
        (.json, #"{"grant_type":"authorization_code","code":"s3cret","a":"shown"}"#),
        (.json, #"{"error":{"code":"shown","intent":{"client_id":1,"client_secret":"s3cret"}}}"#),
        (
            .json,
            #"{"m":"{\"u\":\"https://h/?a=shown\\u0026token=s3cret\",\"password\":\"s3cret\"}"}"#
        ),
        (.json, #"{"p":"x?token=s3cret\\","env":"shown=1\npassword=s3cret"}"#),
        (.json, #"{"html":"<a href=\"/x?token=s3cret\">shown</a>"}"#),
        (.urlEncoded, "user.password=s3cret&a=shown"),
        (.urlEncoded, "grant_type=shown&code=s3cret"),
        (.urlEncoded, "device_code=s3cret&assertion=s3cret&subject_token=s3cret&a=shown"),
        (.urlEncoded, "csrfmiddlewaretoken=s3cret&authenticity_token=s3cret&_csrf=s3cret&a=shown"),
        (.urlEncoded, "next=%2Fhome%3Faccess_token%3Ds3cret&code=US&a=shown"),
        ("text/html", #"<input type="hidden" name="csrfmiddlewaretoken" value="s3cret">shown"#),
        ("text/html", "<meta content='s3cret' name='csrf-token'><a href=/x?sig=s3cret>shown</a>"),
        (.text, "Go to /reset?token=s3cret\nshown"),
    ])
    func bodiesInLogsAndRecordings(type: MediaType, body: String) async throws {
        let recorder = Recorder()
        let rig = try logged(
            ScriptedReply(headers: ["Content-Type": type.description], body: Data(body))
        ) { $0.networkInterceptors = [recorder] }
        try await rig.send(Endpoint<Data>.post().body(Data(body)).header("Content-Type", "\(type)"))
        for text in [log.all[0], try recorder.data().text] {
            #expect(!text.contains("s3cret"), "\(text)")
            #expect(text.contains("shown"))
        }
        if type == .json {
            let saved = try JSON(parsing: recorder.data())["log"]["entries"][0]["response"][
                "content"]
            #expect(throws: Never.self) { try JSON(parsing: Data(saved["text"].string ?? "")) }
        }
    }

    @Test func codesAndLinksInURLsAndHeaders() async throws {
        let rig = try logged(
            ScriptedReply(headers: [
                "Location": "app://done?code=s3cret&state=1", "X-Next": "/x?token=s3cret",
                "Refresh": "0; url=/x?sig=s3cret",
            ]))
        try await rig.send(Endpoint<Void>.get("x?code=US"))
        #expect(!log.all[0].contains("s3cret"))
        #expect(log.all[0].contains("x?code=US"))
    }

    @Test func theLogShowsWhatWasSentOnEachHop() async throws {
        let rig = try logged(
            ScriptedReply(status: 303, headers: ["Location": "/y", "Set-Cookie": "a=s3cret"])
        ) {
            ($0.authentication, $0.cookies) = (.bearer(token: "s3cret"), CookieJar())
            $0.networkInterceptors = [
                ClosureInterceptor { request, next in
                    var request = request
                    request.headers["X-Path"] = request.url.path
                    return try await next(request)
                }
            ]
        }
        try await rig.send(Endpoint<Void>.post().body("text"))
        let lines = log.all[0].components(separatedBy: "\n")
        let base = rig.server.url
        #expect(
            lines[0] == "[Errand] POST \(base)/x -> 303 See Other -> GET \(base)/y -> 200 OK (0 ms)"
        )
        #expect(lines.count { $0 == "> Authorization: REDACTED" } == 2)
        #expect(lines.count { $0 == "> Cookie: REDACTED" } == 1)
        #expect(lines.filter { $0.hasPrefix("> X-Path") } == ["> X-Path: /x", "> X-Path: /y"])
        #expect(lines.last?.contains("-X 'GET'") == true)
        #expect(lines.last?.contains("-H 'X-Path: /y'") == true)
        #expect(!log.all[0].contains("s3cret"))
    }

    @Test(
        .enabled(
            if: FileManager.default.isExecutableFile(atPath: "/usr/bin/curl"),
            "This needs the curl command."))
    func aCompressedBodyIsLoggedAsTextAndRepeatedCompressed() async throws {
        let rig = try logged()
        try await rig.send(Endpoint<Void>.post().body("it's text").compressed())
        #expect(log.all[0].contains("> Content-Encoding: gzip\n> it's text\n"))
        let command = try #require(log.all[0].components(separatedBy: "\n").last)
        #expect(try await run("bash", "-c", command + " -so /dev/null --noproxy '*'") == 0)
        let copy = try #require(rig.requests.dropFirst().first)
        rig.server.enqueue([ScriptedReply(headers: ["Content-Encoding": "gzip"], body: copy.body)])
        #expect(try await rig.send(Endpoint<String>.get()) == "it's text")
    }
}
