import Foundation

/// Stops with a signal, on which libFuzzer saves the input.
func fail(_ message: String, file: StaticString = #fileID, line: UInt = #line) -> Never {
    FileHandle.standardError.write(Data("FINDING at \(file):\(line): \(message)\n".utf8))
    abort()
}

func expect(
    _ holds: Bool, _ property: @autoclosure () -> String, file: StaticString = #fileID,
    line: UInt = #line
) {
    if !holds { fail(property(), file: file, line: line) }
}

func expectEqual<Value: Equatable>(
    _ found: Value, _ wanted: Value, file: StaticString = #fileID, line: UInt = #line
) {
    guard found != wanted else { return }
    fail(
        "\(String(reflecting: found)) is not \(String(reflecting: wanted))", file: file, line: line)
}
