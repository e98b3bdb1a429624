import Foundation

/// Runs a program to its end, and returns what it printed.
@discardableResult
func command(_ words: [String]) throws -> String {
    let (process, output) = (Process(), Pipe())
    let ended = DispatchSemaphore(value: 0)
    (process.executableURL, process.arguments, process.standardOutput) = (
        URL(fileURLWithPath: "/usr/bin/env"), words, output
    )
    // `waitUntilExit` polls, which would be counted against the program.
    process.terminationHandler = { _ in ended.signal() }
    try process.run()
    let data = try output.fileHandleForReading.readToEnd() ?? Data()
    ended.wait()
    try require(process.terminationStatus == 0, "\(words.joined(separator: " ")) succeeds")
    return String(decoding: data, as: UTF8.self)
}

/// What processes have used so far.
enum Usage {
    static var cpuSeconds: Double { cpuSeconds(of: 0) }

    /// Of the programs that this process has run to their end.
    static var childrenCPUSeconds: Double { cpuSeconds(of: -1) }

    /// Unlike `getrusage`, this leaves out the parent's memory from before `exec`. Linux only.
    static var peakResidentBytes: Int64? {
        (try? String(contentsOfFile: "/proc/self/status", encoding: .utf8))?
            .split(separator: "\n").first { $0.hasPrefix("VmHWM") }
            .flatMap { Int64($0.filter(\.isNumber)) }.map { $0 * 1024 }
    }

    private static func cpuSeconds(of who: Int32) -> Double {
        var usage = rusage()
        getrusage(who, &usage)
        return [usage.ru_utime, usage.ru_stime].reduce(0) {
            $0 + Double($1.tv_sec) + Double($1.tv_usec) / 1e6
        }
    }
}
