import ErrandCore

/// Something that a test waited for did not happen, or a test server could not start.
public struct TestKitError: Error, CustomStringConvertible {
    public let description: String
}

/// Waits in real time until `condition` holds, and throws if it still does not after `timeout`.
package nonisolated(nonsending) func waitUntil(
    _ what: String, timeout: Duration = .seconds(120), _ condition: () throws -> Bool
) async throws {
    let deadline: ContinuousClock.Instant = .now + timeout.clamped
    while try !condition() {
        guard .now < deadline else {
            throw TestKitError(description: "Waited \(timeout.readable) in vain until \(what).")
        }
        try await Task.sleep(for: .milliseconds(2))
    }
}
