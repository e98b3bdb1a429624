import ErrandCore
import Foundation

/// The server-sent events of a reply. It can be iterated once, inside the closure that was given it.
public struct EventStream<Value>: AsyncSequence, Sendable {
    /// The status and headers of the first reply.
    public let head: HTTPResponse.Head
    fileprivate let reader: EventReader<Value>

    /// Reads the events.
    public struct AsyncIterator: AsyncIteratorProtocol {
        fileprivate var reader: EventReader<Value>
        fileprivate var batch: Batch<ServerEvent<Value>> = Batch()

        public nonisolated(nonsending) mutating func next() async throws -> ServerEvent<Value>? {
            if batch.count == 0, batch.end == nil { batch = await reader.nextBatch().value }
            try Task.checkCancellation()
            return try batch.next()
        }
    }

    public func makeAsyncIterator() -> AsyncIterator { AsyncIterator(reader: reader) }
}

extension Client {
    /// Sends an endpoint, and lends its server-sent events to `read` as they arrive.
    ///
    /// The endpoint's result type is that of one event's data. Leaving the closure ends the transfer.
    public nonisolated(nonsending) func events<Value, Result>(
        _ endpoint: Endpoint<Value>, options: EventOptions = EventOptions(),
        _ read: nonisolated(nonsending) (EventStream<Value>) async throws -> Result
    ) async throws -> Result {
        try await withCall(endpoint.blueprint) { call in
            let response: HTTPResponse = try await call.openEvents(
                of: endpoint, after: options.lastEventID)
            let decoder: FrameDecoder<Value> = try call.explaining(response.head) {
                try FrameDecoder(endpoint, call: call, response: response, mediaType: nil)
            }
            let reader: EventReader<Value> = EventReader(
                endpoint: endpoint, options: options, decoder: decoder, response: response,
                parser: EventParser(
                    limit: call.plan.configuration.limits.elementBytes, lastID: options.lastEventID)
            )
            return try await read(EventStream(head: response.head, reader: reader))
        }
    }
}

extension Call {
    fileprivate func openEvents<Value>(of endpoint: Endpoint<Value>, after id: String?) async throws
        -> HTTPResponse
    {
        let response: HTTPResponse = try await openStream(of: endpoint) { request in
            if !request.headers.contains("Accept") {
                request.headers.add("Accept", "text/event-stream")
            }
            if let id { request.headers["Last-Event-ID"] = id }
        }
        if let label: MediaType = response.headers.mediaType, response.status != 204,
            !label.matches("text/event-stream"), !label.matches("text/plain")
        {
            throw explain(
                ClientError(.validation, "expected text/event-stream, but got \(label.essence)"),
                head: response.head)
        }
        return response
    }
}

private struct EventReader<Value>: Sendable {
    let endpoint: Endpoint<Value>
    let options: EventOptions
    let decoder: FrameDecoder<Value>
    /// Nil between connections.
    var response: HTTPResponse?
    var parser: EventParser
    var buffer: FrameBuffer?
    var count: Int = 0
    var fruitlessReconnections: Int = 0

    /// Waits for one event, and takes any more that are already there.
    @concurrent mutating func nextBatch() async -> Fresh<Batch<ServerEvent<Value>>> {
        var batch: Batch<ServerEvent<Value>> = Batch()
        while batch.count == 0, batch.end == nil {
            do {
                do {
                    try await fill(&batch)
                } catch let error as ClientError where error.isLostConnection && batch.count == 0 {
                    try await waitToReconnect(after: error)
                }
            } catch {
                batch.end = .failure(decoder.failure(error))
            }
        }
        return Fresh(value: batch)
    }

    private mutating func fill(_ batch: inout Batch<ServerEvent<Value>>) async throws {
        let call: Call = decoder.call
        var reply: HTTPResponse? = response
        if reply == nil { reply = try await call.openEvents(of: endpoint, after: parser.lastID) }
        response = reply
        var buffer: FrameBuffer =
            try self.buffer.take()
            ?? FrameBuffer(
                reply?.body ?? .empty, limit: call.plan.configuration.limits.elementBytes)
        while batch.count < Batch<Value>.capacity, batch.end == nil {
            if let event: EventParser.RawEvent = try parser.nextEvent(
                from: &buffer.bytes, isAtEnd: buffer.isAtEnd)
            {
                try take(event, into: &batch)
            } else if batch.count > 0 {
                break
            } else if buffer.isAtEnd {
                try checkEnd(leftover: buffer.bytes)
                batch.end = .success(())
            } else {
                try await buffer.readMore()
            }
        }
        if batch.end == nil { self.buffer = buffer }
    }

    private mutating func take(
        _ event: EventParser.RawEvent, into batch: inout Batch<ServerEvent<Value>>
    ) throws {
        if isEndMarker(event) {
            batch.end = .success(())
            return
        }
        guard let data: Data = event.data else { return }
        (count, fruitlessReconnections) = (count + 1, 0)
        if options.errorNames.contains(event.name) {
            throw decoder.failure(
                ClientError(.stream, "the server sent an \(event.name.quoted) event"),
                about: data)
        }
        guard options.names?.contains(event.name) ?? true else { return }
        do {
            let value: Value = try decoder.decode(
                data, at: "event \(count - 1), \(event.name.quoted)")
            batch.append(ServerEvent(name: event.name, id: parser.lastID, value: value))
        } catch {
            if !options.skipsUndecodable { throw error }
        }
    }

    private func isEndMarker(_ event: EventParser.RawEvent) -> Bool {
        options.endMarker.map { $0.name == event.name || ($0.data != nil && $0.data == event.data) }
            ?? false
    }

    /// Throws unless the stream may end here.
    private func checkEnd(leftover: Data) throws {
        // Some servers close without the blank line after their end marker.
        if let event: EventParser.RawEvent = parser.unfinished, isEndMarker(event) { return }
        if parser.unfinished != nil || (!leftover.isEmpty && leftover.first != UInt8(ascii: ":")) {
            throw ClientError(.connection, "the stream was cut short in event \(count)")
        }
        // 204 is how a server tells a client to stop reconnecting.
        if response?.status == 204, options.reconnection != nil { return }
        if options.endMarker != nil {
            throw ClientError(.connection, "the stream ended without its end marker")
        }
        if options.reconnection != nil {
            throw ClientError(.connection, "the server closed the stream")
        }
    }

    private mutating func waitToReconnect(after error: ClientError) async throws {
        guard let policy: EventOptions.Reconnection = options.reconnection,
            fruitlessReconnections < policy.maxAttempts
        else { throw error }
        let delay: Duration = parser.retryDelay ?? policy.delay
        guard delay <= max(decoder.call.plan.configuration.retry.maxDelay, policy.delay) else {
            throw ClientError(
                .connection, "\(error.message), and the server asks to wait \(delay.readable)",
                cause: error)
        }
        (response, buffer, parser) = (nil, nil, parser.restarted)
        fruitlessReconnections += 1
        try await decoder.call.pause(for: delay)
    }
}
