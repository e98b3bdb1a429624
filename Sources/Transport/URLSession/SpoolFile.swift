import ErrandCore
import Foundation

/// A body copied to a private temporary file, which is deleted when this is released.
///
/// URLSession reads a stream only from an `InputStream`, and no way to feed one from async code
/// works on both Apple platforms and Linux.
final class SpoolFile: Sendable {
    let url: URL = FileManager.default.temporaryDirectory
        .appendingPathComponent("errand-upload-\(UUID().uuidString)")

    init(_ body: HTTPBody) async throws {
        try await body.write(to: url)
    }

    deinit {
        unlink(url.path)
    }
}
