import Errand
import ErrandTesting
import ErrandURLSession
import Foundation
import Testing

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

@Suite struct UploadTests {
    let content = Data.noise(1_000_000)

    @Test(arguments: TransportKind.allCases) func everyKindOfBodyReportsProgress(
        kind: TransportKind
    ) async throws {
        let folder = try TemporaryFolder()
        let file = try folder.file("a.png", content)
        let rig = try kind.rig()
        let endpoints: [Endpoint<User>] = [
            .post().body(file: file), .post().body(content),
            .post().body(HTTPBody.oneShot([content])), .post().part("f", file: file),
        ]
        for endpoint in endpoints {
            let steps = Log<TransferProgress>()
            #expect(try await rig.client.upload(endpoint) { steps.add($0) } == .bob)
            let size = Int64(try #require(rig.requests.last).bodyLength)
            let counts = steps.all.map(\.completed)
            #expect(size >= 1_000_000 && counts.count > 4 && counts == counts.sorted())
            #expect(steps.all.last == TransferProgress(completed: size, total: size))
        }
        #expect(
            rig.requests[0].headers["Content-Type"] == "image/png"
                && rig.requests.prefix(3).allSatisfy { $0.body == content })
        withExtendedLifetime(folder) {}
    }

    @Test func foundationsProgressFollowsARetriedUpload() async throws {
        let rig = try Rig(ScriptedReply(status: 503))
        let progress = Progress(totalUnitCount: 0)
        try await rig.client.upload(Endpoint<Void>(.put, "x").body(content), reportingTo: progress)
        #expect(progress.completedUnitCount == 1_000_000 && progress.fractionCompleted == 1)
        #expect(rig.requests.map { $0.body == content } == [true, true])
        progress.cancel()
        await #expect(throws: CancellationError.self) {
            try await rig.client.upload(Endpoint<Void>.post(), reportingTo: progress)
        }
    }

    @Test(arguments: TransportKind.sound) func aFileThatShrinksThrows(kind: TransportKind)
        async throws
    {
        let folder = try TemporaryFolder()
        let file = try folder.file("f", .noise(40_000_000))
        let rig = try kind.rig()
        let error = try await clientError {
            try await rig.client.upload(Endpoint<Void>.post().body(file: file)) {
                if $0.completed > 0 { truncate(file.path, 5) }
            }
        }
        #expect(
            error.kind == .file && error.message.contains("changed its size")
                && rig.requests.isEmpty)
        withExtendedLifetime(folder) {}
    }

    @Test func anExportedRequestIsAuthenticatedAndItsReplyDecodesLater() async throws {
        let rig = try Rig(.json(User.bobJSON), .json(#"{"detail":"No"}"#, status: 422)) {
            $0.authentication = .bearer(token: "t")
            $0.headers["X-A"] = "1"
        }
        let endpoint = Endpoint<User>(.put, "users/{id}").path("id", 7).body(User.bob)
        let request = try await rig.client.urlRequest(for: endpoint)
        #expect(rig.server.connectionCount == 0)
        func elsewhere() async throws -> User {
            let (data, response) = try await URLSession(configuration: .ephemeral).data(
                for: request)
            return try await rig.client.result(
                of: endpoint, data: data, response: response as! HTTPURLResponse)
        }
        #expect(try await elsewhere() == .bob)
        #expect(
            try await clientError { _ = try await elsewhere() }.body(as: Problem.self).detail
                == "No")
        #expect(
            rig.requests.map {
                "\($0.method) \($0.target) \($0.text) \($0.headers["Authorization"]!) \($0.headers["X-A"]!)"
            }
                == Array(repeating: "PUT /users/7 \(User.bobJSON) Bearer t 1", count: 2))
    }

    @Test func exportingDoesNotWaitAndALateReplyIsInflatedAndSetsCookies() async throws {
        let offline = Reachability { report in
            report(NetworkStatus(isOnline: false))
            return {}
        }
        let client = Client.test(url("https://h"), transport: StubTransport()) {
            $0.cookies = CookieJar()
            $0.networkInterceptors.append(ReachabilityInterceptor(offline))
        }
        let late = HTTPResponse(
            status: 200, headers: ["Content-Encoding": "gzip", "Set-Cookie": "a=1"],
            body: try HTTPBody(User.bobJSON).gzipped())
        #expect(try await client.result(of: Endpoint<User>.post(), from: late) == .bob)
        #expect(try await client.request(for: Endpoint<User>.post()).headers["Cookie"] == "a=1")
        let local = Endpoint<User>.post().configured {
            $0.unixSocket = URL(fileURLWithPath: "/absent")
        }
        #expect(
            try await clientError { _ = try await client.urlRequest(for: local) }.kind
                == .unsupported)
    }

    @Test func whatAURLRequestCannotCarry() async throws {
        let folder = try TemporaryFolder()
        let client = Client.test(url("https://h"), transport: StubTransport())
        let endpoint = Endpoint<Void>.post().part("f", file: try folder.file("f", content))
        #expect(
            try await clientError { _ = try await client.urlRequest(for: endpoint) }.message
                .contains("bodyFile"))
        let request = try await client.urlRequest(for: endpoint, bodyFile: folder.file("body"))
        let boundary = try #require(
            request.value(forHTTPHeaderField: "Content-Type").flatMap(MediaType.init(parsing:))?[
                parameter: "boundary"])
        #expect(
            try Data(contentsOf: folder.file("body")).suffix(boundary.count + 4).text == boundary
                + "--\r\n" && request.httpBody == nil)
        let custom = endpoint.configured { $0.tls.trustRoots = .pem(Data()) }
        #expect(
            try await clientError { _ = try await client.urlRequest(for: custom) }.kind
                == .unsupported)
    }
}
