#if os(Linux)
import Foundation

/// A socket that is bound to 127.0.0.1, and does not listen.
package final class BoundSocket: Sendable {
    package let descriptor: Int32
    package let port: Int

    /// A server that sets `SO_REUSEADDR` can listen on the port, but the system gives it to nobody
    /// who asks for a free one.
    package init(_ type: __socket_type, port: UInt16 = 0) throws {
        let descriptor = socket(AF_INET, Int32(type.rawValue | SOCK_CLOEXEC.rawValue), 0)
        var address = sockaddr_in()
        (address.sin_family, address.sin_port) = (sa_family_t(AF_INET), port.bigEndian)
        address.sin_addr.s_addr = UInt32(0x7F00_0001).bigEndian
        var (size, yes) = (socklen_t(MemoryLayout<sockaddr_in>.size), Int32(1))
        let isBound = withUnsafeMutablePointer(to: &address) { pointer in
            pointer.withMemoryRebound(to: sockaddr.self, capacity: 1) {
                bind(descriptor, $0, size) == 0 && getsockname(descriptor, $0, &size) == 0
            }
        }
        guard isBound, setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &yes, 4) == 0 else {
            defer { close(descriptor) }
            throw POSIXError(POSIXErrorCode(rawValue: errno) ?? .EINVAL)
        }
        self.descriptor = descriptor
        self.port = Int(UInt16(bigEndian: address.sin_port))
    }

    deinit { close(descriptor) }
}
#endif
