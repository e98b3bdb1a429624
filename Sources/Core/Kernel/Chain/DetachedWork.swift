/// A request that runs apart from the call that began it: for several callers.
final class DetachedWork: Sendable {
    private struct State {
        var deadlines: [CallID: Duration?] = [:]
        var expectedStart: Duration?
    }

    private let state: Locked<State> = Locked(State())

    /// When the last caller will give up, or nil if one never will.
    var deadline: Duration? {
        state.withLock { state in
            state.deadlines.values.contains(nil)
                ? nil : state.deadlines.values.compactMap { $0 }.max()
        }
    }

    /// When the request is expected to go out, if it is being held back.
    var expectedStart: Duration? {
        get { state.withLock { $0.expectedStart } }
        set { state.withLock { $0.expectedStart = newValue } }
    }

    func add(_ caller: CallID, deadline: Duration?) {
        state.withLock { $0.deadlines[caller] = .some(deadline) }
    }

    /// The last caller's deadline stays, to show why the work ended.
    func remove(_ caller: CallID) {
        state.withLock { if $0.deadlines.count > 1 { $0.deadlines[caller] = nil } }
    }
}
