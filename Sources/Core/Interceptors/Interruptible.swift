/// An interceptor that waits only on `next` and inside ``Next/interruptibly(_:)``.
///
/// A buffered call passes through these in the caller's own task. It starts a child task, which costs
/// the wake-up of another thread, only for code that nothing but cancellation can stop.
protocol InterruptibleInterceptor: Interceptor {}

/// A transport that needs no child task either.
package protocol InterruptibleTransport: Transport {
    /// Sends a request that has been checked. Each wait must be watched by `interrupter`.
    func send(
        _ request: HTTPRequest, to origin: Origin, settings: TransportSettings,
        interrupter: Interrupter?
    ) async throws -> HTTPResponse
}

extension Next {
    /// What must watch a wait, unless a task's cancellation already ends it.
    var interrupter: Interrupter? { isInCallersTask ? call.interrupter : nil }

    /// Runs `work` in a task that the call's deadline cancels. Only the `Next` that it gets works there.
    func interruptibly<Value: Sendable>(
        _ work: @escaping @Sendable (Next) async throws -> Value
    ) async throws -> Value {
        guard let interrupter else { return try await work(self) }
        var inner = self
        inner.isInCallersTask = false
        return try await interrupter.run { [inner] in try await work(inner) }
    }

    /// Lets `read` take in the body, unless that is in memory and within the call's limit.
    func reading(
        _ response: HTTPResponse,
        _ read: @escaping @Sendable (inout HTTPResponse, Call) async throws -> Void
    ) async throws -> HTTPResponse {
        if response.isBuffered(within: call.plan.configuration.limits.responseBytes) {
            return response
        }
        return try await interruptibly { next in
            var response: HTTPResponse = response
            try await read(&response, next.call)
            return response
        }
    }

    /// Reads the body into memory.
    func buffering(_ response: HTTPResponse) async throws -> HTTPResponse {
        try await reading(response) {
            try await $0.buffer(upTo: $1.plan.configuration.limits.responseBytes)
        }
    }
}
