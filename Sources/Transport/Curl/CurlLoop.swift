#if os(Linux)
import ErrandCore
import ErrandCurl
import Foundation

/// Drives libcurl's `multi_socket` interface with epoll.
///
/// Invariant: once started, the loop, its multi handle and its transfers are touched only by the
/// loop's thread. libcurl's callbacks run on that thread, inside calls that the loop makes.
final class CurlLoop: @unchecked Sendable {
    static let version: UInt32 = errand_curl_start()
    /// Before 7.88, a paused HTTP/2 stream can hang its siblings, and GOAWAY is not reported.
    static var speaksHTTP2: Bool { version >= 0x075800 }
    /// From 8.0 on, pausing a stream while others run can stall it or break their connection.
    static var pausesHTTP2: Bool { speaksHTTP2 && version < 0x080000 }
    /// libcurl's default shrinks with the number of transfers, closing connections between bursts.
    private static let idleConnections: Int = 256

    private let mailbox: CurlMailbox
    private let poller: Int32
    private var multi: UnsafeMutableRawPointer?
    private var transfers: [UnsafeMutableRawPointer: CurlTransfer] = [:]
    private var withNews: [CurlTransfer] = []
    private var curlTimer: Int64 = .max
    private var nextSweep: Int64 = .max
    private var isStopping: Bool = false
    /// Milliseconds on the monotonic clock, as of the last wake-up.
    private(set) var now: Int64 = 0
    var kept: KeptConnections = KeptConnections()

    static func start() throws(ClientError) -> CurlMailbox {
        try requireSupported(version)
        let loop: CurlLoop = try CurlLoop()
        var thread: pthread_t = pthread_t()
        let context: Unmanaged<CurlLoop> = .passRetained(loop)
        errno = pthread_create(
            &thread, nil,
            { context in
                context.map { Unmanaged<CurlLoop>.fromOpaque($0).takeRetainedValue() }?.run()
                return nil
            }, context.toOpaque())
        guard errno == 0 else {
            context.release()
            throw .system("start the transport's thread")
        }
        pthread_detach(thread)
        return loop.mailbox
    }

    static func requireSupported(_ version: UInt32) throws(ClientError) {
        guard version != 0 else {
            throw ClientError(.transport, "libcurl could not be initialized")
        }
        guard version >= 0x075100 else {
            let found: String = "\(version >> 16).\(version >> 8 & 255).\(version & 255)"
            throw ClientError(.unsupported, "libcurl 7.81 or later is needed, and this is \(found)")
        }
    }

    private init() throws(ClientError) {
        mailbox = try CurlMailbox()
        let poller: Int32 = epoll_create1(Int32(EPOLL_CLOEXEC))
        guard poller >= 0 else { throw .system("make an epoll descriptor") }
        self.poller = poller
        watch(mailbox.descriptor, for: Int32(ERRAND_CURL_POLL_IN))
    }

    deinit {
        closeDescriptor(poller)
    }

    private func run() {
        // With CURLOPT_NOSIGNAL, a TLS write to a closed socket can raise SIGPIPE.
        var signals: sigset_t = sigset_t()
        sigemptyset(&signals)
        sigaddset(&signals, SIGPIPE)
        pthread_sigmask(SIG_BLOCK, &signals, nil)

        errand_curl_enter()
        multi = errand_curl_multi_new(
            Unmanaged.passUnretained(self).toOpaque(),
            { easy, socket, what, context, _ in
                CurlLoop.from(context)?.watch(socket, for: what, of: easy)
                return 0
            },
            { _, delay, context in
                CurlLoop.from(context).map {
                    $0.curlTimer = delay < 0 ? .max : $0.now + Int64(delay)
                }
                return 0
            }, Self.idleConnections)
        var events: [epoll_event] = Array(repeating: epoll_event(), count: 128)
        while !isStopping || !transfers.isEmpty {
            let wake: Int64 = min(curlTimer, nextSweep)
            let timeout: Int32 = wake == .max ? -1 : Int32(clamping: max(wake - now, 0))
            errand_curl_leave()
            let count: Int32 = epoll_wait(poller, &events, Int32(events.count), timeout)
            errand_curl_enter()
            readClock()
            for event: epoll_event in events.prefix(Int(max(count, 0))) { handle(event) }
            if curlTimer <= now {
                curlTimer = .max
                act(Int32(ERRAND_CURL_SOCKET_TIMEOUT), 0)
            }
            if nextSweep <= now { sweep() }
        }
        errand_curl_multi_free(multi)
        errand_curl_leave()
        mailbox.close()
    }

    private static func from(_ context: UnsafeMutableRawPointer?) -> CurlLoop? {
        context.map { Unmanaged<CurlLoop>.fromOpaque($0).takeUnretainedValue() }
    }

    private func readClock() {
        var time: timespec = timespec()
        clock_gettime(CLOCK_MONOTONIC, &time)
        now = Int64(time.tv_sec) * 1000 + Int64(time.tv_nsec) / 1_000_000
    }

    private func watch(_ socket: Int32, for what: Int32, of easy: UnsafeMutableRawPointer?) {
        let transfer: CurlTransfer? = easy.flatMap { transfers[$0] }
        transfer?.watched = what == ERRAND_CURL_POLL_REMOVE ? nil : (socket, what)
        if let transfer, transfer.isMuted, transfer.watched != nil { return rewatch(transfer) }
        watch(socket, for: what)
    }

    func rewatch(_ transfer: CurlTransfer) {
        guard let (socket, what): (Int32, Int32) = transfer.watched else { return }
        let wanted: Int32 = transfer.isMuted ? what & Int32(ERRAND_CURL_POLL_OUT) : what
        watch(socket, for: wanted == 0 ? Int32(ERRAND_CURL_POLL_REMOVE) : wanted)
    }

    private func watch(_ socket: Int32, for what: Int32) {
        guard what != ERRAND_CURL_POLL_REMOVE else {
            epoll_ctl(poller, EPOLL_CTL_DEL, socket, nil)
            return
        }
        var event: epoll_event = epoll_event(events: 0, data: epoll_data_t(fd: socket))
        if Int(what) & ERRAND_CURL_POLL_IN != 0 { event.events |= EPOLLIN.rawValue }
        if Int(what) & ERRAND_CURL_POLL_OUT != 0 { event.events |= EPOLLOUT.rawValue }
        if epoll_ctl(poller, EPOLL_CTL_ADD, socket, &event) != 0 {
            epoll_ctl(poller, EPOLL_CTL_MOD, socket, &event)
        }
    }

    private func handle(_ event: epoll_event) {
        guard event.data.fd != mailbox.descriptor else {
            for command: CurlMailbox.Command in mailbox.takeAll() { obey(command) }
            return
        }
        var mask: Int = 0
        // A hang-up counts as readable, so that libcurl reads what came before it.
        let readable: UInt32 = EPOLLIN.rawValue | EPOLLHUP.rawValue
        if event.events & readable != 0 { mask |= ERRAND_CURL_CSELECT_IN }
        if event.events & EPOLLOUT.rawValue != 0 { mask |= ERRAND_CURL_CSELECT_OUT }
        if mask == 0 { mask = ERRAND_CURL_CSELECT_ERR }
        act(event.data.fd, Int32(mask))
    }

    private func obey(_ command: CurlMailbox.Command) {
        switch command {
        case .start(let transfer):
            transfer.begin(on: self)
            transfers[transfer.easy.handle] = transfer
            if errand_curl_multi_add(multi, transfer.easy.handle) != 0 {
                end(transfer, .failure(ClientError(.transport, "libcurl refused a new transfer")))
            }
        case .resume(let transfer):
            guard transfers[transfer.easy.handle] === transfer else { return }
            let code: errand_curl_code = transfer.resume()
            if code != .ERRAND_CURLE_OK { end(transfer, transfer.outcome(of: code)) }
            report()
        case .end(let transfer, let error):
            end(transfer, .failure(error))
        case .cancel(let transfer):
            end(transfer, .failure(CancellationError()))
        case .stop:
            isStopping = true
        }
    }

    private func act(_ socket: Int32, _ mask: Int32) {
        // After an error here, libcurl's manual says that no transfer can go on.
        if errand_curl_multi_act(multi, socket, mask) != 0 {
            for transfer: CurlTransfer in transfers.values {
                end(transfer, .failure(ClientError(.transport, "libcurl's event loop failed")))
            }
        }
        report()
    }

    /// Ends come first, so that a reply that arrived whole is handed over in one step.
    private func report() {
        var code: errand_curl_code = .ERRAND_CURLE_OK
        while let handle: UnsafeMutableRawPointer = errand_curl_multi_next_done(multi, &code) {
            if let transfer: CurlTransfer = transfers[handle] {
                transfer.noteKeptConnection()
                end(transfer, transfer.outcome(of: code))
            }
        }
        while let transfer: CurlTransfer = withNews.popLast() { transfer.flush() }
    }

    private func end(_ transfer: CurlTransfer, _ outcome: Result<Void, any Error>) {
        guard transfers[transfer.easy.handle] === transfer else { return }
        transfer.dropHeldBytes()
        errand_curl_multi_remove(multi, transfer.easy.handle)
        transfers[transfer.easy.handle] = nil
        transfer.finish(outcome)
    }

    /// Asks for `flush` once libcurl returns.
    func noteNews(of transfer: CurlTransfer) {
        withNews.append(transfer)
    }

    func retire(_ connection: ConnectionID, after lastStream: Int) {
        for transfer: CurlTransfer in transfers.values {
            transfer.noteRetirement(of: connection, after: lastStream)
        }
    }

    /// Makes sure that time limits are looked at no later than `time`.
    func sweep(by time: Int64) {
        nextSweep = min(nextSweep, time)
    }

    private func sweep() {
        nextSweep = .max
        for transfer: CurlTransfer in transfers.values {
            if transfer.expiry <= now {
                end(transfer, .failure(transfer.timeoutError))
            } else {
                // Limits that run out close together share one pass.
                sweep(by: max(transfer.expiry, now + 10))
            }
        }
    }
}
#endif
