#if os(Linux)
import ErrandCore
import Foundation

/// The transport on Linux: HTTP/1.1 and HTTP/2 through the system's libcurl, on one thread.
///
/// The thread starts with the first request. When the transport is released and its last transfer
/// has ended, the thread ends and closes the connections.
public final class CurlTransport: Transport, InterruptibleTransport, QueuingTransport {
    package let gate: OriginGate = OriginGate()
    private let thread: Locked<CurlThread?> = Locked(nil)

    /// Makes a transport with a connection pool of its own.
    public init() {}

    deinit {
        thread.exchange(nil)?.mailbox.post(.stop)
    }

    public func send(
        _ request: HTTPRequest, settings: TransportSettings
    ) async throws -> HTTPResponse {
        try await send(request, to: request.checkedOrigin(), settings: settings, interrupter: nil)
    }

    package func send(
        _ request: HTTPRequest, to origin: Origin, settings: TransportSettings,
        interrupter: Interrupter?
    ) async throws -> HTTPResponse {
        let permit: OriginGate.Permit = try await gate.enter(
            origin, limit: settings.limits.requestsPerOrigin, options: request.options,
            interrupter: interrupter)
        try interrupter?.check()
        let transfer: CurlTransfer = try start(request, to: origin, settings, permit)
        // The loop must not be told to stop before it has been told to start.
        defer { withExtendedLifetime(self) {} }
        do {
            return try await transfer.reply.value(watchedBy: interrupter)
        } catch let error as CancellationError {
            transfer.mailbox.post(.cancel(transfer))
            throw error
        }
    }

    @inline(never)
    private func start(
        _ request: HTTPRequest, to origin: Origin, _ settings: TransportSettings,
        _ permit: OriginGate.Permit
    ) throws -> CurlTransfer {
        try Task.checkCancellation()
        let thread: CurlThread = try thread.withLock { thread in
            let running: CurlThread = try thread ?? CurlThread()
            thread = running
            return running
        }
        let transfer: CurlTransfer = try CurlTransfer(
            request, origin: origin, settings: settings, permit: permit, mailbox: thread.mailbox)
        thread.start(transfer)
        return transfer
    }
}
#endif
