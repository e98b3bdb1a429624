extension HTTPHeaders {
    /// The codings that make a body unreadable until they are undone. Some servers put other words
    /// in `Content-Encoding`, such as a charset, and those bodies are plain.
    private static let compressions: Set<String> = [
        "gzip", "x-gzip", "deflate", "br", "zstd", "compress", "x-compress", "dcb", "dcz", "bzip2",
        "xz", "lzma", "lz4", "snappy",
    ]

    /// The body's codings, in the order in which they were applied.
    package var contentCodings: [String] {
        tokens(in: "Content-Encoding").filter { $0 != "identity" }
    }

    /// Whether the body cannot be read as it is.
    package var isCompressed: Bool { contentCodings.contains(where: Self.compressions.contains) }

    /// Throws if the body is compressed, beyond its first `kept` codings.
    package func checkDecompressed(keeping kept: Int = 0) throws(ClientError) {
        guard contains("Content-Encoding") else { return }
        let codings = contentCodings.dropFirst(kept)
        guard codings.contains(where: Self.compressions.contains) else { return }
        let names = codings.joined(separator: ", ").quoted
        throw ClientError(
            .compression, "the response's Content-Encoding, \(names), cannot be read")
    }
}
