/// Limits the requests in flight to each origin. The rest wait here in order, which is far cheaper
/// than waiting inside libcurl.
package final class OriginGate: Sendable {
    /// One request's place. It is given back on `release`, or when it is dropped.
    package final class Permit: Sendable {
        fileprivate enum Source {
            case gate(OriginGate, Key)
            case lender(Permit)
        }

        private let source: Locked<Source?>

        fileprivate init(_ source: Source) {
            self.source = Locked(source)
        }

        deinit {
            release()
        }

        package func release() {
            if case .gate(let gate, let key) = source.exchange(nil) { gate.leave(key) }
        }

        /// A second claim on this place. Drop this permit, and do not release it, to keep the
        /// place taken until that claim is released too.
        package func lend() -> Permit { Permit(.lender(self)) }

        fileprivate func forget() {
            _ = source.exchange(nil)
        }
    }

    fileprivate struct Key: Hashable {
        let origin: Origin
        let owner: ObjectIdentifier?

        func hash(into hasher: inout Hasher) { origin.hash(into: &hasher) }
    }

    private struct Line {
        var inFlight: Int = 0
        var waiters: [UInt64: Promise<Permit>] = [:]
        var tickets: Range<UInt64> = 0..<0

        mutating func popWaiter() -> Promise<Permit>? {
            while let ticket = tickets.popFirst() {
                if let waiter = waiters.removeValue(forKey: ticket) { return waiter }
            }
            return nil
        }
    }

    private let lines: Locked<[Key: Line]> = Locked([:])

    package init() {}

    /// Waits for a place, unless `options` bring one. Each `owner` has lines of its own.
    package func enter(
        _ origin: Origin, limit: Int, owner: ObjectIdentifier? = nil,
        options: CallOptions = CallOptions(), interrupter: Interrupter? = nil
    ) async throws -> Permit {
        if let permit = options[Reservation.self]?.claim(at: self, for: origin) { return permit }
        let key = Key(origin: origin, owner: owner)
        let place: (ticket: UInt64, turn: Promise<Permit>)? = lines.withLock { lines in
            func join(_ line: inout Line) -> (UInt64, Promise<Permit>)? {
                if line.inFlight < max(limit, 1) {
                    line.inFlight += 1
                    return nil
                }
                let ticket = line.tickets.upperBound
                let turn: Promise<Permit> = Promise()
                line.tickets = line.tickets.lowerBound..<ticket + 1
                line.waiters[ticket] = turn
                return (ticket, turn)
            }
            return join(&lines[key, default: Line()])
        }
        guard let place else { return Permit(.gate(self, key)) }
        do {
            return try await place.turn.value(watchedBy: interrupter)
        } catch {
            lines.withLock { lines in
                // The line may have ended and begun again, with the same tickets.
                if lines[key]?.waiters[place.ticket] === place.turn {
                    lines[key]?.waiters[place.ticket] = nil
                }
            }
            throw error
        }
    }

    /// Hands the place to the first waiter that is not cancelled.
    private func leave(_ key: Key) {
        while true {
            let waiter: Promise<Permit>? = lines.withLock { lines in
                guard let index = lines.index(forKey: key) else {
                    return nil
                }
                if let waiter = lines.values[index].popWaiter() { return waiter }
                lines.values[index].inFlight -= 1
                if lines.values[index].inFlight == 0 { lines.remove(at: index) }
                return nil
            }
            guard let waiter else { return }
            let permit = Permit(.gate(self, key))
            if waiter.complete(.success(permit)) { return }
            permit.forget()
        }
    }
}

/// A place that the client has already waited for, on its way to the transport.
package struct Reservation: Sendable, PrivateCallOptionKey {
    package static let defaultValue: Reservation? = nil

    private let gate: OriginGate
    private let origin: Origin
    private let permit: Locked<OriginGate.Permit?>

    package init(_ permit: OriginGate.Permit, at gate: OriginGate, for origin: Origin) {
        (self.gate, self.origin, self.permit) = (gate, origin, Locked(permit))
    }

    fileprivate func claim(at gate: OriginGate, for origin: Origin) -> OriginGate.Permit? {
        gate === self.gate && origin == self.origin ? permit.exchange(nil) : nil
    }

    /// Gives the place back, unless the transport has taken it.
    package func cancel() {
        permit.exchange(nil)?.release()
    }
}

/// A transport whose requests wait at a gate that the client can see.
package protocol QueuingTransport: Transport {
    var gate: OriginGate { get }
}
