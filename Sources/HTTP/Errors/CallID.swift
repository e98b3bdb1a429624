/// Names one call. No two calls in a process share an id.
public struct CallID: Hashable, Sendable, CustomStringConvertible {
    private static let last: Locked<UInt64> = Locked(0)
    private let number: UInt64

    package init() {
        number = Self.last.withLock { last in
            last += 1
            return last
        }
    }

    public var description: String { "call \(number)" }
}
