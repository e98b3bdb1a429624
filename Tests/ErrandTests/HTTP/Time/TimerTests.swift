import ErrandTesting
import Foundation
import Testing

@testable import ErrandHTTP

@Suite struct TimerTests {
    /// An alarm that counts only the time that the system is awake.
    final class DrowsyAlarm: Alarm {
        private let clock = TestClock()
        private let slept = Locked(Duration.zero)
        private let ring = Locked<@Sendable () -> Void>({})
        private let callOff = Locked<@Sendable () -> Void>({})
        let settings = Log<Duration>()

        var now: Duration { clock.now + slept.withLock { $0 } }
        var uptime: Duration { clock.now }

        func start(_ ring: @escaping @Sendable () -> Void) { _ = self.ring.exchange(ring) }

        func set(after delay: Duration) {
            settings.add(delay)
            callOff.exchange(clock.schedule(after: delay, ring.withLock { $0 }))()
        }

        func run(for time: Duration) { clock.advance(by: time) }

        func sleep(for time: Duration) { slept.withLock { $0 += time } }
    }

    @Test(arguments: [30, 119, 600]) func timersAreOnTimeAfterASleep(seconds: Int) {
        let (alarm, fired) = (DrowsyAlarm(), Log<String>())
        let timer = SharedTimer(alarm)
        defer { withExtendedLifetime(timer) {} }
        timer.schedule(after: .seconds(120)) { fired.add("called off") }()
        alarm.sleep(for: .seconds(seconds))
        _ = timer.schedule(after: .milliseconds(250)) { fired.add("backoff") }
        _ = timer.schedule(after: .seconds(100)) { fired.add("deadline") }
        alarm.run(for: .milliseconds(250))
        #expect(fired.all == ["backoff"])
        alarm.run(for: .milliseconds(99_750))
        #expect(fired.all == ["backoff", "deadline"])
    }

    @Test func laterDeadlinesDoNotSetTheAlarmAgain() {
        let alarm = DrowsyAlarm()
        let timer = SharedTimer(alarm)
        for _ in 0..<100 {
            timer.schedule(after: .seconds(120)) {}()
            alarm.run(for: .seconds(1))
        }
        #expect(alarm.settings.all == [.seconds(120)])
    }

    @Test func aLimitRunsOutAtTheSecondLookAfterItsEnd() {
        var clock = LimitClock()
        var looks: [Int64] = []
        repeat {
            clock.watch(.seconds(1), since: 0)
            clock.advance(to: clock.nextLook)
            looks.append(clock.now)
        } while !clock.look().hasRunOut(.seconds(1), since: 0) && looks.count < 100
        #expect(looks == [250, 500, 750, 1000, 1010, 1020])
    }

    @Test func aStopCostsALimitAboutAQuarter() {
        var clock = LimitClock()
        clock.watch(.seconds(60), since: 0)
        clock.advance(to: 600_000)
        #expect(clock.now == 15_050)
        _ = clock.look()
        clock.advance(to: 601_000)
        #expect(clock.now == 16_050)
    }
}
