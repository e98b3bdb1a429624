import Foundation

/// The source of time for deadlines and backoff. Tests replace it so that they need not sleep.
public protocol ClientClock: Sendable {
    /// The time since some fixed moment. It never goes back.
    var now: Duration { get }

    /// The wall-clock time.
    var date: Date { get }

    /// Runs `action` once after `delay`, on any thread, and returns a function that calls it off.
    func schedule(
        after delay: Duration, _ action: @escaping @Sendable () -> Void
    ) -> @Sendable () -> Void

    /// Waits for `duration`, and throws at once if the task is cancelled.
    func sleep(for duration: Duration) async throws
}

extension ClientClock {
    public func sleep(for duration: Duration) async throws {
        try Task.checkCancellation()
        if duration <= .zero { return }
        let alarm: Promise<Void> = Promise()
        let callOff: @Sendable () -> Void = schedule(after: duration.clamped) {
            alarm.complete(.success(()))
        }
        defer { callOff() }
        try await alarm.value()
    }
}

extension Duration {
    /// Longer than any wait matters, and short enough that sums and conversions cannot overflow.
    package static let century: Duration = .seconds(Int64(100) * 365 * 86400)

    package init(clampingSeconds seconds: Double) {
        self = seconds > 0 ? .seconds(Swift.min(seconds, Duration.century.seconds)) : .zero
    }

    package var clamped: Duration { Swift.min(Swift.max(self, .zero), .century) }

    package var seconds: Double {
        let parts: (seconds: Int64, attoseconds: Int64) = clamped.components
        return Double(parts.seconds) + Double(parts.attoseconds) / 1e18
    }

    /// Rounded up, so that a short limit never becomes none.
    package var milliseconds: Int64 {
        let parts: (seconds: Int64, attoseconds: Int64) = clamped.components
        return parts.seconds * 1000 + (parts.attoseconds + 999_999_999_999_999)
            / 1_000_000_000_000_000
    }

    /// Such as `250 ms` or `1.5 s`.
    package var readable: String {
        if milliseconds < 1000 { return "\(milliseconds) ms" }
        let tenths: Int64 = (milliseconds + 50) / 100
        return tenths % 10 == 0 ? "\(tenths / 10) s" : "\(tenths / 10).\(tenths % 10) s"
    }
}
