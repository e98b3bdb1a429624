#if os(Linux)
import Foundation
import Testing

@Suite(.realServers) struct SystemRootsTests {
    /// What a process prints that calls nginx with these variables. They may name `$files`, and
    /// `$hashed`, a folder that has the test authority under its hash.
    private func outcome(_ variables: String, _ options: String = "") async throws -> String {
        let folder = try TemporaryFolder()
        defer { withExtendedLifetime(folder) {} }
        let script = """
            unset SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE
            files=$ERRAND_SERVER_FILES hashed=$1
            cp "$files/ca.pem" "$hashed/$(openssl x509 -hash -noout -in "$files/ca.pem").0"
            \(variables) "$0" get "$ERRAND_NGINX_HTTP1/peer" \(options)
            """
        return try await probe(script, folder.url.path).joined()
    }

    @Test(
        arguments: [
            "SSL_CERT_FILE=$files/ca.pem", "CURL_CA_BUNDLE=$files/ca.pem", "SSL_CERT_DIR=$hashed",
            "SSL_CERT_DIR=/absent:$hashed SSL_CERT_FILE=$files/other-ca.pem",
            "CURL_CA_BUNDLE= SSL_CERT_FILE=$files/ca.pem",
        ], ["", "identity=$files/alice.p12"])
    func anAuthorityInTheEnvironmentIsTrusted(variables: String, options: String) async throws {
        #expect(try await outcome(variables, options) == "127.0.0.1 127.0.0.1")
    }

    @Test(arguments: [
        ("", ""), ("SSL_CERT_FILE=$files/other-ca.pem", ""),
        ("SSL_CERT_FILE=$files/ca.pem SSL_CERT_DIR=$hashed", "roots=$files/other-ca.pem"),
    ])
    func noOtherAuthorityIsTrusted(variables: String, options: String) async throws {
        #expect(try await outcome(variables, options).hasPrefix("tls: "))
    }

    @Test func aMissingFileNamesItsVariable() async throws {
        #expect(try await outcome("SSL_CERT_FILE=$hashed/absent.pem").contains("SSL_CERT_FILE"))
    }
}
#endif
