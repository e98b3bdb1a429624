#if os(Linux)
import Errand
import ErrandFaults
import Foundation

/// The fault server in a second process, so that what this one holds is the client's alone.
struct ServerProcess {
    let main: URL
    let spoiled: URL
    private let child: Child
    private let lifeline = Pipe()

    init(calls: Int) throws {
        let output = Pipe()
        child = try Child(
            ["/proc/\(getpid())/exe", "--serve", String(calls)],
            streams: [
                lifeline.fileHandleForReading.fileDescriptor,
                output.fileHandleForWriting.fileDescriptor,
            ])
        try output.fileHandleForWriting.close()
        let addresses = String(decoding: output.fileHandleForReading.availableData, as: UTF8.self)
            .split(separator: " ").compactMap { URL(string: String($0)) }
        guard addresses.count == 2 else {
            throw ClientError(.transport, "the server did not start")
        }
        (main, spoiled) = (addresses[0], addresses[1])
    }

    /// The child's side. It ends with its input, and so with its parent, however that ends.
    static func serve(calls: Int) throws {
        let server = try FaultServer(calls: calls)
        try FileHandle.standardOutput.write(
            contentsOf: Data("\(server.main.url) \(server.spoiled.url)".utf8))
        withExtendedLifetime(server) { _ = readLine() }
    }

    /// Stops the server, and returns how often each call reached it.
    func finish() async throws -> [UInt8] {
        let client = Client(baseURL: main) {
            ($0.logging, $0.proxy, $0.limits.responseBytes) = (.off, .direct, .max)
        }
        let arrivals = try await client.send(Endpoint<Data>(.get, "arrivals"))
        try lifeline.fileHandleForWriting.close()
        try await child.wait()
        return Array(arrivals)
    }
}
#endif
