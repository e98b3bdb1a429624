import ErrandCore
import Foundation

extension Client {
    /// Sends an endpoint whose reply is JSON Lines or one JSON array, and lends the elements to
    /// `read` as they arrive. The media type says which it is, or else the first character does.
    ///
    /// The endpoint's result type is that of one element. Leaving the closure ends the transfer.
    public nonisolated(nonsending) func elements<Element, Result>(
        _ endpoint: Endpoint<Element>,
        _ read: nonisolated(nonsending) (ElementStream<Element>) async throws -> Result
    ) async throws -> Result {
        try await elements(endpoint, choosingFraming: Self.framing(for:), read)
    }

    private static func framing(for head: HTTPResponse.Head) -> any Framing {
        let essence = head.headers.mediaType?.essence ?? ""
        let isLines = ["ndjson", "jsonl", "jsonlines", "json-seq", "stream+json"].contains(
            where: essence.hasSuffix)
        if isLines || head.status == 204 { return JSONLinesFraming() }
        return head.headers.mediaType?.isJSON == true ? JSONArrayFraming() : SniffedFraming()
    }
}

/// For a reply whose label says nothing, such as a file from a bucket.
private struct SniffedFraming: Framing {
    private var chosen: (any Framing)?

    var mediaType: MediaType? { .json }

    mutating func nextFrame(from buffer: inout Data, isAtEnd: Bool) throws -> Data? {
        if chosen == nil {
            guard buffer.dropByteOrderMark(isAtEnd: isAtEnd) else { return nil }
            buffer = buffer.drop(while: \.isJSONSpace)
            guard let first = buffer.first else { return nil }
            chosen = first == UInt8(ascii: "[") ? JSONArrayFraming() : JSONLinesFraming()
        }
        return try chosen?.nextFrame(from: &buffer, isAtEnd: isAtEnd)
    }
}
