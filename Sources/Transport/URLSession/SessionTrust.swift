import ErrandCore
import Foundation

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif
#if canImport(Security)
import Security
#endif

/// Applies TLS settings to URLSession's challenges.
struct SessionTrust: Sendable {
    /// The DER of each trusted authority, or nil for the system's.
    private let anchors: [Data]?

    init(_ settings: TLSSettings) throws {
        #if !canImport(Security)
        guard settings == TLSSettings() else {
            throw ClientError(
                .unsupported, "URLSession on this platform has no TLS settings; use CurlTransport")
        }
        #endif
        anchors = try settings.trustRoots.source.map { try PEM.certificates(in: $0.load()) }
    }

    /// The answer to a challenge, or nil to leave it to the system. It throws to refuse.
    func credential(for challenge: URLAuthenticationChallenge) throws -> URLCredential? {
        #if canImport(Security)
        guard
            challenge.protectionSpace.authenticationMethod == NSURLAuthenticationMethodServerTrust,
            let trust: SecTrust = challenge.protectionSpace.serverTrust, let anchors
        else { return nil }
        let certificates: [SecCertificate] = anchors.compactMap {
            SecCertificateCreateWithData(nil, $0 as CFData)
        }
        guard SecTrustSetAnchorCertificates(trust, certificates as CFArray) == errSecSuccess,
            SecTrustSetAnchorCertificatesOnly(trust, true) == errSecSuccess,
            SecTrustEvaluateWithError(trust, nil)
        else {
            throw ClientError(
                .tls, "the certificate of \(challenge.protectionSpace.host) is not trusted")
        }
        return URLCredential(trust: trust)
        #else
        return nil
        #endif
    }
}
