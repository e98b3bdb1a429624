import Foundation

/// The system's `close`, for types that have a `close` of their own.
package func closeDescriptor(_ descriptor: Int32) {
    _ = close(descriptor)
}

/// Writes all of `data` to a file. When it returns false, `errno` says why.
package func writeAll(_ data: Data, to descriptor: Int32) -> Bool {
    data.withUnsafeBytes { (bytes: UnsafeRawBufferPointer) in
        var offset: Int = 0
        while offset < bytes.count {
            let count: Int = write(
                descriptor, bytes.baseAddress?.advanced(by: offset),
                min(bytes.count - offset, 1 << 30))
            if count < 0, errno != EINTR { return false }
            offset += max(count, 0)
        }
        return true
    }
}
