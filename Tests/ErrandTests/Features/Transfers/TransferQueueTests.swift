import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct TransferQueueTests {
    let folder: TemporaryFolder

    init() throws {
        folder = try TemporaryFolder()
    }

    /// A client with one turn, and a server that never finishes the response to `/slow`.
    func narrowRig(clock: TestClock = TestClock()) throws -> Rig {
        try Rig(
            configure: { ($0.limits.requestsPerOrigin, $0.clock) = (1, clock) },
            always: {
                $0.path == "/slow" ? .text("ab").with(.stall, at: .body(after: 1)) : .text("done")
            })
    }

    func start(_ endpoint: Endpoint<Void>, to name: String, on rig: Rig) async throws
        -> Task<HTTPResponse.Head, any Error>
    {
        let file = try folder.file(name)
        let kinds = Log<CallEvent.Kind>()
        let task = Task {
            try await rig.client.download(endpoint.onCallEvent { kinds.add($0.kind) }, to: file)
        }
        try await waitUntil("the download has started") { !kinds.all.isEmpty }
        return task
    }

    func holdTheTurn(on rig: Rig) async throws -> Task<HTTPResponse.Head, any Error> {
        let task = try await start(.get("slow"), to: "slow", on: rig)
        let part = try folder.file("slow.errand-part")
        try await waitUntil("a byte is saved") { (try? Data(contentsOf: part)) == Data("a") }
        return task
    }

    @Test func thousandsOfDownloadsOpenFilesOnlyInTheirTurn() async throws {
        let (latch, started) = (Latch(), Log<CallID>())
        let rig = try Rig(always: { .text($0.path) })
        let held = ClosureInterceptor { request, next in
            try await latch.wait()
            return try await next(request)
        }
        try await withThrowingTaskGroup(of: Bool.self) { group in
            for number in 0..<2000 {
                let file = try folder.file("\(number)")
                let endpoint = Endpoint<Void>.get("\(number)").interceptor(held).onCallEvent {
                    if $0.kind == .started { started.add($0.id) }
                }
                group.addTask {
                    try await rig.client.download(endpoint, to: file)
                    return try Data(contentsOf: file) == Data("/\(number)")
                }
            }
            try await waitUntil("all have started") { started.all.count == 2000 }
            try await latch.waitForArrivals(64)
            #expect(folder.url.files.count == 64)
            latch.open()
            #expect(try await group.reduce(0) { $0 + ($1 ? 1 : 0) } == 2000)
        }
    }

    @Test func aDownloadKeepsItsTurnToTheEndAndSmallCallsPass() async throws {
        let rig = try narrowRig()
        let first = try await holdTheTurn(on: rig)
        let second = try await start(.get("second"), to: "second", on: rig)
        #expect(try await rig.send(Endpoint<String>.get("small")) == "done")
        _ = try await settled { rig.requests.count }
        #expect(rig.requests.map(\.path) == ["/slow", "/small"])
        first.cancel()
        #expect(try await second.value.status == 200)
    }

    @Test func aWaitingDownloadCanBeCancelled() async throws {
        let rig = try narrowRig()
        let first = try await holdTheTurn(on: rig)
        defer { first.cancel() }
        let second = try await start(.get(), to: "second", on: rig)
        second.cancel()
        await #expect(throws: CancellationError.self) { try await second.value }
        #expect(rig.requests.count == 1)
    }

    @Test func theDeadlineCountsTheWait() async throws {
        let rig = try narrowRig()
        let first = try await holdTheTurn(on: rig)
        defer { first.cancel() }
        let endpoint = Endpoint<Void>.get().timeout(.milliseconds(200))
            .configured { $0.clock = SystemClock() }
        let error = try await clientError {
            try await rig.client.download(endpoint, to: folder.file("second"))
        }
        #expect(error.timeout == .call)
        #expect(!error.mayHaveBeenSent)
    }

    @Test func videosWaitForTheirTurn() async throws {
        let rig = try narrowRig()
        let first = try await holdTheTurn(on: rig)
        let loader = MediaLoader(client: rig.client)
        async let video = loader.load(MediaItem(rig.server.url.appending(path: "v"), kind: .video))
        #expect(try await settled { rig.requests.count } == 1)
        first.cancel()
        #expect(try await video.file.map { try Data(contentsOf: $0) } == Data("done"))
    }

    #if os(Linux)
    @Test func aWaitingUploadHoldsNoFileOpen() async throws {
        let rig = try Rig(
            configure: { $0.limits.requestsPerOrigin = 1 },
            always: { _ in ScriptedReply().with(.stall, at: .head) })
        let file = try folder.file("upload", .noise(300_000))
        let kinds = Log<CallEvent.Kind>()
        let uploads = (0..<20).map { number in
            let endpoint = Endpoint<Void>.post().onCallEvent { kinds.add($0.kind) }
            let full = number % 2 == 0 ? endpoint.body(file: file) : endpoint.part("f", file: file)
            return Task { try await rig.client.upload(full.compressed()) { _ in } }
        }
        defer { for upload in uploads { upload.cancel() } }
        try await rig.server.waitForRequests(1)
        try await waitUntil("all have begun") { kinds.all.count { $0 == .started } == 20 }
        let files = FileManager.default
        try await waitUntil("no descriptor is left on the file") {
            try files.contentsOfDirectory(atPath: "/proc/self/fd").allSatisfy {
                (try? files.destinationOfSymbolicLink(atPath: "/proc/self/fd/\($0)")) != file.path
            }
        }
        #expect(rig.requests.count == 1)
    }
    #endif
}
