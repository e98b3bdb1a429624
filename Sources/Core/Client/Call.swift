import Foundation

/// One call, from its blueprint to its result.
package final class Call: Sendable {
    struct Progress {
        var request: HTTPRequest?
        var tries: Int = 0
        var redirects: Int = 0
        var mayHaveBeenSent: Bool = false
        var deadline: (time: Duration, callOff: @Sendable () -> Void)?

        var attempts: Int { max(tries - redirects, min(tries, 1)) }
    }

    package let client: Client
    package let plan: CallPlan
    let blueprint: Blueprint
    let progress: Locked<Progress> = Locked(Progress())
    let interrupter: Interrupter = Interrupter()

    package init(client: Client, blueprint: Blueprint) {
        self.client = client
        self.blueprint = blueprint
        plan = client.plan.adjusted(for: blueprint)
    }

    /// Runs a buffered call to its end.
    func perform<Output, Result>(
        _ endpoint: Endpoint<Output>, _ assemble: (Output, Reply) -> Result
    ) async throws -> Fresh<Result> {
        let reply: Reply
        do {
            defer { finish() }
            reply = try await fetch(endpoint.decodedType)
        } catch {
            throw explain(error)
        }
        do {
            return Fresh(value: assemble(try endpoint.decode(reply), reply))
        } catch {
            let failure: any Error = ClientError.wrapping(
                error, as: .decoding, "could not make \(Output.self) from the reply")
            throw explain(failure, response: reply.response)
        }
    }

    private func fetch(_ decodedType: Any.Type) async throws -> Reply {
        let request: HTTPRequest = try makeRequest(streamsResponse: false)
        try plan.serializers.candidates(for: decodedType, format: blueprint.responseFormat)
        let response: HTTPResponse = try await interrupter.run {
            var response: HTTPResponse = try await Next(call: self)(request)
            // An interceptor may have answered with a stream of its own.
            try await response.buffer(upTo: plan.configuration.limits.responseBytes)
            return response
        }
        return Reply(
            request: request, response: response, data: response.body.data ?? Data(),
            attempts: progress.withLock { $0.attempts }, serializers: plan.serializers,
            context: responseContext(options: request.options))
    }

    /// Runs a streamed call up to its head. The caller closes the body, and then calls `finish`.
    @concurrent package func openStream() async throws -> HTTPResponse {
        do {
            let request: HTTPRequest = try makeRequest(streamsResponse: true)
            var response: HTTPResponse = try await interrupter.run {
                try await Next(call: self)(request)
            }
            let source: StreamSource = StreamSource(
                call: self, head: response.head, reader: try response.body.open())
            response.body = HTTPBody(source: source, length: response.body.length)
            return response
        } catch {
            throw explain(error)
        }
    }

    package func finish() {
        progress.withLock { $0.deadline }?.callOff()
    }

    private func makeRequest(streamsResponse: Bool) throws -> HTTPRequest {
        try Task.checkCancellation()
        var request: HTTPRequest = try RequestBuilder(blueprint: blueprint, plan: plan).build()
        request.streamsResponse = streamsResponse
        progress.withLock { $0.request = request }
        return request
    }

    func responseContext(options: CallOptions) -> SerializerContext {
        var context: SerializerContext = plan.context
        context.format = blueprint.responseFormat
        context.options = options
        return context
    }

    /// Interrupts the call after `limit`, unless an earlier deadline is set.
    func setDeadline(after limit: Duration) {
        let clock: any ClientClock = plan.configuration.clock
        let time: Duration = clock.now + limit.clamped
        if let set: Duration = progress.withLock({ $0.deadline?.time }), set <= time { return }
        finish()
        let expire: @Sendable () -> Void = { [interrupter] in
            interrupter.interrupt(ClientError(timeout: .call, after: limit, mayHaveBeenSent: false))
        }
        guard limit > .zero else { return expire() }
        let callOff: @Sendable () -> Void = clock.schedule(after: limit.clamped, expire)
        progress.withLock { $0.deadline = (time, callOff) }
    }
}

/// The body of a streamed call. Its reads obey the deadline, and its errors name the endpoint.
private struct StreamSource: BodySource {
    let call: Call
    let head: HTTPResponse.Head
    let reader: BodyReader

    func read() async throws -> Data? {
        do {
            return try await call.interrupter.run { try await reader.read() }
        } catch {
            let failure: any Error = ClientError.wrapping(error, as: .body, "the reply failed")
            throw call.explain(failure, head: head)
        }
    }

    func close() {
        reader.close()
    }
}
