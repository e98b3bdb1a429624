import Foundation

/// Files for the parsers that read only from the disk. scripts/fuzz deletes them.
enum Scratch {
    static let folder: URL = FileManager.default.temporaryDirectory
        .appending(path: "errand-fuzz-\(getpid())")

    static func file(_ name: String, holding data: Data) throws -> URL {
        let file = folder.appending(path: name)
        try FileManager.default.createDirectory(
            at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
        // Some file systems flush a file that is truncated and written again.
        unlink(file.path)
        try data.write(to: file)
        return file
    }
}
