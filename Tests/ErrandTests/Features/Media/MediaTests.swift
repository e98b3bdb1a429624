import Errand
import ErrandTesting
import Foundation
import Testing

/// Answers each path with its own name, but holds a path that starts with `/slow` until it is let go.
final class HeldServer: Sendable {
    let started = Log<String>()
    let cancelled = Log<String>()
    let released = Log<String>()

    var client: Client {
        .test(
            url("https://h"),
            transport: StubTransport { [self] request in
                let path = request.url.path
                started.add(path)
                do {
                    try await waitUntil("\(path) is let go") {
                        !path.hasPrefix("/slow") || released.all.contains(path)
                    }
                } catch {
                    cancelled.add(path)
                    throw error
                }
                return HTTPResponse(status: path == "/missing" ? 404 : 200, body: HTTPBody(path))
            })
    }
}

func item(_ path: String, _ kind: MediaKind = .image, thumbnail: String? = nil) -> MediaItem {
    MediaItem(
        url("https://h" + path), kind: kind, thumbnail: thumbnail.map { url("https://h" + $0) })
}

@Suite struct MediaTests {
    let server = HeldServer()

    @Test func manyAskersShareOneRequestAndEachCancelsAlone() async throws {
        let loader = MediaLoader(client: server.client)
        let askers = (0..<20).map { _ in Task { try await loader.load(item("/slow")) } }
        try await waitUntil("it is sent") { server.started.all == ["/slow"] }
        askers[0].cancel()
        await #expect(throws: CancellationError.self) { try await askers[0].value }
        server.released.add("/slow")
        for asker in askers.dropFirst() { #expect(try await asker.value.data == Data("/slow")) }
        #expect(
            try await loader.load(item("/slow")).data == Data("/slow")
                && server.started.all == ["/slow"])

        let last = Task { try await loader.load(item("/slow2")) }
        try await waitUntil("it is sent") { server.started.all.count == 2 }
        last.cancel()
        try await waitUntil("the request ends") { server.cancelled.all == ["/slow2"] }
    }

    @Test func eachKindHasItsOwnLimitAndTheDiskOutlastsTheLoader() async throws {
        let folder = try TemporaryFolder()
        let rig = try Rig(always: { _ in ScriptedReply(body: .noise(40_000)) })
        let small = MediaLimits(memoryBytes: 100_000, diskBytes: 100_000)
        func make() -> MediaLoader {
            MediaLoader(
                client: rig.client, directory: folder.url, limits: [.image: small, .video: small])
        }
        let items = [MediaKind.thumbnail, .image, .video].flatMap { kind in
            (1...3).map { MediaItem(rig.server.url.appending(path: "\($0).mp4"), kind: kind) }
        }
        let loader = make()
        for item in items {
            try await Task.sleep(for: .milliseconds(12))
            let media = try await loader.load(item)
            #expect(try media.data ?? Data(contentsOf: #require(media.file)) == .noise(40_000))
            #expect(media.file?.pathExtension == (item.kind == .video ? "mp4" : nil))
        }
        let later = make()
        var kept: [Bool] = []
        for item in items { kept.append(await later.cached(item) != nil) }
        #expect(
            kept == [true, true, true, false, true, true, false, true, true]
                && rig.requests.count == 9)

        rig.server.enqueue([ScriptedReply(body: .noise(100_001))])
        #expect(try await clientError { _ = try await later.load(items[6]) }.kind == .tooLarge)
        await later.removeAll()
        for item in items { #expect(await make().cached(item) == nil) }
    }

    @Test func aCachedThumbnailComesFirst() async throws {
        let loader = MediaLoader(client: server.client)
        func versions(_ path: String) async throws -> [String] {
            try await loader.versions(of: item(path, thumbnail: "/t")).reduce(into: []) {
                $0.append($1.data!.text)
            }
        }
        #expect(try await versions("/a") == ["/a"])
        _ = try await loader.load(item("/t", .thumbnail))
        #expect(try await versions("/b") == ["/t", "/b"])
        #expect(try await versions("/b") == ["/b"] && server.started.all == ["/a", "/t", "/b"])
    }

    @Test func aPresignedURLGoesAsWrittenAndWithoutCredentials() async throws {
        let bucket = try Rig(always: { _ in .text("photo") })
        let rig = try Rig {
            ($0.authentication, $0.headers["X-Api-Key"]) = (.bearer(token: "a"), "k")
        }
        let loader = MediaLoader(client: rig.client)
        let target = "/a%2Fb+c.jpg?X-Amz-Signature=a%2fb%3D&X-Amz-Date="
        for (date, kind) in [(1, MediaKind.image), (2, .image), (3, .video)] {
            _ = try await loader.load(
                MediaItem(
                    url("\(bucket.server.url)\(target)\(date)"), kind: kind, cacheKey: "photo"))
        }
        #expect(bucket.requests.map(\.target) == [target + "1", target + "3"])
        #expect(
            bucket.requests.allSatisfy {
                !$0.headers.contains("Authorization") && !$0.headers.contains("X-Api-Key")
            })

        _ = try await loader.load(MediaItem(rig.server.url))
        await rig.client.update { $0.authentication = .bearer(token: "b") }
        _ = try await loader.load(MediaItem(rig.server.url))
        #expect(rig.requests.map { $0.headers["Authorization"] } == ["Bearer a", "Bearer b"])
    }

    @Test func whatIsNotMediaOrMayNotBeStoredIsNotCached() async throws {
        let rig = try Rig(
            .text("<p>", headers: ["Content-Type": "text/html"]),
            .text("once", headers: ["Cache-Control": "no-store"]))
        let loader = MediaLoader(client: rig.client)
        #expect(
            try await clientError { _ = try await loader.load(MediaItem(rig.server.url)) }.kind
                == .validation)
        #expect(try await loader.load(MediaItem(rig.server.url)).data == Data("once"))
        #expect(await loader.cached(MediaItem(rig.server.url)) == nil)
    }

    @Test func prefetchingRunsFourAtATimeAndCanBeCancelled() async throws {
        let loader = MediaLoader(client: server.client)
        let items = (0..<6).map { item("/slow\($0)") }
        loader.prefetch(items + items)
        try await waitUntil("four are sent") { server.started.all.count == 4 }
        #expect(try await settled { server.started.all.count } == 4)
        loader.cancelPrefetch([items[0], items[4]])
        try await waitUntil("the next starts") {
            server.started.all.last == "/slow5" && server.cancelled.all == ["/slow0"]
        }
        for number in 0..<6 { server.released.add("/slow\(number)") }
        for number in [1, 2, 3, 5] { _ = try await loader.load(items[number]) }
        #expect(server.started.all.count == 5)

        loader.prefetch([item("/slow9")])
        try await waitUntil("it is sent") { server.started.all.last == "/slow9" }
        loader.cancelPrefetch([item("/slow9")])
        loader.prefetch([item("/slow9")])
        try await waitUntil("it is sent again") { server.started.all.count == 7 }
        loader.cancelPrefetch([item("/slow9")])
    }

    @MainActor @Test func aSlotNeverDeliversWhatTheViewHasLeft() async throws {
        let loader = MediaLoader(client: server.client)
        var shown: [String] = []
        var slot: MediaSlot? = MediaSlot()
        func show(_ path: String) {
            slot?.show(item(path, thumbnail: "/t"), from: loader) {
                shown.append((try? $0.get().data?.text) ?? "failed")
            }
        }
        _ = try await loader.load(item("/cached"))
        // Results are ready while the main actor is busy, and the view moves on before they get there.
        for _ in 0..<50 {
            show("/cached")
            await Task.yield()
            block(microseconds: 300)
            let count = shown.count
            slot?.clear()
            try await Task.sleep(for: .milliseconds(1))
            #expect(shown.count == count)
        }
        shown = []
        _ = try await loader.load(item("/t", .thumbnail))
        show("/slow")
        try await waitUntil("the thumbnail shows") {
            shown == ["/t"] && server.started.all.last == "/slow"
        }
        show("/missing")
        try await waitUntil("the failure shows") {
            shown == ["/t", "/t", "failed"] && server.cancelled.all == ["/slow"]
        }
        show("/slow2")
        try await waitUntil("it is sent") { server.started.all.last == "/slow2" }
        slot = nil
        try await waitUntil("releasing cancels") { server.cancelled.all.last == "/slow2" }
    }

    func block(microseconds: UInt32) { usleep(microseconds) }
}
