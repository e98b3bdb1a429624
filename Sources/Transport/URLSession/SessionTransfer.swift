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
        var clock: LimitClock = LimitClock()
        var lastActivity: Int64 = 0
        var callOffWatchdog: (@Sendable () -> Void)?

        mutating func readClock() {
            clock.advance(to: SystemClock().now.milliseconds)
        }

        mutating func restartLimit() {
            readClock()
            lastActivity = clock.now
        }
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
        state.withLock { $0.restartLimit() }
        task.resume()
        watch()
    }

    func noteSent(_ count: Int64, of total: Int64) {
        noteActivity()
        uploadProgress?(TransferProgress(completed: count, total: total < 0 ? nil : total))
    }

    private func noteActivity() {
        state.withLock { state in
            state.isActive = true
            state.restartLimit()
        }
    }

    func receive(_ urlResponse: URLResponse) {
        noteActivity()
        guard state.withLock({ $0.channel == nil && !$0.isOver }) else { return }
        guard let http = urlResponse as? HTTPURLResponse else {
            return abort(
                ClientError(.invalidResponse, "the reply is not HTTP", mayHaveBeenSent: true))
        }
        let head = HTTPResponse.Head(http)
        let size = head.headers.reduce(0) { $0 + $1.name.utf8.count + $1.value.utf8.count + 4 }
        guard size <= settings.limits.responseHeadBytes else {
            var error: ClientError = .tooLarge(
                "the head of the reply", limit: settings.limits.responseHeadBytes,
                setting: "limits.responseHeadBytes")
            error.mayHaveBeenSent = true
            return abort(error)
        }
        let channel = ChunkChannel(
            resume: { [self] in setSuspended(false) },
            abandon: { [self] in abort(CancellationError()) })
        let isOpen = state.withLock { state in
            if !state.isOver { state.channel = channel }
            return !state.isOver
        }
        guard isOpen else { return }
        if settings.timeouts.idleBeforeResponse != settings.timeouts.idle { watch() }
        if streamsResponse { permit.release() }
        let hasNoBody = isHead || head.status == 204 || head.status == 304
        let declared = head.headers["Content-Length"].flatMap { Int64($0) }
        let length = head.headers.contains("Transfer-Encoding") ? nil : declared
        let body = HTTPBody(source: channel, length: hasNoBody ? 0 : length)
        var response = HTTPResponse(status: head.status, headers: head.headers, body: body)
        response.timings.firstByte = SystemClock().now - began
        reply.complete(.success(response))
    }

    func receive(_ data: Data) {
        noteActivity()
        guard let channel = state.withLock({ $0.channel }) else { return }
        channel.push(data)
        guard Self.canSuspend, channel.pauseIfFull() else { return }
        setSuspended(true)
        // The reader may have drained the channel, and asked to resume, just before the suspension.
        if !channel.pauseIfFull() { setSuspended(false) }
    }

    func complete(_ error: (any Error)?) {
        if let error { return finish(.failure(ClientError(session: error, origin: origin))) }
        if let response = task.response { receive(response) }
        finish(.success(()))
    }

    func abort(_ error: any Error) {
        if state.withLock({ $0.isOver }) { return }
        finish(.failure(error))
        task.cancel()
    }

    private func finish(_ outcome: Result<Void, any Error>) {
        let last = state.withLock { state in
            defer { (state.isOver, state.channel, state.callOffWatchdog) = (true, nil, nil) }
            return state
        }
        last.callOffWatchdog?()
        permit.release()
        if let channel = last.channel { return channel.finish(outcome) }
        let silence = ClientError(
            .connection, "\(origin) closed the connection without a reply", mayHaveBeenSent: true)
        reply.complete(outcome.flatMap { .failure(silence) })
    }

    /// Suspensions nest, so each must be undone exactly once.
    private func setSuspended(_ isSuspended: Bool) {
        state.withLock { state in
            guard state.isSuspended != isSuspended, !state.isOver else { return }
            state.isSuspended = isSuspended
            state.restartLimit()
            if isSuspended { task.suspend() } else { task.resume() }
        }
    }

    /// Looks at the time limit that applies now, and sets the next look.
    private func watch() {
        let timeouts = settings.timeouts
        let expired: Duration? = state.withLock { state in
            let silence = state.channel == nil ? timeouts.idleBeforeResponse : timeouts.idle
            guard !state.isOver, let idle = silence?.clamped else { return nil }
            let limit = state.isActive ? idle : idle + (timeouts.connect?.clamped ?? .century)
            if state.isSuspended { state.restartLimit() } else { state.readClock() }
            if state.clock.look().hasRunOut(limit, since: state.lastActivity) { return limit }
            state.clock.watch(limit, since: state.lastActivity)
            // The first sign of life shortens the limit.
            state.clock.watch(idle, since: state.clock.now)
            state.callOffWatchdog?()
            state.callOffWatchdog = SystemClock().schedule(
                after: .milliseconds(state.clock.nextLook - state.clock.now)
            ) { [self] in watch() }
            return nil
        }
        if let expired { abort(ClientError(timeout: .idle, after: expired, mayHaveBeenSent: true)) }
    }
}
