#if os(Linux)
import ErrandCore

/// Easy handles between transfers.
///
/// A used handle holds some thirty blocks that the loop's thread allocated. libcurl frees them on
/// that thread when the handle next runs, which costs far less than freeing them from another.
///
/// Invariant: a handle is here only while no transfer and no multi handle refers to it.
struct SpareHandles: Sendable {
    private static let limit: Int = 128

    private let handles: Locked<[CurlEasy]> = Locked([])

    func take() throws(ClientError) -> CurlEasy {
        if let spare: CurlEasy = handles.withLock({ $0.popLast() }) { return spare }
        return try CurlEasy()
    }

    func keep(_ easy: CurlEasy) {
        easy.reset()
        handles.withLock { if $0.count < Self.limit { $0.append(easy) } }
    }
}
#endif
