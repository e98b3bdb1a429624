import ErrandCore
import Foundation

/// Large items as plain files that a player can open. The least recently used go first.
final class MediaFolder: Sendable {
    let maxBytes: Int
    private let url: URL
    private let isTemporary: Bool
    /// How much may be written before the folder is measured again.
    private let allowance: Locked<Int64> = Locked(0)

    init(_ url: URL?, maxBytes: Int) {
        self.maxBytes = maxBytes
        isTemporary = url == nil
        self.url =
            url
            ?? FileManager.default.temporaryDirectory.appendingPathComponent(
                "errand-media-\(UUID().uuidString)")
    }

    deinit {
        if isTemporary { removeAll() }
    }

    /// Players go by a file's extension, so a plain one is kept.
    func place(for key: String, like source: URL) -> URL {
        let suffix: String = source.pathExtension
        let isPlain: Bool =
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

    /// Makes room after a download to `file`. Measuring the folder after each of thousands would take
    /// quadratic time, so it waits until the folder may be full, or has grown by a tenth of its limit.
    func trim(afterWriting file: URL, keeping kept: @autoclosure () -> Set<String>) {
        var status = stat()
        // A failed download may have left a part of any size.
        let size = stat(file.path, &status) == 0 ? Int64(status.st_size) : .max
        let isDue = allowance.withLock { allowance in
            allowance = max(allowance - size, 0)
            return allowance == 0
        }
        guard isDue else { return }
        let room = Int64(max(maxBytes, 0)) - trim(keeping: kept())
        _ = allowance.exchange(max(min(room, Int64(maxBytes / 10)), 0))
    }

    /// Parts of downloads count too, so that abandoned ones cannot fill the disk. It returns the size
    /// of what is left.
    private func trim(keeping kept: Set<String>) -> Int64 {
        let names: [String] = (try? FileManager.default.contentsOfDirectory(atPath: url.path)) ?? []
        let files: [(name: String, size: Int64, used: Date)] = names.map { name in
            let path: String = url.appendingPathComponent(name).path
            let attributes: [FileAttributeKey: Any] =
                (try? FileManager.default.attributesOfItem(atPath: path)) ?? [:]
            return (
                name, (attributes[.size] as? NSNumber)?.int64Value ?? 0,
                attributes[.modificationDate] as? Date ?? .distantPast
            )
        }
        var total: Int64 = files.reduce(0) { $0 + $1.size }
        for file in files.sorted(by: { $0.used < $1.used })
        where total > maxBytes && !kept.contains(file.name.cut(at: ".").before) {
            unlink(url.appendingPathComponent(file.name).path)
            total -= file.size
        }
        return total
    }

    func removeAll() {
        try? FileManager.default.removeItem(at: url)
    }
}
