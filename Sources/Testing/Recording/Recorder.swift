import ErrandCore
import ErrandSerializers
import Foundation

/// Records a client's exchanges as a HAR 1.2 file, without the values of its secret names.
///
/// Add it to the client's `networkInterceptors`, make the calls, and then ``save(to:)``. A stream is
/// recorded as far as it is read.
public final class Recorder: Interceptor {
    /// One exchange, whose reply may still be arriving.
    fileprivate struct Exchange {
        let started: Date
        let request: HTTPRequest
        let secrets: SecretNames
        var response: HTTPResponse?
        var body: Data = Data()
        var failure: ClientError.Kind? = .connection
    }

    private let bodyBytes: Int
    private let exchanges: Locked<[Locked<Exchange>]> = Locked([])

    /// Makes a recorder. A reply longer than `bodyBytes` replays up to there, and then throws.
    public init(bodyBytes: Int = 64 << 20) {
        self.bodyBytes = max(bodyBytes, 0)
    }

    public func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        let exchange = Locked(
            Exchange(
                started: next.configuration.clock.date, request: request,
                secrets: next.configuration.secrets))
        exchanges.withLock { $0.append(exchange) }
        do {
            // Secrets can be found only in a body that is inflated.
            var response = try await GzipInterceptor().intercept(request, next: next)
            let body = response.body
            response.body = .empty
            exchange.withLock {
                ($0.response, $0.failure) = (response, body.length == 0 ? nil : .connection)
            }
            if body.length == 0 { return response }
            let copier = Copier(reader: try body.open(), exchange: exchange, limit: bodyBytes)
            response.body = HTTPBody(source: copier, length: body.length)
            return response
        } catch {
            exchange.withLock { $0.failure = (error as? ClientError)?.kind ?? .connection }
            throw error
        }
    }

    /// The recording so far, as the text of a HAR file.
    public func data() throws -> Data {
        let entries = try exchanges.withLock { $0 }.map { try $0.withLock { $0 }.entry() }
        return try JSONCoder(formatting: .pretty).encode(HAR(log: HAR.Log(entries: entries)))
    }

    /// Writes the recording so far, replacing the file in one step.
    public func save(to file: URL) throws {
        try data().write(to: file, options: .atomic)
    }

    private struct Copier: BodySource {
        let reader: BodyReader
        let exchange: Locked<Exchange>
        let limit: Int

        func read() async throws -> Data? {
            do {
                let chunk = try await reader.read()
                exchange.withLock { exchange in
                    if exchange.failure == .tooLarge { return }
                    guard let chunk else {
                        exchange.failure = nil
                        return
                    }
                    if chunk.count > limit - exchange.body.count { exchange.failure = .tooLarge }
                    exchange.body += chunk.prefix(limit - exchange.body.count)
                }
                return chunk
            } catch let error as ClientError {
                exchange.withLock { $0.failure = error.kind }
                throw error
            }
        }

        func close() {
            reader.close()
        }
    }
}

extension Recorder.Exchange {
    fileprivate func entry() throws -> HAR.Entry {
        let url = secrets.redact(request.url)
        var entry = HAR.Entry(
            startedDateTime: try RFC3339.text(for: started),
            request: HAR.Request(
                method: request.method.rawValue, url: url.absoluteString,
                headers: pairs(request.headers),
                queryString: QueryPair.all(in: url.query(percentEncoded: true) ?? "").map {
                    HAR.Pair(name: $0.name, value: $0.value)
                }, bodySize: request.body.length ?? -1))
        // A stream, a compressed body and a binary one are left out, as they cannot be cleaned.
        if let data = request.body.data, let text = text(of: data, request.headers), !text.isEmpty {
            entry.request.postData = HAR.PostData(
                mimeType: request.headers["Content-Type"] ?? "", text: text)
        }
        guard let response else {
            entry.response?.failure = failure?.rawValue
            return entry
        }
        let text = text(of: body, response.headers)
        let wait = (response.timings.firstByte?.seconds ?? 0) * 1000
        (entry.time, entry.timings) = (wait, HAR.Timings(wait: wait))
        entry.request.httpVersion = response.version?.description ?? ""
        entry.response = HAR.Response(
            status: response.status.code, statusText: response.status.reason,
            httpVersion: entry.request.httpVersion, headers: pairs(response.headers),
            content: HAR.Content(
                size: Int64(body.count), mimeType: response.headers["Content-Type"] ?? "",
                text: text ?? body.base64EncodedString(), encoding: text == nil ? "base64" : nil),
            redirectURL: secrets.redact(response.headers)["Location"] ?? "",
            failure: failure?.rawValue)
        return entry
    }

    private func pairs(_ headers: HTTPHeaders) -> [HAR.Pair] {
        secrets.redact(headers).map { HAR.Pair(name: $0.name, value: $0.value) }
    }

    /// The body as cleaned text, or nil if it is binary. Text in another charset becomes UTF-8 only
    /// if it holds a secret, so that otherwise its bytes replay exactly.
    private func text(of data: Data, _ headers: HTTPHeaders) -> String? {
        let type = headers.mediaType
        // A body that does not fit its charset, such as one that was cut, may still hold a secret.
        let text =
            (try? TextSerializer.text(from: data, charset: type?[parameter: "charset"]))
            ?? String(wireBytes: data)
        let clean = secrets.redact(body: text, mediaType: type)
        let isExact = text.utf8.elementsEqual(data) && !data.contains(0)
        return isExact || clean != text ? clean : nil
    }
}
