import ErrandCore
import Foundation

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

/// One URLSession task, between the delegate's callbacks and the tasks that wait on them.
final class SessionTransfer: Sendable {
    private struct State {
        var channel: ChunkChannel?
        var isActive: Bool = false
        var isSuspended: Bool = false
        var isOver: Bool = false
        var lastActivity: Duration = SystemClock().now
        var callOffWatchdog: (@Sendable () -> Void)?
    }

    // On Linux, a task that is suspended and resumed loses the rest of its reply.
    #if os(Linux)
    private static let canSuspend: Bool = false
    #else
    private static let canSuspend: Bool = true
    #endif

    let reply: Promise<HTTPResponse> = Promise()

    private let task: URLSessionTask
    private let began: Duration = SystemClock().now
    private let uploadProgress: TransferProgress.Handler?
    private let isHead: Bool
    private let streamsResponse: Bool
    private let origin: Origin
    private let settings: TransportSettings
    private let permit: OriginGate.Permit
    /// Deleted when the transfer is released.
    private let spool: SpoolFile?
    private let state: Locked<State> = Locked(State())

    init(
        _ task: URLSessionTask, request: HTTPRequest, origin: Origin, settings: TransportSettings,
        permit: OriginGate.Permit, spool: SpoolFile?
    ) {
        self.task = task
        self.origin = origin
        self.settings = settings
        self.permit = permit
        self.spool = spool
        uploadProgress = request.options[UploadProgressKey.self]
        isHead = request.method == .head
        streamsResponse = request.streamsResponse
    }

    func start() {
        task.resume()
        watch()
    }

    func noteSent(_ count: Int64, of total: Int64) {
        noteActivity()
        uploadProgress?(TransferProgress(completed: count, total: total < 0 ? nil : total))
    }

    private func noteActivity() {
        state.withLock { ($0.isActive, $0.lastActivity) = (true, SystemClock().now) }
    }

    func receive(_ urlResponse: URLResponse) {
        noteActivity()
        guard state.withLock({ $0.channel == nil && !$0.isOver }) else { return }
        guard let http: HTTPURLResponse = urlResponse as? HTTPURLResponse else {
            return abort(
                ClientError(.invalidResponse, "the reply is not HTTP", mayHaveBeenSent: true))
        }
        let head: HTTPResponse.Head = HTTPResponse.Head(http)
        let size: Int = head.headers.reduce(0) { $0 + $1.name.utf8.count + $1.value.utf8.count + 4 }
        guard size <= settings.limits.responseHeadBytes else {
            var error: ClientError = .tooLarge(
                "the head of the reply", limit: settings.limits.responseHeadBytes)
            error.mayHaveBeenSent = true
            return abort(error)
        }
        let channel: ChunkChannel = ChunkChannel(
            resume: { [self] in setSuspended(false) },
            abandon: { [self] in abort(CancellationError()) })
        let isOpen: Bool = state.withLock { state in
            if !state.isOver { state.channel = channel }
            return !state.isOver
        }
        guard isOpen else { return }
        if streamsResponse { permit.release() }
        let hasNoBody: Bool = isHead || head.status == 204 || head.status == 304
        let declared: Int64? = head.headers["Content-Length"].flatMap { Int64($0) }
        let length: Int64? = head.headers.contains("Transfer-Encoding") ? nil : declared
        let body: HTTPBody = HTTPBody(source: channel, length: hasNoBody ? 0 : length)
        var response: HTTPResponse = HTTPResponse(
            status: head.status, headers: head.headers, body: body)
        response.timings.firstByte = SystemClock().now - began
        reply.complete(.success(response))
    }

    func receive(_ data: Data) {
        noteActivity()
        guard let channel: ChunkChannel = state.withLock({ $0.channel }) else { return }
        channel.push(data)
        guard Self.canSuspend, channel.pauseIfFull() else { return }
        setSuspended(true)
        // The reader may have drained the channel, and asked to resume, just before the suspension.
        if !channel.pauseIfFull() { setSuspended(false) }
    }

    func complete(_ error: (any Error)?) {
        if let error { return finish(.failure(ClientError(session: error, origin: origin))) }
        if let response: URLResponse = task.response { receive(response) }
        finish(.success(()))
    }

    func abort(_ error: any Error) {
        if state.withLock({ $0.isOver }) { return }
        finish(.failure(error))
        task.cancel()
    }

    private func finish(_ outcome: Result<Void, any Error>) {
        let last: State = state.withLock { state in
            defer { (state.isOver, state.channel, state.callOffWatchdog) = (true, nil, nil) }
            return state
        }
        last.callOffWatchdog?()
        permit.release()
        if let channel: ChunkChannel = last.channel { return channel.finish(outcome) }
        let silence: ClientError = ClientError(
            .connection, "\(origin) closed the connection without a reply", mayHaveBeenSent: true)
        reply.complete(outcome.flatMap { .failure(silence) })
    }

    /// Suspensions nest, so each must be undone exactly once.
    private func setSuspended(_ isSuspended: Bool) {
        state.withLock { state in
            guard state.isSuspended != isSuspended, !state.isOver else { return }
            (state.isSuspended, state.lastActivity) = (isSuspended, SystemClock().now)
            if isSuspended { task.suspend() } else { task.resume() }
        }
    }

    private func watch() {
        guard let idle: Duration = settings.timeouts.idle?.clamped else { return }
        let connect: Duration = settings.timeouts.connect?.clamped ?? .century
        let expired: Duration? = state.withLock { state in
            if state.isOver { return nil }
            let limit: Duration = state.isActive ? idle : connect + idle
            let silence: Duration =
                state.isSuspended ? .zero : SystemClock().now - state.lastActivity
            if silence >= limit { return limit }
            let wait: Duration = max(min(limit - silence, idle), .milliseconds(10))
            state.callOffWatchdog = SystemClock().schedule(after: wait) { [self] in watch() }
            return nil
        }
        if let expired { abort(ClientError(timeout: .idle, after: expired, mayHaveBeenSent: true)) }
    }
}
