#if os(Linux)
import ErrandFaults
import Foundation

/// A name server on 127.0.0.1 that holds every query until it is told to answer.
final class SilentResolver {
    private let socket: BoundSocket
    private var queries: [(sender: sockaddr, bytes: [UInt8])] = []
    private var names: Set<ArraySlice<UInt8>> = []

    init() throws {
        socket = try BoundSocket(SOCK_DGRAM, port: 53)
    }

    /// How many names have been asked for.
    func askers() -> Int {
        receive()
        return names.count
    }

    /// How many look-ups have their socket open: the namespace's UDP sockets, but for this one.
    func waiting() throws -> Int {
        try String(contentsOfFile: "/proc/self/net/udp", encoding: .utf8)
            .split(separator: "\n").dropFirst().count - 1
    }

    /// Answers that no such name exists.
    func denyAll() {
        receive()
        while var query = queries.popLast() {
            (query.bytes[2], query.bytes[3]) = (0x81, 0x83)
            sendto(
                socket.descriptor, query.bytes, query.bytes.count, 0, &query.sender,
                socklen_t(MemoryLayout<sockaddr>.size))
        }
    }

    private func receive() {
        while true {
            var (sender, size) = (sockaddr(), socklen_t(MemoryLayout<sockaddr>.size))
            var bytes = [UInt8](repeating: 0, count: 512)
            let count = recvfrom(
                socket.descriptor, &bytes, 512, Int32(MSG_DONTWAIT), &sender, &size)
            guard count > 12 else { return }
            queries.append((sender, Array(bytes[..<count])))
            names.insert(bytes[12...].prefix { $0 != 0 })
        }
    }
}
#endif
