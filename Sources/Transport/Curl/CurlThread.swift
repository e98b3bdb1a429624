#if os(Linux)
import ErrandHTTP
import ErrandCurl
import Foundation

/// The thread that runs a ``CurlLoop``, and the way for other threads to start a transfer on it.
final class CurlThread: Sendable {
    let mailbox: CurlMailbox
    /// Free only while the thread waits for events.
    private let loop: Locked<CurlLoop>

    init() throws(ClientError) {
        try CurlLoop.requireSupported(CurlLoop.version)
        mailbox = try CurlMailbox()
        loop = Locked(try CurlLoop(mailbox: mailbox))
        var thread = pthread_t()
        let context: Unmanaged<CurlThread> = .passRetained(self)
        errno = pthread_create(
            &thread, nil,
            { context in
                context.map { Unmanaged<CurlThread>.fromOpaque($0).takeRetainedValue() }?.run()
                return nil
            }, context.toOpaque())
        guard errno == 0 else {
            context.release()
            throw .system("start the transport's thread")
        }
        pthread_detach(thread)
    }

    /// When one call follows another, waking the thread costs more than sending the request does,
    /// so the caller's thread does that itself.
    func start(_ transfer: CurlTransfer) {
        let isSent = loop.withLockIfFree { loop in
            guard loop.hasWarmConnection(for: transfer), errand_curl_enter() else { return false }
            defer { errand_curl_leave() }
            Self.withoutPipeSignal { loop.sendAtOnce(transfer) }
            return true
        }
        if isSent != true { mailbox.post(.start(transfer)) }
    }

    private func run() {
        Self.withoutPipeSignal {
            let poller = loop.withLock { $0.poller.instance }
            var events = Array(repeating: epoll_event(), count: 128)
            var count = 0
            while let timeout = turn(events.prefix(count)) {
                count = poller.wait(for: &events, milliseconds: timeout)
            }
        }
        mailbox.close()
    }

    private func turn(_ events: ArraySlice<epoll_event>) -> Int32? {
        loop.withLock { loop in
            // The process is exiting, and the thread only waits for its end.
            while !errand_curl_enter() { pause() }
            defer { errand_curl_leave() }
            return loop.turn(events)
        }
    }

    /// With CURLOPT_NOSIGNAL, a TLS write to a closed socket can raise SIGPIPE.
    static func withoutPipeSignal(_ work: () -> Void) {
        var (pipe, before) = (sigset_t(), sigset_t())
        sigemptyset(&pipe)
        sigaddset(&pipe, SIGPIPE)
        pthread_sigmask(SIG_BLOCK, &pipe, &before)
        work()
        if sigismember(&before, SIGPIPE) == 1 { return }
        var noWait = timespec()
        sigtimedwait(&pipe, nil, &noWait)
        pthread_sigmask(SIG_UNBLOCK, &pipe, nil)
    }
}
#endif
