#if os(Linux)
import ErrandTesting
import Foundation

/// A program that runs beside this one. Foundation's `Process` can crash while many descriptors are
/// open.
package struct Child: Sendable {
    /// A child that outlived its start with a copy of a socket would keep that connection open.
    private static let closeInherited = """
        for file in /proc/$$/fd/*; do n=${file##*/}; ((n < 3)) || exec {n}>&-; done; exec "$@"
        """

    private let id: pid_t

    /// `streams` become the child's standard input and output.
    package init(_ arguments: [String], streams: [Int32] = []) throws {
        var actions = posix_spawn_file_actions_t()
        posix_spawn_file_actions_init(&actions)
        defer { posix_spawn_file_actions_destroy(&actions) }
        for (number, stream) in streams.enumerated() {
            posix_spawn_file_actions_adddup2(&actions, stream, Int32(number))
        }
        // The threads that run tasks block most signals, and a child would inherit that.
        var (attributes, none) = (posix_spawnattr_t(), sigset_t())
        posix_spawnattr_init(&attributes)
        defer { posix_spawnattr_destroy(&attributes) }
        sigemptyset(&none)
        posix_spawnattr_setsigmask(&attributes, &none)
        posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGMASK))

        let environment = ProcessInfo.processInfo.environment.map { strdup("\($0)=\($1)") }
        let words = (["bash", "-c", Self.closeInherited, "child"] + arguments).map { strdup($0) }
        defer { for word in words + environment { free(word) } }
        var id: pid_t = 0
        let code = posix_spawnp(
            &id, "bash", &actions, &attributes, words + [nil], environment + [nil])
        guard code == 0 else { throw POSIXError(POSIXErrorCode(rawValue: code) ?? .ENOENT) }
        self.id = id
    }

    /// Not for use after ``wait()``, when the id may be another process's.
    package func signal(_ number: Int32) {
        kill(id, number)
    }

    package func wait() async throws {
        try await waitUntil("process \(id) exits") { waitpid(id, nil, WNOHANG) != 0 }
    }
}
#endif
