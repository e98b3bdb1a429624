import ErrandTesting
import Foundation

/// Runs a program and returns its wait status. Foundation's `Process` can crash on Linux while many
/// descriptors are open.
func run(_ arguments: String...) async throws -> Int32 {
    let environment = ProcessInfo.processInfo.environment.map { strdup("\($0)=\($1)") }
    let words = arguments.map { strdup($0) }
    defer { for word in words + environment { free(word) } }
    var process: pid_t = 0
    guard posix_spawnp(&process, arguments[0], nil, nil, words + [nil], environment + [nil]) == 0
    else {
        throw POSIXError(.ENOENT)
    }
    var status: Int32 = -1
    try await waitUntil("\(arguments[0]) exits") { waitpid(process, &status, WNOHANG) != 0 }
    return status
}
