/// Limits the requests in flight to each origin. The rest wait here in order, which is far cheaper
/// than waiting inside libcurl.
package final class OriginGate: Sendable {
    /// One request's place. It is given back on `release`, or when it is dropped.
    package final class Permit: Sendable {
        private let gate: Locked<OriginGate?>
        private let origin: Origin

        fileprivate init(_ gate: OriginGate, _ origin: Origin) {
            self.gate = Locked(gate)
            self.origin = origin
        }

        deinit {
            release()
        }

        package func release() {
            gate.exchange(nil)?.leave(origin)
        }

        fileprivate func forget() {
            _ = gate.exchange(nil)
        }
    }

    private struct Line {
        var inFlight: Int = 0
        var waiters: [UInt64: Promise<Permit>] = [:]
        var tickets: Range<UInt64> = 0..<0

        mutating func popWaiter() -> Promise<Permit>? {
            while let ticket: UInt64 = tickets.popFirst() {
                if let waiter: Promise<Permit> = waiters.removeValue(forKey: ticket) {
                    return waiter
                }
            }
            return nil
        }
    }

    private let lines: Locked<[Origin: Line]> = Locked([:])

    package init() {}

    package func enter(
        _ origin: Origin, limit: Int, options: CallOptions = CallOptions(),
        interrupter: Interrupter? = nil
    ) async throws -> Permit {
        let place: (ticket: UInt64, turn: Promise<Permit>)? = lines.withLock { lines in
            func join(_ line: inout Line) -> (UInt64, Promise<Permit>)? {
                if line.inFlight < max(limit, 1) {
                    line.inFlight += 1
                    return nil
                }
                let ticket: UInt64 = line.tickets.upperBound
                let turn: Promise<Permit> = Promise()
                line.tickets = line.tickets.lowerBound..<ticket + 1
                line.waiters[ticket] = turn
                return (ticket, turn)
            }
            return join(&lines[origin, default: Line()])
        }
        guard let place else { return Permit(self, origin) }
        do {
            return try await place.turn.value(watchedBy: interrupter)
        } catch {
            _ = options[LeftQueueKey.self]?.exchange(true)
            lines.withLock { lines in
                // The line may have ended and begun again, with the same tickets.
                if lines[origin]?.waiters[place.ticket] === place.turn {
                    lines[origin]?.waiters[place.ticket] = nil
                }
            }
            throw error
        }
    }

    /// Hands the place to the first waiter that is not cancelled.
    private func leave(_ origin: Origin) {
        while true {
            let waiter: Promise<Permit>? = lines.withLock { lines in
                guard let index: [Origin: Line].Index = lines.index(forKey: origin) else {
                    return nil
                }
                if let waiter: Promise<Permit> = lines.values[index].popWaiter() { return waiter }
                lines.values[index].inFlight -= 1
                if lines.values[index].inFlight == 0 { lines.remove(at: index) }
                return nil
            }
            guard let waiter else { return }
            let permit: Permit = Permit(self, origin)
            if waiter.complete(.success(permit)) { return }
            permit.forget()
        }
    }
}

/// A flag that the gate sets if the request was cancelled while it waited for its turn.
enum LeftQueueKey: CallOptionKey {
    static let defaultValue: Locked<Bool>? = nil
}

/// A transport whose requests wait at a gate that the client can see.
package protocol QueuingTransport: Transport {
    var gate: OriginGate { get }
}
