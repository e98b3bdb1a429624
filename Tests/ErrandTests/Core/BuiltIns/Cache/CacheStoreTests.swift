import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct CacheStoreTests {
    let folder: TemporaryFolder

    init() throws { folder = try TemporaryFolder() }

    func stage(_ directory: URL, _ configure: Configure = { _ in }) -> Stage {
        .caching([
            "Cache-Control": "max-age=60", "Set-Cookie": "id=hunter2-set",
            "Vary": "Authorization, Cookie",
        ]) {
            $0.cache = HTTPCache(directory: directory)
            configure(&$0)
        }
    }

    @Test func memoryMatchesASimpleModel() {
        var random = Seeded(3)
        let store = MemoryCacheStore(maxBytes: 3000)
        var model: [(key: String, data: Data)] = []
        var cost: Int { model.reduce(0) { $0 + $1.data.count + 129 } }
        for _ in 0..<3000 {
            let key = "\(Int.random(in: 0...9, using: &random))"
            let old = model.firstIndex { $0.key == key }.map { model.remove(at: $0) }
            switch Int.random(in: 0..<5, using: &random) {
            case 0: store.remove(key)
            case 1, 2:
                #expect(store.data(for: key) == old?.data)
                if let old { model.append(old) }
            default:
                let data = Data(count: [1, 200, 900, 2871, 2872].randomElement(using: &random)!)
                store.store(data, for: key)
                if data.count <= 2871 { model.append((key, data)) }
                while cost > 3000 { model.removeFirst() }
            }
            #expect(store.byteCount == cost)
        }
    }

    @Test func theDiskForgetsTheLeastRecentlyUsedAndNothingElse() async throws {
        let bystanders = try [
            folder.file("ca.pem", Data("x")),
            folder.file(String(repeating: "a", count: 64), Data("x")),
        ]
        let store = DiskCacheStore(directory: folder.url, maxBytes: 40 * 4096)
        for number in 0..<100 {
            await store.store(.noise(4000, seed: UInt64(number)), for: "../\(number)")
            #expect(await store.data(for: "../0") == .noise(4000, seed: 0))
            #expect(await store.byteCount <= store.maxBytes)
        }
        var kept: [Int] = []
        for number in 1..<100 where await store.data(for: "../\(number)") != nil {
            kept.append(number)
        }
        #expect(kept.count >= 34 && kept == Array(100 - kept.count..<100))
        await store.store(Data(count: store.maxBytes), for: "../0")
        #expect(await store.data(for: "../0") == nil)
        await store.removeAll()
        #expect(Set(folder.url.files.map(\.path)) == Set(bystanders.map(\.path)))
    }

    @Test func whatIsReadFromDiskMovesToMemory() async {
        let (memory, disk) = (MemoryCacheStore(), DiskCacheStore(directory: folder.url))
        let tiers = TieredCacheStore(memory: memory, backing: disk)
        await disk.store(Data("a"), for: "k")
        #expect(await tiers.data(for: "k") == Data("a") && memory.data(for: "k") == Data("a"))
        await tiers.remove("k")
        #expect(await tiers.data(for: "k") == nil)
    }

    @Test func filesArePrivateAndHoldNoCredential() async throws {
        let endpoint = Endpoint<String>.get("x?sig=hunter2-query").header(
            "Cookie", "id=hunter2-cookie"
        )
        .authenticated(with: .bearer(token: "hunter2-token"))
        try await stage(folder.url).get(endpoint)
        #expect(try await stage(folder.url).outcome(endpoint) == "1 hit")
        let echo = Stage {
            $0.cache = HTTPCache(directory: folder.url)
        } respond: { request, _ in
            .say(
                request.url.path == "/url"
                    ? request.url.absoluteString : request.headers["Authorization"] ?? "")
        }
        try await echo.get(.get("url").authenticated(with: .apiKey("hunter2-key", query: "odd")))
        try await echo.get(.get("header").authenticated(with: .bearer(token: "hunter2-token")))
        #expect(
            folder.url.files.count == 2
                && folder.url.appending(path: "errand-cache").permissions == 0o700)
        for file in folder.url.files {
            #expect(
                try file.permissions == 0o600 && !Data(contentsOf: file).text.contains("hunter2"))
        }
    }

    @Test func aTornOrForeignFileIsAMiss() async throws {
        try await stage(folder.url).get()
        let files = folder.url.files
        let originals = try files.map { try Data(contentsOf: $0) }
        for (index, (file, original)) in zip(files, originals).enumerated() {
            var damaged = [originals[1 - index], original + [0], Data(count: original.count)]
            for position in stride(from: 0, to: original.count, by: 5) {
                var flipped = original
                flipped[position] ^= 1
                damaged += [flipped, original.prefix(position)]
            }
            for bytes in damaged {
                try bytes.write(to: file)
                #expect(
                    try await stage(folder.url).failure(.get().cachePolicy(.cacheOnly)).kind
                        == .notCached)
            }
            try original.write(to: file)
            #expect(try await stage(folder.url).outcome() == "1 hit")
        }
    }

    @Test func aCustomStoreThatCutsRecordsCausesMisses() async throws {
        struct Cutting: CacheStore {
            let memory = MemoryCacheStore()
            let keep: Int

            func data(for key: String) -> Data? {
                memory.data(for: key).map { $0.prefix(min(keep, $0.count - (keep & 1))) }
            }
            func store(_ data: Data, for key: String) { memory.store(data, for: key) }
            func remove(_ key: String) { memory.remove(key) }
            func removeAll() { memory.removeAll() }
        }
        var outcomes: Set<String> = []
        for keep in 0..<260 {
            let stage = Stage.caching(CacheTests.minute) {
                $0.cache = HTTPCache(store: Cutting(keep: keep))
            }
            try await stage.get()
            outcomes.insert(try await stage.outcome())
        }
        #expect(outcomes == ["2 miss", "1 hit"])
    }

    @Test func aFolderThatCannotBeWrittenFailsNoCall() async throws {
        let stage = stage(try folder.file("a-file", Data("x")))
        #expect(try await [stage.outcome(), stage.outcome()] == ["1 miss", "1 hit"])
        try await stage.client.signOut()
    }

    #if os(Linux)
    /// A limit on the size of files makes writes fail halfway, as a full disk does.
    @Test func aFullDiskFailsNoCallAndKeepsNoOldReply() async {
        await #expect(processExitsWith: .success) {
            let folder = try TemporaryFolder()
            let stage = Stage {
                $0.cache = HTTPCache(directory: folder.url, memoryBytes: 0)
            } respond: {
                _, number in
                .say(
                    String(repeating: "x", count: number == 1 ? 1 : 100_000), 200, CacheTests.minute
                )
            }
            signal(SIGXFSZ, SIG_IGN)
            var limit = rlimit(rlim_cur: 50_000, rlim_max: 50_000)
            try #require(setrlimit(__rlimit_resource_t(RLIMIT_FSIZE.rawValue), &limit) == 0)
            try await stage.get()
            #expect(try await stage.get(.get().cachePolicy(.reload)).value.count == 100_000)
            #expect(try await stage.get().cacheStatus == .miss && folder.url.files.count == 1)
        }
    }

    /// Two writers run at a time, and this process reads while they do.
    @Test func aHundredKilledWritersLeaveNoWrongBody() async throws {
        let writer = Writer("killed", owner: getpid())
        defer { try? FileManager.default.removeItem(at: writer.directory) }
        let hits = try await withThrowingTaskGroup(of: Int.self) { group in
            for _ in 0..<2 {
                group.addTask {
                    var hits = 0
                    for _ in 0..<50 {
                        await #expect(processExitsWith: .signal(SIGKILL)) {
                            let writer = Writer("killed", owner: getppid())
                            try await writer.write(0)
                            Thread.detachNewThread {
                                usleep(.random(in: 0..<8000))
                                kill(getpid(), SIGKILL)
                            }
                            for number in 1..<10_000 { try await writer.write(number % 4) }
                        }
                        hits += try await writer.countIntactEntries(0..<4)
                    }
                    return hits
                }
            }
            return try await group.reduce(0, +)
        }
        #expect(hits >= 100)
    }

    @Test func twoProcessesShareAFolder() async throws {
        let writer = Writer("shared", owner: getpid())
        defer { try? FileManager.default.removeItem(at: writer.directory) }
        for number in 0..<5 { try await writer.write(number) }
        await #expect(processExitsWith: .success) {
            let writer = Writer("shared", owner: getppid())
            #expect(try await writer.countIntactEntries(0..<10) == 5)
            for number in 5..<10 { try await writer.write(number) }
            try await writer.stage.get(Endpoint(.delete, "0"))
        }
        #expect(try await writer.countIntactEntries(0..<10) == 9)
    }
    #endif
}

/// Caches large bodies that name their URL and a random byte, and repeat that byte throughout.
private struct Writer {
    let directory: URL
    let stage: Stage

    init(_ name: String, owner: pid_t) {
        let directory = FileManager.default.temporaryDirectory.appending(
            path: "errand-\(name)-\(owner)")
        self.directory = directory
        stage = Stage {
            $0.cache = HTTPCache(directory: directory, memoryBytes: 0)
        } respond: {
            request, _ in
            let byte = UInt8.random(in: 0...255)
            let body =
                request.method == .get ? Self.body(request.url.lastPathComponent, byte) : Data()
            return HTTPResponse(status: 200, headers: ["X-Byte": "\(byte)"], body: HTTPBody(body))
        }
    }

    static func body(_ path: String, _ byte: UInt8) -> Data {
        Data(path) + Data(repeating: byte, count: 1_000_000 + Int(byte))
    }

    func write(_ number: Int) async throws {
        try await stage.client.send(Endpoint<Void>.get("\(number)").cachePolicy(.reload))
    }

    func countIntactEntries(_ numbers: Range<Int>) async throws -> Int {
        var count = 0
        for number in numbers {
            do {
                let response = try await stage.client.response(
                    for: Endpoint<Data>.get("\(number)").cachePolicy(.cacheOnly))
                let isIntact =
                    response.value
                    == Self.body("\(number)", UInt8(response.headers["X-Byte"] ?? "") ?? 0)
                #expect(isIntact)
                count += 1
            } catch let error as ClientError where error.kind == .notCached {}
        }
        return count
    }
}
