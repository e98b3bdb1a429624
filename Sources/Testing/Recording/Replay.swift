import ErrandCore
import ErrandSerializers
import Foundation

/// What a request must share with a recorded one, besides its method, path, query and
/// `Range`.
public struct ReplayMatching: OptionSet, Sendable {
    public let rawValue: Int

    public init(rawValue: Int) {
        self.rawValue = rawValue
    }

    /// The scheme, host and port.
    public static let origin: ReplayMatching = ReplayMatching(rawValue: 1)
    /// The body, if it was recorded and is not multipart. JSON and forms may differ in layout.
    public static let body: ReplayMatching = ReplayMatching(rawValue: 2)
}

extension StubTransport {
    /// Makes a transport that replays a HAR file from a ``Recorder``, a browser or a proxy.
    ///
    /// Equal requests get their recorded replies in order, and then the last one again. A value that
    /// was removed as a secret matches any value.
    public init(replaying file: URL, matching: ReplayMatching = [.origin, .body]) throws {
        let archive: HAR
        do {
            archive = try JSONCoder().decode(HAR.self, from: Data(contentsOf: file))
        } catch {
            throw TestKitError(
                description:
                    "Could not read \(file.path.quoted) as a HAR file: \(ClientError.describe(error))"
            )
        }
        var order: [RecordedShape] = []
        var replies: [RecordedShape: [HAR.Entry]] = [:]
        for entry in archive.log.entries {
            // Browsers also list data:, blob: and WebSocket URLs, which have no shape.
            for shape in RecordedShape(entry.request, matching)?.variants ?? [] {
                if replies[shape] == nil { order.append(shape) }
                replies[shape, default: []].append(entry)
            }
        }
        // The last stub that matches wins: the most exact, and of those the first recorded.
        let stubs = order.reversed().sorted { $0.exactness < $1.exactness }.map { shape in
            let entries = replies[shape] ?? []
            return Stub(
                label:
                    "\(shape.method) \(SecretNames.standard.redact(url: entries[0].request.url))",
                matches: shape.matches, difference: shape.difference,
                respond: { request, uses in
                    try entries[min(uses, entries.count - 1)].reply(to: request)
                })
        }
        self.init(stubs: stubs, clock: SystemClock(), fallback: nil)
    }
}
