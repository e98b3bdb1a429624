#if os(Linux)
import ErrandFaults
import ErrandTesting
import Foundation

/// An nginx that one test may reload and stop. It speaks TLS, in front of another server.
final class OwnNginx {
    private let folder: TemporaryFolder
    /// Keeps the port from other tests while nginx is down.
    private let reservation: BoundSocket
    private var process: Child?

    init(before backend: URL, http2: Bool = true) throws {
        folder = try TemporaryFolder()
        reservation = try BoundSocket(SOCK_STREAM)
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map { "\($0)_temp_path \($0);" }.joined(separator: " ")
        let configuration = """
            daemon off;
            \(getuid() == 0 ? "user root;" : "")
            pid nginx.pid;
            events { worker_connections 1024; }
            http {
                \(temporary)
                log_format calls '$request_method $uri';
                access_log access.log calls;
                server {
                    listen 127.0.0.1:\(reservation.port) ssl \(http2 ? "http2" : "");
                    ssl_certificate \(RealServers.file("server.pem").path);
                    ssl_certificate_key \(RealServers.file("server.key").path);
                    add_header X-Worker $pid;
                    location / { proxy_pass \(backend); proxy_next_upstream off; }
                }
            }
            """
        _ = try folder.file("nginx.conf", Data("error_log error.log;\n" + configuration))
    }

    deinit { process?.signal(SIGTERM) }

    var address: URL { url("https://127.0.0.1:\(reservation.port)") }

    func start() throws {
        process = try Child(["nginx", "-p", folder.url.path, "-c", "nginx.conf", "-e", "error.log"])
    }

    /// The old worker finishes its streams and retires its connections.
    func reload() {
        process?.signal(SIGHUP)
    }

    /// Drops whatever is in flight.
    func stop() async throws {
        guard let running = process else { return }
        process = nil
        running.signal(SIGTERM)
        try await running.wait()
    }

    /// The number of the order in each POST of the access log.
    func loggedPosts() throws -> [Int] {
        try Data(contentsOf: folder.file("access.log")).text.split(separator: "\n")
            .filter { $0.hasPrefix("POST ") }.compactMap { Order(path: $0.dropFirst(5))?.number }
    }
}
#endif
