#if os(Linux)
import ErrandCore
import Foundation

/// The transport on Linux: HTTP/1.1 and HTTP/2 through the system's libcurl, on one thread.
///
/// The thread starts with the first request. When the transport is released and its last transfer
/// has ended, the thread ends and closes the connections.
public final class CurlTransport: Transport {
    private let gate: OriginGate = OriginGate()
    private let loop: Locked<CurlMailbox?> = Locked(nil)

    /// Makes a transport with a connection pool of its own.
    public init() {}

    deinit {
        loop.exchange(nil)?.post(.stop)
    }

    public func send(
        _ request: HTTPRequest, settings: TransportSettings
    ) async throws -> HTTPResponse {
        let origin: Origin = try request.checkedOrigin()
        let permit: OriginGate.Permit = try await gate.enter(
            origin, limit: settings.limits.requestsPerOrigin, options: request.options)
        try Task.checkCancellation()
        let mailbox: CurlMailbox = try loop.withLock { mailbox in
            let running: CurlMailbox = try mailbox ?? CurlLoop.start()
            mailbox = running
            return running
        }
        let transfer: CurlTransfer = try CurlTransfer(
            request, origin: origin, settings: settings, permit: permit, mailbox: mailbox)
        mailbox.post(.start(transfer))
        // The loop must not be told to stop before it has been told to start.
        defer { withExtendedLifetime(self) {} }
        do {
            return try await transfer.reply.value()
        } catch let error as CancellationError {
            mailbox.post(.end(transfer, error))
            throw error
        }
    }
}
#endif
