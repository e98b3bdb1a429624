#if os(Linux)
import ErrandHTTP

/// The lines of libcurl's trace that show a request was never processed (RFC 9113 section 8.7).
///
/// Servers retire HTTP/2 connections as a matter of course, nginx after 1,000 requests, and the
/// POSTs in flight then may safely go out again. libcurl reports this nowhere else. A line that it
/// words differently is ignored, and the request just counts as sent.
enum HTTP2Trace: Equatable {
    /// libcurl is choosing a connection, and knows that the server speaks HTTP/2.
    case multiplexes
    case opened(Int)
    case refused
    /// The connection died, and libcurl is looking for another.
    case left
    /// The server ended the TLS session.
    case closed
    case goAway(lastStream: Int)

    init?(_ line: UnsafeRawBufferPointer) {
        var rest = line[...]
        func skip(_ text: StaticString) -> Bool {
            guard text.withUTF8Buffer({ rest.starts(with: $0) }) else { return false }
            rest = rest.dropFirst(text.utf8CodeUnitCount)
            return true
        }
        func number() -> Int? {
            let digits = rest.prefix(while: \.isDigit)
            rest = rest.dropFirst(digits.count)
            return Int(String(decoding: digits, as: UTF8.self))
        }
        if skip("Using Stream ID: "), let stream = number() {
            // Older versions print hexadecimal. That reads as too low, which errs towards "sent".
            self = .opened(stream)
        } else if skip("[HTTP/2] [") {
            guard let stream = number(), skip("] OPENED") else { return nil }
            self = .opened(stream)
        } else if skip("received GOAWAY, error=") || skip("recveived GOAWAY, error=") {
            guard number() != nil, skip(", last_stream="), let last = number() else { return nil }
            self = .goAway(lastStream: last)
        } else if skip("Found bundle for host") {
            rest = rest.drop { $0 != UInt8(ascii: "[") }
            guard skip("[can multiplex]") else { return nil }
            self = .multiplexes
        } else if skip("REFUSED_STREAM, retrying") {
            self = .refused
        } else if skip("Connection died, retrying") {
            self = .left
        } else if skip("TLSv1.3 (IN), TLS alert, close notify")
            || skip("TLSv1.2 (IN), TLS alert, close notify")
        {
            self = .closed
        } else {
            return nil
        }
    }
}

/// Tells open connections apart.
struct ConnectionID: Hashable {
    let remote: String?
    let ports: SIMD2<Int32>
}
#endif
