// A call is stopped in one of two ways. A child task can be cancelled wherever it waits, so it serves
// any code. But a buffered call whose interceptors await only `next` has just one wait, on the
// transport, and `Interrupter` can end that directly.
//
// That second way saves 11,000 of a call's 236,000 instructions from one task, and 20,000 of 247,000
// from 64 (callgrind, libcurl, a 1 KB response). From one task it makes 6% more calls a second.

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
            var response = response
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
