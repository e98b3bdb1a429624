import ErrandCore
import Foundation

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

extension URLRequest {
    /// The method, URL and headers of a request, and its body if that is in memory.
    init(_ request: HTTPRequest) {
        self.init(url: request.url)
        httpMethod = request.method.rawValue
        httpShouldHandleCookies = false
        for field in request.headers { addValue(field.value, forHTTPHeaderField: field.name) }
        if let data = request.body.data, !data.isEmpty { httpBody = data }
    }
}

extension HTTPResponse.Head {
    /// The head as it describes the bytes that URLSession delivers, which are already inflated.
    init(_ response: HTTPURLResponse) {
        var headers = HTTPHeaders()
        let fields = response.allHeaderFields.map { ("\($0.key.base)", "\($0.value)") }
        for (name, value) in fields.sorted(by: { $0.0 < $1.0 }) {
            let lines = name.equalsIgnoringCase("Set-Cookie") ? Self.cookies(in: value) : [value]
            for line in lines { headers.add(name, line) }
        }
        let codings = headers.tokens(in: "Content-Encoding")
        if codings.contains(where: ["gzip", "x-gzip", "deflate", "br", "zstd"].contains) {
            headers["Content-Encoding"] = nil
            headers["Content-Length"] = nil
        }
        self.init(status: HTTPStatus(response.statusCode), headers: headers)
    }

    /// URLSession joins `Set-Cookie` lines with commas. A comma starts a new one only before
    /// `name=`, which the comma in an `Expires` date is not.
    private static func cookies(in joined: String) -> [String] {
        joined.pieces(separatedBy: ",").reduce(into: []) { lines, piece in
            let (name, value) = piece.trimmed.cut(at: "=")
            if lines.isEmpty || (name.isToken && value != nil) {
                lines.append(piece.trimmed)
            } else {
                lines[lines.count - 1] += "," + piece
            }
        }
    }
}

extension ClientError {
    /// The cause keeps only the code, because URLSession's errors carry the whole URL.
    init(session error: any Error, origin: Origin) {
        let code = (error as? URLError)?.code ?? .unknown
        let (kind, message, mayHaveBeenSent): (Kind, String, Bool) =
            switch code {
            case .cannotFindHost, .dnsLookupFailed:
                (.dns, "the name look-up failed for \(origin.host)", false)
            case .cannotConnectToHost:
                (.connection, "could not connect to \(origin): refused or unreachable", false)
            case .notConnectedToInternet, .dataNotAllowed, .internationalRoamingOff, .callIsActive:
                // The network can also go away in the middle of a request.
                (.offline, "the device is offline", true)
            case .networkConnectionLost, .timedOut:
                (.connection, "the connection to \(origin) was lost, or the reply cut short", true)
            case .secureConnectionFailed, .serverCertificateUntrusted, .serverCertificateHasBadDate,
                .serverCertificateHasUnknownRoot, .serverCertificateNotYetValid,
                .clientCertificateRejected, .clientCertificateRequired:
                (
                    .tls, "TLS with \(origin) failed: a certificate or the handshake was refused",
                    false
                )
            case .badServerResponse, .cannotParseResponse:
                (.invalidResponse, "the reply is not valid HTTP, or was cut short", true)
            case .cannotDecodeRawData, .cannotDecodeContentData:
                (.compression, "the compressed body is corrupt", true)
            case .badURL, .unsupportedURL, .appTransportSecurityRequiresSecureConnection:
                (.invalidRequest, "the system refused the URL (URLError \(code.rawValue))", false)
            default:
                (.transport, "URLSession failed: \(error.localizedDescription)", true)
            }
        self.init(kind, message, cause: URLError(code), mayHaveBeenSent: mayHaveBeenSent)
    }
}
