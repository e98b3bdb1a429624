#if os(Linux)
import Errand
import ErrandTesting
import Foundation
import Testing

@Suite(.realServers) struct TLSTests {
    static func hash(_ name: String) throws -> String {
        try Data(contentsOf: RealServers.file("\(name).pin")).text
    }
    static func material(_ name: String) -> KeyMaterial { .file(RealServers.file(name)) }

    func connection(_ client: Client, _ pins: [TLSPin]?) async throws -> String {
        try await client.send(
            Endpoint<String>.get("connection").configured { $0.tls.pins["127.0.0.1"] = pins })
    }

    @Test(arguments: ["HTTP1", "HTTP2"]) func pinsOnAWarmPool(server: String) async throws {
        let client = RealServers.nginx(server)
        let (right, wrong) = try (Self.hash("server"), Self.hash("wrong-name"))
        let der = try PEM.certificates(in: Self.material("server.pem").load())[0]
        let renewed = TLSPin.certificate(Self.material("renewed.pem"))
        let good: [[TLSPin]] = [
            [.publicKey(sha256: right)],
            [.publicKey(sha256: wrong), .publicKey(sha256: "sha256/" + right)],
            [.certificate(Self.material("server.pem"))], [renewed, .certificate(.data(der))],
            [renewed, .publicKey(sha256: "sha256//" + right)],
        ]
        let otherCase =
            right.prefix(40).map { $0.isUppercase ? $0.lowercased() : $0.uppercased() }.joined()
            + right.dropFirst(40)
        let bad: [[TLSPin]] = [
            [.publicKey(sha256: wrong)], [.publicKey(sha256: otherCase)], [renewed],
            [.certificate(Self.material("ca.pem"))],
        ]
        let unpinned = try await connection(client, nil)
        for pins in good {
            let pinned = try await connection(client, pins)
            #expect(try await connection(client, pins) == pinned && pinned != unpinned)
        }
        for pins in bad + bad {
            let name = UUID().uuidString
            let upload = Endpoint<Void>(.put, "put/\(name)").body("x").configured {
                $0.tls.pins["127.0.0.1"] = pins
            }
            let error = try await clientError { try await client.send(upload) }
            #expect(
                error.kind == .tls && error.message.contains("pins") && !error.mayHaveBeenSent
                    && error.attempts == 1, "\(error)")
            #expect(
                !FileManager.default.fileExists(atPath: RealServers.file("www/put/\(name)").path))
        }
    }

    @Test func aPinDoesNotReplaceTrust() async throws {
        let pins = [TLSPin.publicKey(sha256: try Self.hash("server"))]
        let client = RealServers.nginx { $0.tls.trustRoots = .system }
        #expect(try await clientError { _ = try await connection(client, pins) }.kind == .tls)
    }

    @Test func theClosestHostsPinsApply() throws {
        let leaf = try PEM.certificates(in: Self.material("server.pem").load())[0]
        let (right, wrong) = try (
            [TLSPin.publicKey(sha256: Self.hash("server"))],
            [TLSPin.publicKey(sha256: Self.hash("wrong-name"))]
        )
        var tls = TLSSettings()
        tls.pins = [
            "*.a.test": wrong, "API.a.test": right, "*.b.a.test": right, "bücher.test": right,
            "::1": right,
        ]
        let cases: [String: Bool?] = [
            "api.a.test:8443": true, "api.a.test.": true, "x.y.a.test": false, "x.b.a.test": true,
            "b.a.test": false,
            "a.test": nil, "xa.test": nil, "xn--bcher-kva.test": true, "[::1]": true,
        ]
        for (host, expected) in cases {
            #expect(
                try tls.pinSet(for: #require(Origin(url("https://\(host)"))))?.accepts(
                    certificate: leaf) == expected, "\(host)")
        }
        let origin = try #require(Origin(url("https://api.a.test")))
        let pins = try #require(try tls.pinSet(for: origin))
        #expect((0..<leaf.count).allSatisfy { !pins.accepts(certificate: leaf.prefix($0)) })
    }

    @Test func badPinsAreErrorsAndNeverIgnored() async throws {
        let right = [TLSPin.publicKey(sha256: try Self.hash("server"))]
        let cases: [(String, [String: [TLSPin]], String)] = [
            ("HTTP2", ["127.0.0.1": []], "empty"),
            ("HTTP2", ["127.0.0.1": [.publicKey(sha256: "abcd")]], "base64"),
            ("HTTP2", ["127.0.0.1": [.certificate(.data(Data("junk")))]], "not a certificate"),
            ("HTTP2", ["127.0.0.1": [.certificate(Self.material("absent.pem"))]], "absent.pem"),
            ("HTTP2", ["https://127.0.0.1": right], "keyed by a host"),
            ("HTTP2", ["127.0.0.1:443": right], "keyed by a host"),
            ("PLAIN", ["127.0.0.1": right], "plain HTTP"),
        ]
        for (server, pins, words) in cases {
            let error = try await clientError {
                try await RealServers.nginx(server) { $0.tls.pins = pins }.send(
                    Endpoint<Void>.get())
            }
            #expect(error.message.contains(words) && !error.mayHaveBeenSent, "\(error)")
        }
    }

    @Test(arguments: [false, true]) func clientCertificates(isCached: Bool) async throws {
        let client = RealServers.nginx("MUTUAL") { $0.cache = isCached ? HTTPCache() : nil }
        func name(_ identity: ClientIdentity?) async throws -> String {
            try await client.send(Endpoint<String>.get().configured { $0.tls.identity = identity })
        }
        let alice = Self.material("alice.pem")
        #expect(
            try await name(.pem(certificate: alice, key: Self.material("alice.key"))) == "CN=alice")
        #expect(try await name(.pkcs12(Self.material("bob.p12"), password: "secret")) == "CN=bob")
        #expect(
            try await name(
                .pem(
                    certificate: .data(alice.load()), key: Self.material("alice-locked.key"),
                    password: "secret")) == "CN=alice")
        #expect(try await clientError { _ = try await name(nil) }.status == 400)
        let broken: [ClientIdentity] = [
            .pem(certificate: alice, key: Self.material("bob.key")),
            .pem(certificate: alice, key: Self.material("alice-locked.key")),
            .pkcs12(Self.material("bob.p12"), password: "wrong"),
            .pkcs12(.data(Data()), password: ""),
        ]
        for identity in broken {
            let error = try await clientError { _ = try await name(identity) }
            #expect(error.kind == .tls, "\(error)")
        }
    }

    @Test func anotherOriginSeesTheCertificateOnlyIfTold() async throws {
        let client = RealServers.nginx {
            $0.tls.identity = .pkcs12(Self.material("bob.p12"), password: "secret")
        }
        let address = RealServers.address("NGINX_MUTUAL")
        #expect(
            try await clientError { try await client.send(Endpoint<Void>(.get, url: address)) }
                .status == 400)
        await client.update { $0.tls.identity?.otherOrigins = [Origin(address)!] }
        #expect(try await client.send(Endpoint<String>(.get, url: address)) == "CN=bob")
    }

    @Test func aMinimumVersion() async throws {
        let client = RealServers.nginx("TLS12")
        #expect(try await client.send(Endpoint<String>.get()) == "TLSv1.2")
        await client.update { $0.tls.minimumVersion = .tls13 }
        #expect(try await clientError { try await client.send(Endpoint<Void>.get()) }.kind == .tls)
        try await client.send(
            Endpoint<Void>(.get, url: RealServers.address("NGINX_HTTP2").appending(path: "peer")))
    }
}
#endif
