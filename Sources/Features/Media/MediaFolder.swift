import ErrandCore
import Foundation

/// Large items as plain files that a player can open. The least recently used go first.
final class MediaFolder: Sendable {
    let maxBytes: Int
    private let url: URL
    private let isTemporary: Bool
    /// Parts of downloads count too, so that abandoned ones cannot fill the disk.
    private let bounded: BoundedFolder

    init(_ url: URL?, maxBytes: Int) {
        self.maxBytes = maxBytes
        isTemporary = url == nil
        self.url =
            url
            ?? FileManager.default.temporaryDirectory.appendingPathComponent(
                "errand-media-\(UUID().uuidString)")
        bounded = BoundedFolder(path: self.url.path, limit: maxBytes)
    }

    deinit {
        if isTemporary { removeAll() }
    }

    /// Players go by a file's extension, so a plain one is kept.
    func place(for key: String, like source: URL) -> URL {
        let suffix = source.pathExtension
        let isPlain =
            (1...5).contains(suffix.utf8.count)
            && suffix.utf8.allSatisfy { $0.isLetter || $0.isDigit }
        return url.appendingPathComponent(isPlain ? "\(key).\(suffix)" : key)
    }

    /// Whether the file is there. If so, it now counts as just used.
    func use(_ file: URL) -> Bool {
        utimes(file.path, nil) == 0
    }

    func prepare() {
        try? FileManager.default.createDirectory(
            at: url, withIntermediateDirectories: true, attributes: [.posixPermissions: 0o700])
    }

    /// Makes room after a download to `file`, and spares the items whose keys `isKept` names.
    func trim(afterWriting file: URL, keeping isKept: (String) -> Bool) {
        var status = stat()
        // A failed download may have left a part of any size.
        let size = stat(file.path, &status) == 0 ? Int64(status.st_size) : .max
        bounded.noteWrite(of: size) { isKept($0.cut(at: ".").before) }
    }

    func removeAll() {
        try? FileManager.default.removeItem(at: url)
    }
}
