import ErrandCore
import Foundation

/// A clock that moves only when a test says so. Set it as `configuration.clock`.
///
/// It drives deadlines and backoff. The connect and idle limits belong to the transport, and always
/// use real time.
public final class TestClock: ClientClock {
    private struct State {
        var now: Duration = .zero
        var timers: TimerQueue = TimerQueue()
        var sleeps: [Duration] = []
        var sleepers: Set<ObjectIdentifier> = []
    }

    private let start: Date
    private let skipsSleeps: Bool
    private let state: Locked<State> = Locked(State())

    /// Makes a clock. With `skipsSleeps`, each sleep moves the clock on and returns at once.
    public init(date: Date = Date(timeIntervalSince1970: 1_700_000_000), skipsSleeps: Bool = false)
    {
        start = date
        self.skipsSleeps = skipsSleeps
    }

    public var now: Duration { state.withLock { $0.now } }

    public var date: Date { start.addingTimeInterval(now.seconds) }

    /// The length of each sleep so far, in order.
    public var sleeps: [Duration] { state.withLock { $0.sleeps } }

    /// Moves the clock on, and runs what falls due, in order.
    public func advance(by duration: Duration) {
        let target = now + duration.clamped
        while true {
            let action = state.withLock { state in
                state.now = max(state.now, min(state.timers.earliest ?? target, target))
                return state.timers.popFirst(dueBy: target)
            }
            guard let action else { return }
            action()
        }
    }

    /// Waits until `count` tasks are asleep on this clock, so that `advance` will wake them.
    public func waitForSleepers(_ count: Int = 1) async throws {
        try await waitUntil("\(count) tasks are asleep") {
            state.withLock { $0.sleepers.count >= count }
        }
    }

    public func schedule(
        after delay: Duration, _ action: @escaping @Sendable () -> Void
    ) -> @Sendable () -> Void {
        let ticket = state.withLock { $0.timers.insert(at: $0.now + delay.clamped, action) }
        return { [state] in _ = state.withLock { $0.timers.remove(ticket) } }
    }

    public func sleep(for duration: Duration) async throws {
        try Task.checkCancellation()
        state.withLock { $0.sleeps.append(duration) }
        if skipsSleeps || duration <= .zero {
            advance(by: duration)
            // A deadline may have passed on the way.
            return try Task.checkCancellation()
        }
        let alarm: Promise<Void> = Promise()
        // A sleeper stops counting when it is woken, not when it next runs, or a second
        // `waitForSleepers` would take it for the next one.
        let wake: @Sendable () -> Void = { [state] in
            state.withLock { _ = $0.sleepers.remove(ObjectIdentifier(alarm)) }
            alarm.complete(.success(()))
        }
        let ticket = state.withLock { state in
            state.sleepers.insert(ObjectIdentifier(alarm))
            return state.timers.insert(at: state.now + duration.clamped, wake)
        }
        defer { state.withLock { $0.timers.remove(ticket) }?() }
        try await alarm.value()
    }
}
