import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct DownloadTests {
    let folder: TemporaryFolder
    let file: URL
    let content = Data.noise(100_000)

    init() throws {
        folder = try TemporaryFolder()
        file = try folder.file("movie.bin", Data("old"))
    }

    var saved: Data? { try? Data(contentsOf: file) }
    var names: [String] {
        (try? FileManager.default.contentsOfDirectory(atPath: folder.url.path).sorted()) ?? []
    }

    func whole(
        _ headers: HTTPHeaders = ["ETag": #""v1""#], cutAt cut: Int? = nil, _ data: Data? = nil
    ) -> ScriptedReply {
        let reply = ScriptedReply(headers: headers, body: data ?? content)
        return cut.map { reply.with(.close, at: .body(after: $0)) } ?? reply
    }

    func part(_ range: Range<Int>, tag: String = #""v1""#, total: Int = 100_000) -> ScriptedReply {
        ScriptedReply(
            status: 206,
            headers: [
                "ETag": tag,
                "Content-Range": "bytes \(range.lowerBound)-\(range.upperBound - 1)/\(total)",
            ], body: content[range])
    }

    func download(
        _ rig: Rig, _ endpoint: Endpoint<Void> = .get(),
        progress: TransferProgress.Handler = { _ in }
    ) async throws {
        defer { withExtendedLifetime(rig) {} }
        try await rig.client.download(endpoint, to: file, progress: progress)
    }

    func ranges(_ rig: Rig) -> [String?] { rig.requests.map { $0.headers["Range"] } }

    @Test func dyingTwiceResumesToIdenticalBytes() async throws {
        let rig = try Rig(
            whole(cutAt: 40_000), part(40_000..<100_000).with(.reset, at: .body(after: 0)),
            part(40_000..<100_000))
        let steps = Log<TransferProgress>()
        try await download(rig) {
            #expect(saved == Data("old"))
            steps.add($0)
        }
        #expect(
            saved == content && names == ["movie.bin"]
                && ranges(rig) == [nil, "bytes=40000-", "bytes=40000-"])
        #expect(
            rig.requests.map { $0.headers["If-Range"] } == [nil, #""v1""#, #""v1""#]
                && rig.requests[0].headers["Accept-Encoding"] == "identity")
        #expect(
            steps.all.map(\.completed) == steps.all.map(\.completed).sorted()
                && steps.all.allSatisfy { $0.total == 100_000 })
        #expect(steps.all.last?.fraction == 1)
    }

    @Test func a200RestartsIt() async throws {
        let rig = try Rig(whole(cutAt: 40_000), whole(["ETag": #""v2""#], Data("new")))
        try await download(rig)
        #expect(saved == Data("new") && ranges(rig) == [nil, "bytes=40000-"])
    }

    @Test(
        arguments: [
            ([:], nil), (["ETag": #"W/"v1""#], nil),
            (["Last-Modified": "Sun, 06 Nov 1994 08:49:37 GMT"], "bytes=5-"),
            (
                [
                    "Last-Modified": "Sun, 06 Nov 1994 08:49:37 GMT",
                    "Date": "Sun, 06 Nov 1994 08:49:37 GMT",
                ], nil
            ),
        ] as [(HTTPHeaders, String?)])
    func onlyAStrongValidatorAllowsARange(headers: HTTPHeaders, range: String?) async throws {
        let rig = try Rig(whole(headers, cutAt: 5), whole(headers))
        try await download(rig)
        #expect(saved == content && ranges(rig) == [nil, range])
    }

    @Test func rangesThatAreShortEarlyOrUnusable() async throws {
        var zipped = part(40_000..<100_000)
        zipped.headers["Content-Encoding"] = "gzip"
        let cases: [([ScriptedReply], [String?])] = [
            ([part(30_000..<70_000), part(70_000..<100_000)], ["bytes=40000-", "bytes=70000-"]),
            ([ScriptedReply(status: 416), whole()], ["bytes=40000-", nil]),
            ([zipped, whole()], ["bytes=40000-", nil]),
        ]
        for (replies, expected) in cases {
            let rig = try Rig(whole(cutAt: 40_000))
            rig.server.enqueue(replies)
            try await download(rig)
            #expect(saved == content && ranges(rig) == [nil] + expected)
            try FileManager.default.removeItem(at: file)
        }
    }

    @Test func aFailureLeavesTheDestinationUntouched() async throws {
        var long = part(40_000..<100_000)
        long.headers["Content-Range"] = "bytes 40000-40009/100000"
        let cases: [([ScriptedReply], ClientError.Kind, String)] = [
            ([.text("gone", status: 404)], .status, "404"),
            (
                [whole(cutAt: 40_000), part(40_000..<100_000, tag: #""v2""#)], .invalidResponse,
                "changed on the server"
            ),
            (
                [whole(cutAt: 40_000), part(40_000..<90_000, total: 90_000)], .invalidResponse,
                "changed on the server"
            ),
            ([whole(cutAt: 40_000), part(50_000..<100_000)], .invalidResponse, "another range"),
            ([whole(cutAt: 40_000), long], .invalidResponse, "more than the range"),
            ([part(5..<100_000)], .invalidResponse, "another range"),
            (
                [whole([:], cutAt: 9), whole([:], cutAt: 9), whole([:], cutAt: 9)], .connection,
                "cut short"
            ),
            ([whole([:], .noise(100_001))], .tooLarge, "limit of 100000"),
        ]
        for (replies, kind, words) in cases {
            let rig = try Rig { $0.limits.downloadBytes = 100_000 }
            rig.server.enqueue(replies)
            let error = try await clientError { try await download(rig) }
            #expect(
                error.kind == kind && error.message.contains(words)
                    && error.endpoint?.name == "GET x",
                "\(error)")
            #expect(
                saved == Data("old") && names == ["movie.bin"]
                    && rig.requests.count == replies.count)
        }
    }

    @Test func aRangeWithoutATotalIsNeverTakenForTheEnd() async throws {
        var open = part(40_000..<50_000)
        open.headers["Content-Range"] = "bytes 40000-49999/*"
        var chunked = whole(cutAt: 40_000)
        chunked.framing = .chunked
        let rig = try Rig(chunked, open, whole())
        try await download(rig)
        #expect(saved == content && ranges(rig) == [nil, "bytes=40000-", nil])
    }

    @Test func aServerThatRefusesItsOwnRangesDoesNotLoop() async throws {
        let rig = try Rig(always: {
            $0.headers.contains("Range") ? ScriptedReply(status: 416) : part(0..<10)
        })
        #expect(try await clientError { try await download(rig) }.kind == .invalidResponse)
        #expect(saved == Data("old") && rig.requests.count == 4)
    }

    @Test(arguments: [
        #"{"version":1,"source":"","validator":"","total":-9223372036854775808}"#, "{",
        #"{"version":2}"#,
    ])
    func aBadRecordMeansStartingAgain(record: String) async throws {
        _ = try folder.file("movie.bin.errand-part", Data("junk"))
        _ = try folder.file("movie.bin.errand-resume", Data(record))
        try await download(Rig(whole()))
        #expect(saved == content && names == ["movie.bin"])
    }

    @Test(arguments: ["a\nb", "a\0"])
    func aRecordThatCannotBeSentMeansStartingAgain(validator: String) async throws {
        let rig = try Rig(whole(cutAt: 7), whole()) { $0.retry = .never }
        #expect(try await clientError { try await download(rig) }.kind == .connection)
        var record = try JSON(parsing: Data(contentsOf: folder.file("movie.bin.errand-resume")))
        record["validator"] = JSON(validator)
        _ = try folder.file("movie.bin.errand-resume", Data(record.description))
        try await download(rig)
        #expect(saved == content && ranges(rig) == [nil, nil])
    }

    @Test func aServerThatNeverGetsFurtherDoesNotHang() async throws {
        let rig = try Rig(always: { _ in part(0..<10) })
        #expect(try await clientError { try await download(rig) }.message.contains("only part"))
        #expect(saved == Data("old") && rig.requests.count == 2)
    }

    @Test func aLaterCallResumesOnlyTheSameURL() async throws {
        let rig = try Rig(whole(cutAt: 7), part(7..<100_000), whole(cutAt: 7), whole()) {
            $0.retry = .never
        }
        for path in ["x?sig=s3cret", "other"] {
            #expect(
                try await clientError { try await download(rig, .get("x?sig=s3cret")) }.kind
                    == .connection)
            #expect(names == ["movie.bin", "movie.bin.errand-part", "movie.bin.errand-resume"])
            let record = try JSON(parsing: Data(contentsOf: folder.file("movie.bin.errand-resume")))
            #expect(
                record["version"] == 1 && record["total"] == 100_000
                    && !"\(record)".contains("s3cret"))
            try await download(rig, .get(path))
            #expect(saved == content && names == ["movie.bin"])
        }
        #expect(ranges(rig) == [nil, "bytes=7-", nil, nil])
    }

    @Test func aPostIsNotSentAgainAndOtherStatusesWriteNothing() async throws {
        let rig = try Rig(whole(cutAt: 7), ScriptedReply(status: 304))
        #expect(try await clientError { try await download(rig, .post()) }.kind == .connection)
        #expect(
            try await rig.client.download(Endpoint<Void>.get().accepting(304), to: file).status
                == 304)
        #expect(saved == Data("old") && names == ["movie.bin"] && rig.requests.count == 2)
    }

    @Test func foundationsProgressFollowsAndCancelsAndASecondWriterIsRefused() async throws {
        let rig = try Rig(whole().with(.stall, at: .body(after: 500)))
        let progress = Progress(totalUnitCount: 0)
        let first = Task {
            try await rig.client.download(Endpoint<Void>.get(), to: file, reportingTo: progress)
        }
        try await waitUntil("some has arrived") { progress.completedUnitCount == 500 }
        #expect(progress.totalUnitCount == 100_000)
        #expect(
            try await clientError { try await download(rig) }.message.contains("another download"))
        progress.cancel()
        await #expect(throws: CancellationError.self) { try await first.value }
        try await rig.server.waitForDisconnection()
        #expect(saved == Data("old"))
    }

    @Test func destinations() async throws {
        let rig = try Rig(always: { _ in .text("new") })
        let deep = folder.url.appending(path: "a/b/" + String(repeating: "n", count: 255))
        try await rig.client.download(Endpoint<Void>.get(), to: deep)
        #expect(try Data(contentsOf: deep) == Data("new"))
        chmod(file.path, 0o600)
        try await download(rig)
        #expect(
            try FileManager.default.attributesOfItem(atPath: file.path)[.posixPermissions] as? Int
                == 0o600)
        for bad in [folder.url, file.appending(path: "x"), url("https://h/x")] {
            #expect(
                try await clientError {
                    try await rig.client.download(Endpoint<Void>.get(), to: bad)
                }.kind == .file)
        }
        #expect(rig.requests.count == 2)
    }

    #if os(Linux)
    @Test(.realServers) func aKilledProcessResumesFromNginx() async throws {
        let big = Data.noise(30_000_000)
        let name = try RealServers.publish(big)
        let address = RealServers.address("NGINX_PLAIN").appending(path: name)
        #expect(
            try await probe(#""$0" download "$1" "$2" 12000000"#, address.absoluteString, file.path)
                == [])
        #expect(saved == Data("old"))

        let steps = Log<Int64>()
        let head = try await RealServers.nginx("PLAIN").download(Endpoint<Void>.get(name), to: file)
        { steps.add($0.completed) }
        let isIntact = saved == big
        #expect(
            isIntact && head.status == 206 && steps.all[0] >= 12_000_000 && names == ["movie.bin"])
    }

    @Test(.namespaces) func aFullDiskThrows() async throws {
        let server = try LoopbackServer(whole(.init(), .noise(3_000_000)))
        let lines = try await probe(
            #"unshare -rm sh -c 'mount -t tmpfs -o size=1m none "$2" && echo old >"$2/f" && "$0" download "$1" "$2/f"; cat "$2/f"; ls "$2"' "$0" "$1" "$2""#,
            server.url.absoluteString, folder.url.path)
        #expect(
            lines.first?.hasPrefix("ClientError(file)") == true
                && lines.first?.contains("No space left on device") == true)
        #expect(lines.dropFirst() == ["old", "f"] && server.requests.count == 1)
    }
    #endif
}
