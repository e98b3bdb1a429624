import ErrandCore
import Foundation

/// The elements of a streamed reply, decoded as they arrive. It can be iterated once, inside the
/// closure that was given it.
public struct ElementStream<Element>: AsyncSequence, Sendable {
    /// The status and headers of the reply.
    public let head: HTTPResponse.Head
    private let body: HTTPBody
    private let framing: any Framing
    private let decoder: FrameDecoder<Element>

    fileprivate init(_ response: HTTPResponse, framing: any Framing, decoder: FrameDecoder<Element>)
    {
        head = response.head
        body = response.body
        self.framing = framing
        self.decoder = decoder
    }

    /// Reads the elements.
    public struct AsyncIterator: AsyncIteratorProtocol {
        fileprivate var elements: BatchIterator<Reader>

        public nonisolated(nonsending) mutating func next() async throws -> Element? {
            try await elements.next()
        }
    }

    public func makeAsyncIterator() -> AsyncIterator {
        AsyncIterator(
            elements: BatchIterator(Reader(body: body, framing: framing, decoder: decoder)))
    }

    fileprivate struct Reader: BatchReader {
        let body: HTTPBody
        var framing: any Framing
        let decoder: FrameDecoder<Element>
        var buffer: FrameBuffer?
        var count: Int = 0

        @concurrent mutating func nextBatch() async -> Fresh<Batch<Element>> {
            var batch: Batch<Element> = Batch()
            let limit = decoder.call.plan.configuration.limits.elementBytes
            do {
                var buffer = try self.buffer.take() ?? FrameBuffer(body, limit: limit)
                while batch.count < Batch<Element>.capacity, batch.end == nil {
                    if let frame = try framing.nextFrame(
                        from: &buffer.bytes, isAtEnd: buffer.isAtEnd)
                    {
                        guard frame.count <= limit else {
                            throw ClientError.oversizedElement(limit)
                        }
                        batch.append(try decoder.decode(frame, at: "element \(count)"))
                        count += 1
                    } else if buffer.isAtEnd {
                        guard buffer.bytes.isEmpty else {
                            throw ClientError(
                                .connection, "the stream was cut short in element \(count)")
                        }
                        batch.end = .success(())
                    } else if batch.count > 0 {
                        break
                    } else {
                        try await buffer.readMore()
                    }
                }
                self.buffer = buffer
            } catch {
                batch.end = .failure(decoder.failure(error))
            }
            return Fresh(value: batch)
        }
    }
}

extension Client {
    /// Sends an endpoint, splits its reply with `framing`, and lends the decoded pieces to `read`.
    ///
    /// The endpoint's result type is that of one element. Leaving the closure ends the transfer.
    public nonisolated(nonsending) func elements<Element, Result>(
        _ endpoint: Endpoint<Element>, framing: some Framing,
        _ read: nonisolated(nonsending) (ElementStream<Element>) async throws -> Result
    ) async throws -> Result {
        try await elements(endpoint, choosingFraming: { _ in framing }, read)
    }

    nonisolated(nonsending) func elements<Element, Result>(
        _ endpoint: Endpoint<Element>, choosingFraming choose: (HTTPResponse.Head) -> any Framing,
        _ read: nonisolated(nonsending) (ElementStream<Element>) async throws -> Result
    ) async throws -> Result {
        try await withCall(endpoint.blueprint) { call in
            let response = try await call.openStream(of: endpoint)
            let framing = choose(response.head)
            let decoder = try call.explaining(response.head) {
                try FrameDecoder(
                    endpoint, call: call, response: response,
                    mediaType: framing.mediaType ?? response.headers.mediaType)
            }
            return try await read(ElementStream(response, framing: framing, decoder: decoder))
        }
    }
}
