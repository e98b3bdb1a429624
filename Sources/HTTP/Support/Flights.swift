/// Work that callers can join.
package protocol Flight: AnyObject, Sendable {
    associatedtype Value: Sendable

    var task: SharedTask<Value> { get }
}

extension SharedTask: Flight {
    package var task: SharedTask { self }
}

/// The work that is under way for each key. It is cancelled when its last caller leaves.
package struct Flights<Key: Hashable & Sendable, Entry: Flight>: Sendable {
    private struct State {
        var joinable: [Key: Entry] = [:]
        /// Also of the flights that take no more callers.
        var callers: [ObjectIdentifier: Int] = [:]
    }

    private let state: Locked<State> = Locked(State())

    package init() {}

    /// How many callers wait on flights that can be joined.
    package var callerCount: Int {
        state.withLock { state in
            state.joinable.values.reduce(0) { $0 + (state.callers[ObjectIdentifier($1)] ?? 0) }
        }
    }

    package func contains(_ key: Key) -> Bool { state.withLock { $0.joinable[key] != nil } }

    /// Adds a caller, who must ``leave(_:_:)`` later, and start the work if the flight is new.
    ///
    /// - Parameter choose: Gets the flight under way, if any, and gives that or a new one. It runs
    ///   under the lock, and throws to stay out.
    package func join<Refusal>(_ key: Key, choose: (Entry?) throws(Refusal) -> Entry)
        throws(Refusal)
        -> (flight: Entry, isNew: Bool)
    {
        try state.withLock { (state: inout State) throws(Refusal) in
            let known = state.joinable[key]
            let flight = try choose(known)
            state.joinable[key] = flight
            state.callers[ObjectIdentifier(flight), default: 0] += 1
            return (flight, flight !== known)
        }
    }

    /// - Returns: The task of the work, if this has cancelled it.
    @discardableResult
    package func leave(_ flight: Entry, _ key: Key) -> Task<Void, Never>? {
        let isLast = state.withLock { state in
            let rest = (state.callers[ObjectIdentifier(flight)] ?? 1) - 1
            state.callers[ObjectIdentifier(flight)] = rest > 0 ? rest : nil
            if rest == 0, state.joinable[key] === flight { state.joinable[key] = nil }
            return rest == 0
        }
        return isLast ? flight.task.finish(.failure(CancellationError())) : nil
    }

    /// Lets no more callers join a flight.
    package func close(_ flight: Entry, _ key: Key) {
        state.withLock { if $0.joinable[key] === flight { $0.joinable[key] = nil } }
    }

    /// Lets no more callers join the flights with these keys, and returns those flights.
    @discardableResult
    package func close(where isClosed: (Key) -> Bool) -> [Entry] {
        state.withLock { state in
            state.joinable.keys.filter(isClosed).compactMap {
                state.joinable.removeValue(forKey: $0)
            }
        }
    }
}
