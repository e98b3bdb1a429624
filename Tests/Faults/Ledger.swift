import Errand
import Foundation

/// Judges every call. It takes all its memory at the start, so it adds nothing to a run's growth.
package final class Ledger: Sendable {
    private struct Entry {
        var isBegun = false
        var results: UInt8 = 0
        var finalEvents: UInt8 = 0
        /// How often the call may have reached the server, going by how it ended.
        var arrivals: ClosedRange<UInt8> = 0...1
    }

    private struct State {
        var entries: [Entry]
        var tally: [Ending: Int] = [:]
        var violations: [String] = []

        mutating func report(_ violation: @autoclosure () -> String) {
            if violations.count < 30 { violations.append(violation()) }
        }
    }

    private let state: Locked<State>

    package init(calls: Int) {
        state = Locked(State(entries: Array(repeating: Entry(), count: calls)))
    }

    /// How many calls ended in each way.
    package var tally: [Ending: Int] { state.withLock { $0.tally } }
    package var ended: Int { tally.values.reduce(0, +) }

    package func begin(_ number: Int) {
        state.withLock { $0.entries[number].isBegun = true }
    }

    package func noteFinalEvent(of number: Int) {
        state.withLock { $0.entries[number].finalEvents += 1 }
    }

    /// Returns nil if the call has ended before.
    @discardableResult
    package func end(_ trial: Trial, with result: Result<Data, any Error>) -> Ending? {
        let outcome = Ending(result, expecting: trial.order.value)
        var arrivals: ClosedRange<UInt8> =
            (outcome == .value ? 1 : 0)...(trial.order.method == .post ? 1 : .max)
        var failure: (any Error)?
        if case .failure(let error) = result { failure = error }
        if (failure as? ClientError)?.mayHaveBeenSent == false { arrivals = 0...0 }
        let isAllowed = trial.allows(outcome)
        return state.withLock { state in
            state.entries[trial.order.number].results += 1
            guard state.entries[trial.order.number].results == 1 else { return nil }
            state.entries[trial.order.number].arrivals = arrivals
            state.tally[outcome, default: 0] += 1
            if !isAllowed {
                state.report("\(trial) ended with \(outcome)" + (failure.map { ": \($0)" } ?? ""))
            }
            return outcome
        }
    }

    /// The first things that went wrong, given how often each call reached the server.
    package func violations(arrivals: [UInt8]) -> [String] {
        var state = state.withLock { $0 }
        for (number, entry) in state.entries.enumerated() where entry.isBegun {
            if entry.results != 1 || entry.finalEvents != 1 {
                state.report(
                    "call \(number) had \(entry.results) results and \(entry.finalEvents) final events"
                )
            } else if !entry.arrivals.contains(arrivals[number]) {
                state.report(
                    "call \(number) reached the server \(arrivals[number]) times, not \(entry.arrivals)"
                )
            }
        }
        return state.violations
    }
}
