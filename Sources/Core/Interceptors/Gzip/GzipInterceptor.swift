import Foundation

/// Asks for compressed replies and inflates them as they arrive. It also compresses request bodies
/// when the call's settings say so.
public struct GzipInterceptor: Interceptor, InterruptibleInterceptor {
    /// Each layer can grow a thousandfold, and no honest server stacks more.
    private static let layerLimit: Int = 2

    /// Makes the interceptor.
    public init() {}

    public func intercept(_ request: HTTPRequest, next: Next) async throws -> HTTPResponse {
        let choosesCoding: Bool = request.headers.contains("Accept-Encoding")
        let prepared: HTTPRequest = try prepare(
            request, choosesCoding: choosesCoding, compresses: next.configuration.compressesRequests
        )
        return try inflate(try await next(prepared), choosesCoding: choosesCoding)
    }

    @inline(never)
    private func prepare(_ request: HTTPRequest, choosesCoding: Bool, compresses: Bool) throws
        -> HTTPRequest
    {
        var request: HTTPRequest = request
        // A range counts compressed bytes, and a slice of those cannot be inflated.
        if !choosesCoding, !request.headers.contains("Range") {
            request.headers.add("Accept-Encoding", "gzip, deflate")
        }
        if compresses, request.body.length != 0,
            !request.headers.contains("Content-Encoding")
        {
            request.body = try request.body.gzipped()
            request.headers["Content-Length"] = nil
            request.headers.add("Content-Encoding", "gzip")
        }
        return request
    }

    @inline(never)
    private func inflate(_ response: HTTPResponse, choosesCoding: Bool) throws -> HTTPResponse {
        var response: HTTPResponse = response
        let codings: [String] = response.headers.tokens(in: "Content-Encoding")
            .filter { $0 != "identity" }
        if codings.isEmpty || response.body.length == 0 || response.status == 206 {
            return response
        }
        guard codings.count <= Self.layerLimit,
            codings.allSatisfy(["gzip", "x-gzip", "deflate"].contains)
        else {
            // Some servers put a charset here. Those bytes are plain, so they pass.
            let isCompressed: Bool = codings.contains(
                where: ["gzip", "x-gzip", "deflate", "br", "zstd", "compress"].contains)
            if choosesCoding || !isCompressed { return response }
            response.body.close()
            let names: String = codings.joined(separator: ", ").quoted
            response.body = .partial(
                Data(),
                error: ClientError(.compression, "the reply's coding, \(names), cannot be read"))
            return response
        }
        for coding: String in codings.reversed() {
            let source: InflatingSource = InflatingSource(
                try response.body.open(), isGzip: coding != "deflate")
            response.body = HTTPBody(source: source)
        }
        response.headers["Content-Encoding"] = nil
        response.headers["Content-Length"] = nil
        return response
    }
}
