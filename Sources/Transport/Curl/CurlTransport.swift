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
        let origin: Origin = try Self.origin(of: request)
        let permit: OriginGate.Permit = try await gate.enter(
            origin, limit: settings.limits.requestsPerOrigin, options: request.options)
        let transfer: CurlTransfer = try start(request, to: origin, settings, permit)
        // The loop must not be told to stop before it has been told to start.
        defer { withExtendedLifetime(self) {} }
        do {
            return try await transfer.reply.value()
        } catch let error as CancellationError {
            transfer.mailbox.post(.cancel(transfer))
            throw error
        }
    }

    @inline(never)
    private static func origin(of request: HTTPRequest) throws -> Origin {
        try request.checkedOrigin()
    }

    @inline(never)
    private func start(
        _ request: HTTPRequest, to origin: Origin, _ settings: TransportSettings,
        _ permit: OriginGate.Permit
    ) throws -> CurlTransfer {
        try Task.checkCancellation()
        let mailbox: CurlMailbox = try loop.withLock { mailbox in
            let running: CurlMailbox = try mailbox ?? CurlLoop.start()
            mailbox = running
            return running
        }
        let transfer: CurlTransfer = try CurlTransfer(
            request, origin: origin, settings: settings, permit: permit, mailbox: mailbox)
        mailbox.post(.start(transfer))
        return transfer
    }
}
#endif
