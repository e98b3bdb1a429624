import Errand
import Foundation

/// A client for an API in the style of a language model's. It throws `ChatError` or
/// `CancellationError`.
struct ChatClient: Sendable {
    private let client: Client

    init(baseURL: URL, apiKey: String) {
        client = Client(baseURL: baseURL) {
            $0.authentication = .apiKey(apiKey, header: "X-Api-Key")
            $0.keys = .snakeCase
            // A model can think for minutes before its first word.
            $0.timeouts.idle = .seconds(300)
        }
    }

    /// Hands over the answer piece by piece. If it breaks off, the pieces so far come first.
    func answer(_ prompt: Prompt, onText: (String) -> Void) async throws {
        // The key lets a POST be retried, as long as its answer has not begun.
        let endpoint: Endpoint<Delta> = Endpoint(.post, "v1/answers").body(prompt)
            .idempotencyKey(UUID().uuidString)
        // Pings are skipped. Without the marker, a cut answer would look whole.
        let options = EventOptions(names: ["delta"], endMarker: .event("done"))
        do {
            try await client.events(endpoint, options: options) { events in
                for try await event in events { onText(event.value.text) }
            }
        } catch let error as ClientError {
            throw ChatError(error)
        }
    }

    /// Sends a file without reading it into memory. `progress` is called on any thread.
    func upload(_ file: URL, progress: @escaping TransferProgress.Handler) async throws
        -> StoredFile
    {
        let endpoint: Endpoint<StoredFile> = Endpoint(.post, "v1/files")
            .field("purpose", "context").part("file", file: file)
        do {
            return try await client.upload(endpoint, progress: progress)
        } catch let error as ClientError {
            throw ChatError(error)
        }
    }
}
