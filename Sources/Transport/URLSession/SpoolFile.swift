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
        let descriptor: Int32 = open(url.path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0o600)
        guard descriptor >= 0 else { throw ClientError.file("create", url.path) }
        defer { closeDescriptor(descriptor) }
        do {
            for try await chunk: Data in body {
                guard writeAll(chunk, to: descriptor) else {
                    throw ClientError.file("write", url.path)
                }
            }
        } catch {
            throw ClientError.wrapping(error, as: .body, "the request's body failed")
        }
    }

    deinit {
        unlink(url.path)
    }
}
