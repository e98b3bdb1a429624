/// The time by which a transport keeps its connect and idle limits, in milliseconds, and when it
/// must next look at them.
///
/// A server is not silent while this process is stopped, suspended or starved. So each limit is
/// looked at several times in its course, and time by which a look is late does not count.
package struct LimitClock: Sendable {
    /// The lateness that a process which is running may have.
    private static let slack: Int64 = 50
    /// Limits that run out close together share one look.
    private static let shortestWait: Int64 = 10

    /// The time, as of the last reading.
    package private(set) var now: Int64 = 0
    /// How much time has not counted.
    private var lost: Int64 = 0
    package private(set) var nextLook: Int64 = .max
    private var lastLook: Int64 = .min

    package init() {}

    /// Takes the reading of a clock that never goes back. Returns how much of the time since the last
    /// one does not count.
    @discardableResult
    package mutating func advance(to reading: Int64) -> Int64 {
        now = reading - lost
        guard now - Self.slack > nextLook else { return 0 }
        let excess = now - Self.slack - nextLook
        (now, lost) = (now - excess, lost + excess)
        return excess
    }

    /// Asks for looks at a limit that began at `start`. Call it again after each look.
    package mutating func watch(_ limit: Duration, since start: Int64) {
        let length = limit.milliseconds
        let wait = min(Self.end(of: length, since: start) - now, length / 4)
        nextLook = min(nextLook, now + max(wait, Self.shortestWait))
    }

    /// Whether the limit was already over at the look before this one. Between the two, the
    /// transport takes in whatever arrived while it was not running.
    package func hasRunOut(_ limit: Duration, since start: Int64) -> Bool {
        Self.end(of: limit.milliseconds, since: start) <= lastLook
    }

    /// Starts a look, and forgets every limit. Returns the clock to ask which have run out.
    package mutating func look() -> LimitClock {
        defer { (lastLook, nextLook) = (now, .max) }
        return self
    }

    /// One more, since readings are rounded.
    private static func end(of length: Int64, since start: Int64) -> Int64 {
        start + length + 1
    }
}
