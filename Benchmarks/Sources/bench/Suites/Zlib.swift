import ErrandZlib
import Foundation

/// Gzip in one call of zlib, into a buffer that is known to be large enough: the limit for any
/// streaming code on the same library.
enum Zlib {
    private static let gzipWindow: Int32 = 31
    private static let streamSize: Int32 = Int32(MemoryLayout<z_stream>.size)

    static func inflate(_ input: Data, size: Int) throws -> Data {
        try run(input, room: size) { (stream: z_streamp) in
            inflateInit2_(stream, gzipWindow, ZLIB_VERSION, streamSize)
            defer { inflateEnd(stream) }
            return ErrandZlib.inflate(stream, Z_FINISH)
        }
    }

    static func deflate(_ input: Data) throws -> Data {
        try run(input, room: input.count) { (stream: z_streamp) in
            deflateInit2_(
                stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzipWindow, 8, Z_DEFAULT_STRATEGY,
                ZLIB_VERSION, streamSize)
            defer { deflateEnd(stream) }
            return ErrandZlib.deflate(stream, Z_FINISH)
        }
    }

    private static func run(_ input: Data, room: Int, _ work: (z_streamp) -> Int32) throws -> Data {
        var output = Data(count: room)
        var stream = z_stream()
        let status = input.withUnsafeBytes { (source: UnsafeRawBufferPointer) in
            output.withUnsafeMutableBytes { (target: UnsafeMutableRawBufferPointer) in
                stream.next_in = .init(mutating: source.bindMemory(to: UInt8.self).baseAddress)
                stream.avail_in = uInt(source.count)
                stream.next_out = target.bindMemory(to: UInt8.self).baseAddress
                stream.avail_out = uInt(room)
                return work(&stream)
            }
        }
        try require(status == Z_STREAM_END, "zlib finishes in one call")
        return output.prefix(Int(stream.total_out))
    }
}
