import Foundation

@testable import ErrandHTTP

/// A body that arrives in the given pieces.
struct Chunks: BodySource {
    private let rest: Locked<ArraySlice<Data>>

    static func body(_ chunks: [Data]) -> HTTPBody {
        HTTPBody(source: Chunks(rest: Locked(chunks[...])))
    }

    func read() -> Data? { rest.withLock { $0.popFirst() } }

    func close() {}
}
