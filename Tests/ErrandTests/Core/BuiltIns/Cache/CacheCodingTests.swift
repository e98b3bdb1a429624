import Errand
import Testing

@Suite struct CacheCodingTests {
    @Test func aCharsetInContentEncodingDoesNotPreventCaching() async throws {
        let stage = Stage.caching(["Cache-Control": "max-age=60", "Content-Encoding": "UTF-8"])
        #expect(try await [stage.outcome(), stage.outcome()] == ["1 miss", "1 hit"])
    }

    @Test func anUnknownCodingAnswersOnlyARequestThatAcceptsTheSame() async throws {
        let stage = Stage.caching(["Cache-Control": "max-age=60", "Content-Encoding": "x-own"])
        let asking = Endpoint<String>.get().header("Accept-Encoding", "x-own")
        let outcomes = try await [stage.outcome(asking), stage.outcome(asking), stage.outcome()]
        #expect(outcomes == ["1 miss", "1 hit", "2 miss"])
    }

    @Test func aCompressedBodyIsNotStored() async throws {
        let stage = Stage.caching(["Cache-Control": "max-age=60", "Content-Encoding": "br"])
        let brotli = Endpoint<Void>.get().header("Accept-Encoding", "br")
        for _ in 0..<2 { try await stage.client.send(brotli) }
        #expect(stage.requests.count == 2)
    }
}
