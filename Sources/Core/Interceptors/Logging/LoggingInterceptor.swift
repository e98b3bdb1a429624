import Foundation

/// Logs calls by their ``LogSettings``. It never reads a stream.
///
/// Add one to the network interceptors as well to log each attempt as it goes on the wire.
public struct LoggingInterceptor: Interceptor, InterruptibleInterceptor {
    /// Makes the interceptor.
    public init() {}

    public func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        guard next.configuration.logging.level > .off else { return try await next(request) }
        let start: Duration = next.configuration.clock.now
        func log(_ outcome: String, _ headers: HTTPHeaders?, _ body: Data?, isFailure: Bool) {
            let entry: LogFormat = LogFormat(
                settings: next.configuration.logging, secrets: next.configuration.secrets)
            let time: String = (next.configuration.clock.now - start).readable
            let attempts: Int = next.call.progress.withLock { $0.attempts }
            let summary: String =
                "\(outcome) (\(time)\(attempts > 1 ? ", \(attempts) attempts" : ""))"
            entry.settings.sink(
                LogSettings.Entry(entry.text(request, summary, headers, body), isFailure: isFailure)
            )
        }
        do {
            let response: HTTPResponse = try await next(request)
            log(
                response.status.description, response.headers, response.body.bufferedStart,
                isFailure: false)
            return response
        } catch {
            let failure: ClientError? = next.call.explain(error) as? ClientError
            log(
                failure?.message ?? "cancelled", failure?.headers, failure?.body,
                isFailure: failure != nil)
            throw error
        }
    }
}

/// The text of one log entry.
private struct LogFormat {
    let settings: LogSettings
    let secrets: SecretNames

    func text(
        _ request: HTTPRequest, _ summary: String, _ headers: HTTPHeaders?, _ body: Data?
    ) -> String {
        let url: String = secrets.redact(url: request.url.absoluteString)
        var lines: [String] = ["[Errand] \(request.method) \(url) -> \(summary)"]
        lines += details(request.headers, request.body.data).map { "> " + $0 }
        if let headers { lines += details(headers, body).map { "< " + $0 } }
        lines = lines.map(\.escapingControls)
        if settings.level >= .curl { lines.append(command(for: request, url: url)) }
        return lines.joined(separator: "\n")
    }

    private func details(_ headers: HTTPHeaders, _ body: Data?) -> [String] {
        guard settings.level >= .headers else { return [] }
        let lines: [String] = secrets.redact(headers).map { "\($0.name): \($0.value)" }
        guard settings.level >= .bodies, body?.isEmpty != true else { return lines }
        guard let body else { return lines + ["(a stream)"] }
        guard let text: String = text(of: body, headers) else {
            return lines + ["(\(body.count) bytes that are not text)"]
        }
        return lines + [body.count > settings.bodyBytes ? "\(text)… (\(body.count) bytes)" : text]
    }

    private func text(of body: Data, _ headers: HTTPHeaders) -> String? {
        let start: Data = body.prefix(max(settings.bodyBytes, 0))
        let text: String = String(decoding: start, as: UTF8.self)
        // The cut may have split the last character.
        let whole: Int = start.count - (start.count < body.count ? 3 : 0)
        guard !start.contains(0), text.utf8.starts(with: start.prefix(max(whole, 0))) else {
            return nil
        }
        return secrets.redact(body: text, mediaType: headers.mediaType)
    }

    private func command(for request: HTTPRequest, url: String) -> String {
        var words: [String] = ["curl", "--globoff", "--compressed"]
        words += request.method == .head ? ["--head"] : ["-X", quote(request.method.rawValue)]
        for field: HTTPHeaders.Field in secrets.redact(request.headers) {
            words += ["-H", quote(field.name + (field.value.isEmpty ? ";" : ": \(field.value)"))]
        }
        if request.body.length != 0 {
            let body: Data? = request.body.data.flatMap {
                $0.count <= settings.bodyBytes ? $0 : nil
            }
            let text: String? = body.flatMap { self.text(of: $0, request.headers) }
            words += text.map { ["--data-raw", quote($0)] } ?? ["--data-binary", "@-"]
        }
        return (words + [quote(url)]).joined(separator: " ")
    }

    /// One shell word on one line. Control characters need the `$'…'` form of bash and zsh.
    private func quote(_ text: String) -> String {
        let hasControls: Bool = text.unicodeScalars.contains(where: \.isControl)
        var word: String = hasControls ? "$'" : "'"
        for scalar: Unicode.Scalar in text.unicodeScalars {
            if hasControls, scalar.isControl || scalar == "'" || scalar == "\\" || scalar == "!" {
                for byte: UInt8 in scalar.utf8 { word += String(format: "\\%03o", UInt32(byte)) }
            } else {
                word += scalar == "'" ? "'\\''" : String(scalar)
            }
        }
        return word + "'"
    }
}
