import Foundation

/// Inflates a body one bounded chunk at a time, so that the reader's limit holds against a bomb.
struct InflatingSource: BodySource {
    private struct State {
        var stream: ZlibStream?
        var input: Data = Data()

        /// Nil when more input is needed.
        mutating func output(isGzip: Bool) throws -> Data? {
            if stream == nil {
                guard input.count >= 2 else { return nil }
                stream = try ZlibStream(isGzip ? .inflateGzip : Self.deflateMode(input))
            }
            while let stream {
                if stream.isAtEnd {
                    // Archivers pad with zeros, and scripts print a line break after their output.
                    input = input.drop { $0 == 0 || $0 == 0x0A || $0 == 0x0D || $0.isBlank }
                    if input.isEmpty { return nil }
                    guard isGzip else {
                        throw ClientError(
                            .compression, "bytes follow the end of the deflate stream")
                    }
                    stream.restart()
                }
                let chunk = try stream.step(&input)
                if !chunk.isEmpty { return chunk }
                if input.isEmpty { break }
            }
            return nil
        }

        /// `deflate` should have the zlib wrapper of RFC 1950, but some servers leave it out.
        private static func deflateMode(_ input: Data) -> ZlibStream.Mode {
            let header = input.prefix(2).reduce(0) { $0 << 8 | Int($1) }
            return header & 0x8F00 == 0x0800 && header % 31 == 0 ? .inflateZlib : .inflateRaw
        }
    }

    private let reader: BodyReader
    private let isGzip: Bool
    private let state: Locked<State> = Locked(State())

    init(_ reader: BodyReader, isGzip: Bool) {
        self.reader = reader
        self.isGzip = isGzip
    }

    func read() async throws -> Data? {
        while true {
            if let chunk = try state.withLock({ try $0.output(isGzip: isGzip) }) { return chunk }
            guard let input = try await reader.read() else { break }
            state.withLock { $0.input = $0.input.isEmpty ? input : $0.input + input }
        }
        guard state.withLock({ $0.stream?.isAtEnd ?? $0.input.isEmpty }) else {
            throw ClientError(
                .compression, "the \(isGzip ? "gzip" : "deflate") stream was cut before its end")
        }
        return nil
    }

    func close() {
        reader.close()
    }
}

/// Compresses a body with gzip as it is read.
struct DeflatingSource: BodySource {
    private let reader: BodyReader
    private let stream: Locked<ZlibStream>

    init(_ reader: BodyReader) throws {
        self.reader = reader
        stream = Locked(try ZlibStream(.deflateGzip))
    }

    func read() async throws -> Data? {
        if stream.withLock({ $0.isAtEnd }) { return nil }
        let input = try await reader.read()
        return try stream.withLock { try $0.compress(input ?? Data(), isLast: input == nil) }
    }

    func close() {
        reader.close()
    }
}

extension ZlibStream {
    func compress(_ data: Data, isLast: Bool) throws(ClientError) -> Data {
        var input = data
        var output = Data()
        while isLast ? !isAtEnd : !input.isEmpty { output += try step(&input, isLast: isLast) }
        return output
    }
}

extension HTTPBody {
    /// The body compressed with gzip. Bytes in memory stay so, and keep a known length.
    public func gzipped() throws -> HTTPBody {
        if let data { return HTTPBody(try ZlibStream(.deflateGzip).compress(data, isLast: true)) }
        return try transformed(length: nil) { try DeflatingSource($0) }
    }
}
