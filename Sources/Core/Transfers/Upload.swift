import Foundation

extension Endpoint {
    /// Sends a file as the body, streamed from disk. By default its extension gives the media type.
    public func body(file: URL, mediaType: MediaType? = nil) -> Endpoint {
        body(BodyPart(file: file, mediaType: mediaType))
    }

    /// Reports how much of the request's body has been sent, in any kind of call.
    public func onUploadProgress(_ handler: @escaping TransferProgress.Handler) -> Endpoint {
        option(UploadProgressKey.self, handler)
    }
}

extension Client {
    /// Sends an endpoint with a large body of any kind, and reports how much has been sent.
    ///
    /// Its deadline is ``Timeouts/transfer``, even if the body is in memory.
    @discardableResult
    public nonisolated func upload<Output>(
        _ endpoint: Endpoint<Output>, progress: @escaping TransferProgress.Handler
    ) async throws -> sending Output {
        try await send(
            endpoint.onUploadProgress(progress).configured {
                $0.timeouts.call = $0.timeouts.transfer
            })
    }

    /// Uploads, and keeps Foundation's `progress` up to date. Cancelling that cancels the call.
    @discardableResult
    public nonisolated func upload<Output>(
        _ endpoint: Endpoint<Output>, reportingTo progress: Progress
    ) async throws -> sending Output {
        try await upload(endpoint.cancelled(by: progress, on: self)) { progress.update(with: $0) }
    }
}

package enum UploadProgressKey: CallOptionKey {
    package static let defaultValue: TransferProgress.Handler? = nil
}

/// A transport that calls the handler in ``UploadProgressKey`` itself, because how fast it reads a
/// body says nothing about how fast that is sent.
package protocol UploadReportingTransport: Transport {}

extension HTTPBody {
    /// The same bytes in small chunks, each reported when the transport comes back for more.
    func reporting(to handler: @escaping TransferProgress.Handler) throws -> HTTPBody {
        try transformed(length: length) { [length] in
            ReportingSource(reader: $0, total: length, handler: handler)
        }
    }
}

private struct ReportingSource: BodySource {
    let reader: BodyReader
    let total: Int64?
    let handler: TransferProgress.Handler
    let state: Locked<(rest: Data, taken: Int64)> = Locked((Data(), 0))

    func read() async throws -> Data? {
        let (rest, taken): (Data, Int64) = state.withLock { $0 }
        handler(TransferProgress(completed: taken, total: total))
        guard let data: Data = rest.isEmpty ? try await reader.read() : rest else {
            if total == nil { handler(TransferProgress(completed: taken, total: taken)) }
            return nil
        }
        let chunk: Data = data.prefix(128 << 10)
        state.withLock { $0 = (data.dropFirst(chunk.count), taken + Int64(chunk.count)) }
        return chunk
    }

    func close() {
        reader.close()
    }
}
