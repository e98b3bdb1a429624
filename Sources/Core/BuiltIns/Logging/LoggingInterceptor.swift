import Foundation

/// Logs calls by their ``LogSettings``. It never reads a stream.
///
/// Add one to the network interceptors as well to log each attempt as it goes on the wire.
public struct LoggingInterceptor: Interceptor {
    /// Makes the interceptor.
    public init() {}

    public var awaitsOnlyNext: Bool { true }

    public func isActive(in configuration: Client.Configuration) -> Bool {
        configuration.logging.level > .off
    }

    public func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        guard next.configuration.logging.level > .off else { return try await next(request) }
        let start = next.configuration.clock.now
        let before = next.call.progress.withLock { ($0.tries, $0.trail.redirects.count) }
        func log(_ outcome: String, _ headers: HTTPHeaders?, _ body: Data?, isFailure: Bool) {
            let progress = next.call.progress.withLock { $0 }
            // Among the network interceptors, it sees what is sent without the trail's help.
            var hops = progress.tries > before.0 ? progress.trail.hops(from: before.1) : []
            if hops.isEmpty { hops = [LoggedHop(request: request)] }
            let time = (next.configuration.clock.now - start).readable
            let attempts = progress.attempts > 1 ? ", \(progress.attempts) attempts" : ""
            hops[hops.count - 1].outcome = "\(outcome) (\(time)\(attempts))"
            (hops[hops.count - 1].headers, hops[hops.count - 1].body) = (headers, body)
            let format = LogFormat(
                settings: next.configuration.logging, secrets: next.configuration.secrets)
            format.settings.sink(LogSettings.Entry(format.text(of: hops), isFailure: isFailure))
        }
        do {
            let response = try await next(request)
            log(
                response.status.description, response.headers, response.body.bufferedStart,
                isFailure: false)
            return response
        } catch {
            let failure = next.call.explain(error) as? ClientError
            log(
                failure?.message ?? "cancelled", failure?.headers, failure?.body,
                isFailure: failure != nil)
            throw error
        }
    }
}

extension Trail {
    fileprivate func hops(from start: Int) -> [LoggedHop] {
        redirects.dropFirst(start).map { redirect in
            var hop = LoggedHop(redirect.hop)
            (hop.outcome, hop.headers) = (redirect.head.status.description, redirect.head.headers)
            return hop
        } + (latest.map { [LoggedHop($0)] } ?? [])
    }
}

extension LoggedHop {
    fileprivate init(_ hop: Trail.Hop) {
        self.init(request: hop.sent ?? hop.request)
        if request.headers["Content-Encoding"] == "gzip",
            !hop.request.headers.contains("Content-Encoding")
        {
            (request.body, wasCompressed) = (hop.request.body, true)
        }
    }
}
