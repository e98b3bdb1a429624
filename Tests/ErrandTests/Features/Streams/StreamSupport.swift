import Errand
import ErrandTesting
import Foundation
import Testing

/// What a loop got, and the error that ended it.
struct Outcome<Value: Equatable>: Equatable {
    var values: [Value] = []
    var failure: String?
}

func clientStreaming(
    _ chunks: [Data], headers: HTTPHeaders = [:], _ configure: Configure = { _ in }
) -> Client {
    .test(
        url("https://h"),
        transport: StubTransport { _ in
            HTTPResponse(status: 200, headers: headers, body: .oneShot(chunks))
        }, configure)
}

/// Reads `text` whole, split in two at each byte, byte by byte, and all that again under gzip. It
/// checks that the outcomes are equal, and returns the one.
func atEverySplit<Value>(
    _ text: String, type: String? = nil, limit: Int = 1000,
    read: (Client, inout [Value]) async throws -> Void
) async throws -> Outcome<Value> {
    var outcomes: [Outcome<Value>] = []
    for isCompressed in [false, true] {
        let data = isCompressed ? try Data(text).gzipped() : Data(text)
        var headers = HTTPHeaders()
        headers["Content-Type"] = type
        headers["Content-Encoding"] = isCompressed ? "gzip" : nil
        for chunks in (0...data.count).map({ [data.prefix($0), data.dropFirst($0)] }) + [
            data.map { Data([$0]) }
        ] {
            var outcome = Outcome<Value>()
            do {
                try await read(
                    clientStreaming(chunks, headers: headers) { $0.limits.elementBytes = limit },
                    &outcome.values)
            } catch let error as ClientError {
                outcome.failure = "\(error.kind): \(error.message)"
            }
            outcomes.append(outcome)
        }
    }
    #expect(outcomes.first { $0 != outcomes[0] } == nil)
    return outcomes[0]
}

extension ScriptedReply {
    static func events(_ text: String, framing: Framing = .chunked) -> ScriptedReply {
        ScriptedReply(
            headers: ["Content-Type": "text/event-stream"], body: Data(text), framing: framing)
    }
}
