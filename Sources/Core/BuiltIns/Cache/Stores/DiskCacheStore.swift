import ErrandZlib
import Foundation

/// A store with one file a key, which forgets the least recently used first.
///
/// There is no index to damage or to lock, so several processes can share the folder. A file that
/// is torn, or is not this key's, reads as nothing.
public final class DiskCacheStore: CacheStore {
    private struct Usage {
        /// Nil until the folder has been measured.
        var measured: Int64?
        var writtenSince: Int64 = 0
    }

    private struct File {
        let path: String
        let size: Int64
        let used: (Int, Int)
    }

    private static let magic: Data = Data("ERRANDC1".utf8)
    private static let headSize: Int = 52

    /// The most that its files take, each counted in whole blocks of 4 KiB.
    public let maxBytes: Int
    /// Nil if the directory is not a file URL, which leaves the store empty.
    private let folder: String?
    private let usage: Locked<Usage> = Locked(Usage())
    private let queue: DispatchQueue = DispatchQueue(label: "errand.cache")

    /// Makes a store in the folder `errand-cache` under `directory`, and touches nothing else there.
    public init(directory: URL, maxBytes: Int = 256 << 20) {
        folder = directory.isFileURL ? directory.appending(path: "errand-cache").path : nil
        self.maxBytes = min(max(maxBytes, 0), .max / 2)
    }

    /// How much of ``maxBytes`` is in use. This reads the whole folder.
    public var byteCount: Int {
        get async { await queue.perform { Int(clamping: self.files().reduce(0) { $0 + $1.size }) } }
    }

    @concurrent public func data(for key: String) async -> Data? {
        guard let (digest, path): (Data, String) = address(of: key),
            let file: Data = try? PrivateFile.read(path, limit: maxBytes, usedAt: Date()),
            file.count >= Self.headSize
        else { return nil }
        let payload: Data = file.dropFirst(Self.headSize)
        return file.starts(with: Self.head(digest, payload)) ? Data(payload) : nil
    }

    public func store(_ data: Data, for key: String) async {
        guard let (digest, path): (Data, String) = address(of: key) else { return }
        await queue.perform { [self] in
            let size: Int64 = Self.blocks(Int64(Self.headSize + data.count))
            guard size <= maxBytes,
                (try? PrivateFile.write(Self.head(digest, data), data, to: path, isDurable: false))
                    != nil
            else {
                // What is there is out of date now.
                try? PrivateFile.remove(path)
                return
            }
            PrivateFile.touch(path, at: Date())
            noteWrite(of: size)
        }
    }

    public func remove(_ key: String) async {
        guard let path: String = address(of: key)?.path else { return }
        await queue.perform { try? PrivateFile.remove(path) }
    }

    public func removeAll() async {
        await queue.perform { self.trim(to: 0, ifOver: 0) }
    }

    private func address(of key: String) -> (digest: Data, path: String)? {
        let digest: Data = Hashes.sha256(Data(key.utf8))
        return folder.map { (digest, $0 + "/" + digest.hex) }
    }

    private static func head(_ digest: Data, _ payload: Data) -> Data {
        let checksum: UInt = payload.withUnsafeBytes {
            crc32_z(0, $0.baseAddress?.assumingMemoryBound(to: UInt8.self), $0.count)
        }
        var head: Data = magic + digest
        head.append(bigEndian: UInt64(payload.count))
        head.append(bigEndian: UInt32(truncatingIfNeeded: checksum))
        return head
    }

    private static func blocks(_ size: Int64) -> Int64 {
        (min(size, .max / 4096) + 4095) / 4096 * 4096
    }

    /// Measures the folder once for each tenth of the limit that is written, which keeps the cost
    /// of a write constant on average, and notices what other processes have added.
    private func noteWrite(of size: Int64) {
        let (limit, tenth): (Int64, Int64) = (Int64(maxBytes), Int64(maxBytes / 10))
        let isDue: Bool = usage.withLock { usage in
            usage.writtenSince += size
            guard let measured: Int64 = usage.measured else { return true }
            return usage.writtenSince > tenth || measured + usage.writtenSince > limit
        }
        // Trimming never takes the entry that was just written.
        if isDue { trim(to: max(limit - tenth, size), ifOver: limit - tenth / 2) }
    }

    private func trim(to target: Int64, ifOver threshold: Int64) {
        let files: [File] = files()
        var total: Int64 = files.reduce(0) { $0 + $1.size }
        if total > threshold {
            for file: File in files.sorted(by: { $0.used < $1.used }) where total > target {
                if (try? PrivateFile.remove(file.path)) != nil { total -= file.size }
            }
        }
        _ = usage.exchange(Usage(measured: total))
    }

    /// The entries, and the temporary files that killed writers left, which age out like them.
    private func files() -> [File] {
        guard let folder,
            let names: [String] = try? FileManager.default.contentsOfDirectory(atPath: folder)
        else { return [] }
        return names.compactMap { (name: String) in
            let path: String = folder + "/" + name
            var status: stat = stat()
            guard name.utf8.prefix(while: \.isHexDigit).count == 64, lstat(path, &status) == 0
            else { return nil }
            #if canImport(Darwin)
            let time: timespec = status.st_mtimespec
            #else
            let time: timespec = status.st_mtim
            #endif
            let size: Int64 = Self.blocks(max(Int64(status.st_size), 1))
            return File(path: path, size: size, used: (time.tv_sec, time.tv_nsec))
        }
    }
}
