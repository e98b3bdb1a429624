/// The rest of the chain. It can be called again, from a child task, or not at all.
public struct Next: Sendable {
    package let call: Call
    var position: Int = 0
    /// Set for work that may outlive the call.
    var detached: DetachedWork?
    /// What the interceptors of one hop leave for each other. It is set only where one needs it.
    var hopNotes: Locked<CallOptions>?
    var checkpoint: (any Checkpoint)?
    /// Whether this runs outside any task that the call can cancel.
    var isInCallersTask: Bool = false

    /// The rest of the chain, for work that runs in a task of its own under other deadlines.
    func detaching(_ work: DetachedWork) -> Next {
        var next = self
        next.detached = work
        return next
    }

    /// The client that runs the call.
    public var client: Client { call.client }

    /// The settings of the call, with the endpoint's changes.
    public var configuration: Client.Configuration {
        _read { yield call.plan.configuration }
    }

    /// The time until the call's deadline, if it has one.
    public var timeRemaining: Duration? {
        deadline.map { $0 - configuration.clock.now }
    }

    var deadline: Duration? {
        if let detached { detached.deadline } else { call.progress.withLock { $0.deadline?.time } }
    }

    /// Passes a request down the chain.
    public func callAsFunction(_ request: HTTPRequest) async throws -> HTTPResponse {
        if isInCallersTask, position == call.plan.firstUninterruptible {
            return try await interruptibly { try await $0(request) }
        }
        guard position < call.plan.chain.count else {
            if let checkpoint { return try await checkpoint.admit(request, self) }
            return try await transmit(request)
        }
        var next = self
        next.position += 1
        return try await call.plan.chain[position].intercept(request, next: next)
    }
}

extension Next: CustomReflectable {
    public var customMirror: Mirror { Mirror(self, children: [:]) }
}
