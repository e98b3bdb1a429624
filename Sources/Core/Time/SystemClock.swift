import Dispatch
import Foundation

/// Real time.
public struct SystemClock: ClientClock {
    private static let start: ContinuousClock.Instant = .now

    /// Makes a clock. All share one timer.
    public init() {}

    public var now: Duration {
        let start: ContinuousClock.Instant = Self.start
        return .now - start
    }

    public var date: Date { Date() }

    public func schedule(
        after delay: Duration, _ action: @escaping @Sendable () -> Void
    ) -> @Sendable () -> Void {
        SharedTimer.shared.schedule(at: now + delay.clamped, action)
    }
}

/// Nearly every deadline is called off, so scheduling one must not cost a system call. The timer
/// is set again only for a time earlier than the one that it waits for.
private final class SharedTimer: Sendable {
    private struct State {
        let source: any DispatchSourceTimer
        var queue: TimerQueue = TimerQueue()
        var armedFor: Duration?

        mutating func arm() {
            guard let time: Duration = queue.earliest, armedFor.map({ time < $0 }) ?? true else {
                return
            }
            armedFor = time
            source.schedule(deadline: .now() + min((time - SystemClock().now).seconds, 3600))
        }
    }

    static let shared: SharedTimer = SharedTimer()

    private let state: Locked<State>

    private init() {
        let source: any DispatchSourceTimer = DispatchSource.makeTimerSource(
            queue: DispatchQueue(label: "errand.timer"))
        state = Locked(State(source: source))
        source.setEventHandler { [self] in fire() }
        source.activate()
    }

    func schedule(at time: Duration, _ action: @escaping TimerQueue.Action) -> TimerQueue.Action {
        let ticket: UInt64 = state.withLock { state in
            defer { state.arm() }
            return state.queue.insert(at: time, action)
        }
        return { [self] in _ = state.withLock { $0.queue.remove(ticket) } }
    }

    private func fire() {
        let now: Duration = SystemClock().now
        while let action: TimerQueue.Action = state.withLock({ $0.queue.popFirst(dueBy: now) }) {
            action()
        }
        state.withLock { state in
            state.armedFor = nil
            state.arm()
        }
    }
}
