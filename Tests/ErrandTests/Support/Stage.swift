import Errand
import ErrandTesting
import Foundation
import Testing

/// A client on a test clock, whose server is a closure.
struct Stage: Sendable {
    let clock: TestClock
    let client: Client
    private let log = Log<HTTPRequest>()

    /// `respond` also gets the request's number, from 1.
    init(
        skipsSleeps: Bool = true, _ configure: Configure = { _ in },
        respond: @escaping @Sendable (HTTPRequest, Int) async throws -> HTTPResponse
    ) {
        let clock = TestClock(skipsSleeps: skipsSleeps)
        self.clock = clock
        let transport = StubTransport { [log] in try await respond($0, log.add($0)) }
        client = .test(url("https://api.test"), transport: transport) {
            $0.clock = clock
            configure(&$0)
        }
    }

    var requests: [HTTPRequest] { log.all }

    func sent(_ header: String) -> [String?] { requests.map { $0.headers[header] } }

    @discardableResult
    func get(_ endpoint: Endpoint<String> = .get()) async throws -> Response<String> {
        try await client.response(for: endpoint)
    }

    func failure(_ endpoint: Endpoint<String> = .get()) async throws -> ClientError {
        try await clientError { try await get(endpoint) }
    }

    func start(_ endpoint: Endpoint<String> = .get()) -> Task<String, any Error> {
        Task { try await get(endpoint).value }
    }
}

extension HTTPResponse {
    static func say(
        _ text: some CustomStringConvertible = "", _ status: HTTPStatus = 200,
        _ headers: HTTPHeaders = [:]
    ) -> HTTPResponse {
        HTTPResponse(status: status, headers: headers, body: HTTPBody(text.description))
    }
}

/// Holds tasks until a test lets them all go.
struct Latch: Sendable {
    private let signal = SharedTask<Void>()
    private let arrivals = Log<Bool>()

    func wait() async throws {
        arrivals.add(true)
        try await signal.value()
    }

    /// Like work that does not notice cancellation.
    func waitStubbornly() async { _ = await Task { try await wait() }.result }

    func waitForArrivals(_ count: Int = 1) async throws {
        try await waitUntil("\(count) tasks wait at the latch") { arrivals.all.count >= count }
    }

    func open() { signal.finish(.success(())) }
}

extension URL {
    var permissions: Int? {
        (try? FileManager.default.attributesOfItem(atPath: path))?[.posixPermissions] as? Int
    }

    /// The files at any depth below this folder.
    var files: [URL] {
        ((try? FileManager.default.subpathsOfDirectory(atPath: path)) ?? []).sorted()
            .map { appending(path: $0) }
            .filter {
                (try? $0.resourceValues(forKeys: [.isRegularFileKey]))?.isRegularFile == true
            }
    }
}

func dumped(_ value: Any) -> String {
    var text = ""
    dump(value, to: &text)
    return text + String(reflecting: value)
}
