#if os(Linux)
import Foundation
import Testing

/// Runs a shell script in which `$0` is the probe program, and returns the lines that it prints.
func probe(_ script: String, _ arguments: String...) async throws -> [String] {
    let folder = try TemporaryFolder()
    let output = try folder.file("output")
    let program = URL(
        fileURLWithPath: try FileManager.default.destinationOfSymbolicLink(atPath: "/proc/self/exe")
    )
    .deletingLastPathComponent().appending(path: "errand-probe")
    let padded = arguments + ["", "", ""]
    _ = try await run(
        "bash", "-c", "exec >'\(output.path)' 2>/dev/null; \(script)", program.path, padded[0],
        padded[1], padded[2])
    defer { withExtendedLifetime(folder) {} }
    return try Data(contentsOf: output).text.split(separator: "\n").map(String.init)
}

extension Trait where Self == ConditionTrait {
    static var namespaces: ConditionTrait {
        .enabled("This needs iproute2, and the right to make namespaces.") {
            try await run("bash", "-c", "unshare -rnm ip link >/dev/null 2>&1") == 0
        }
    }
}
#endif
