import Errand
import ErrandTesting
import Foundation

extension Caller {
    /// More than a client lets out to one origin, so that some calls always wait in its queue.
    package static let width = 96

    /// Makes the seeded trials with these numbers, `width` at a time.
    package func mix(_ numbers: Range<Int>, seed: UInt64, width: Int = width) async throws {
        let remaining = Locked(numbers)
        try await runAtOnce(0..<width) { _ in
            while let number = remaining.withLock({ $0.popFirst() }) {
                await make(Trial(number, seed: seed))
            }
        }
    }

    /// Makes healthy calls that are all in the client's queue before the first of them is sent. The
    /// server must also serve the number after these.
    package func queue(_ numbers: Range<Int>) async throws {
        let queued = Locked(0)
        await client.update { configuration in
            configuration.hooks.onCallEvent.append {
                if $0.kind == .sent { queued.withLock { $0 += 1 } }
            }
        }
        // Calls to a silent server hold every place.
        let places = client.configuration.limits.requestsPerOrigin
        let stall = Order(numbers.upperBound, fault: FaultCase.index(of: "stall before the head"))
        let holder = Endpoint<Data>(.get, stall.path).named("holder")
        let holders = (0..<places).map { _ in Task { try await client.send(holder) } }
        defer { for holder in holders { holder.cancel() } }
        try await waitUntil("every place is taken") { queued.withLock { $0 } == places }

        async let calls: Void = runAtOnce(numbers) {
            await make(Trial(Order($0, $0 % 2 == 0 ? .get : .post)))
        }
        try await waitUntil("every call is queued") {
            queued.withLock { $0 } >= places + numbers.count
        }
        for holder in holders { holder.cancel() }
        try await calls
    }

    /// Throws if calls hang, which a task group would wait out for ever.
    package func runAtOnce(
        _ numbers: Range<Int>, _ work: @escaping @Sendable (Int) async -> Void
    ) async throws {
        let running = Locked(numbers.count)
        for number in numbers {
            Task {
                await work(number)
                running.withLock { $0 -= 1 }
            }
        }
        while running.withLock({ $0 }) > 0 {
            let before = ledger.ended
            try await waitUntil("another call ends", timeout: .seconds(150)) {
                ledger.ended > before || running.withLock { $0 } == 0
            }
        }
    }
}
