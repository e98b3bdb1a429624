import Allocations
import Foundation

/// One way to do a case's work.
struct Route {
    let name: String

    /// The ratio that this route is meant to reach.
    let target: Double?

    /// Does the work a number of times.
    let run: (Int) async throws -> Void

    init<Value>(_ name: String, target: Double? = nil, _ work: @escaping () throws -> Value) {
        self.name = name
        self.target = target
        run = { for _ in 0..<$0 { keep(try work()) } }
    }

    init<Value>(
        _ name: String, target: Double? = nil, awaiting work: @escaping () async throws -> Value
    ) {
        self.name = name
        self.target = target
        run = { for _ in 0..<$0 { keep(try await work()) } }
    }
}

/// Stops the optimizer from dropping a result.
@inline(never) @_optimize(none)
private func keep<Value>(_ value: Value) {}

struct Measurement: Encodable {
    let suite: String
    let name: String
    let route: String
    let microseconds: Double

    /// How many times faster than the case's first route.
    let ratio: Double
    let target: Double?
    let megabytesPerSecond: Double?
    let allocations: Int64?
    let peakHeapBytes: Int64?
    var peakResidentBytes: Int64?
}

/// Times the routes of a case by turns, so that a busy machine slows them all alike.
final class Harness {
    private static var secondsPerTurn: Double { 0.01 }

    let options: Options
    private var suite: String = ""
    private var results: [any Encodable] = []

    init(options: Options) {
        self.options = options
    }

    func begin(_ suite: Suite) {
        self.suite = suite.name
        print()
        Table.row(suite.name, "route", suite.columns)
    }

    /// Adds a result to those that `--json` writes.
    func keep(_ result: any Encodable) {
        results.append(result)
    }

    func wants(_ name: String) -> Bool {
        options.only.map(name.contains) ?? true
    }

    /// Measures and prints `routes`, each as a multiple of the speed of the first.
    @discardableResult
    func compare(_ name: String, bytes: Int? = nil, _ routes: [Route]) async throws -> [Measurement]
    {
        guard wants(name) else { return [] }
        let routes = routes.filter { $0.name == options.route ?? $0.name }
        var repeats: [Int] = []
        for route in routes {
            var count = 1
            try await route.run(1)
            while try await time(route, count) * Double(count) < Self.secondsPerTurn { count *= 2 }
            repeats.append(count)
        }
        var seconds: [[Double]] = routes.map { _ in [] }
        for _ in 0..<(options.rounds ?? 21) {
            for index in routes.indices {
                seconds[index].append(try await time(routes[index], repeats[index]))
            }
        }

        var measured: [Measurement] = []
        for (route, times) in zip(routes, seconds) {
            let isCounted = startCountingAllocations()
            try await route.run(1)
            let totals = stopCountingAllocations()
            measured.append(
                Measurement(
                    suite: suite, name: name, route: route.name, microseconds: times.median * 1e6,
                    ratio: zip(seconds[0], times).map { $0 / $1 }.median, target: route.target,
                    megabytesPerSecond: bytes.map { Double($0) / times.median / 1e6 },
                    allocations: isCounted ? totals.count : nil,
                    peakHeapBytes: isCounted ? totals.peakBytes : nil))
        }
        for (index, result) in measured.enumerated() { show(result, named: index == 0) }
        for result in measured { keep(result) }
        return measured
    }

    /// Adds one run of a whole process, whose peak resident memory should stay under `limit`.
    func record(_ name: String, seconds: Double, bytes: Int, residentBytes: Int64, limit: Int64) {
        let speed = Double(bytes) / seconds / 1e6
        results.append(
            Measurement(
                suite: suite, name: name, route: "Errand", microseconds: seconds * 1e6, ratio: 1,
                target: nil,
                megabytesPerSecond: speed, allocations: nil, peakHeapBytes: nil,
                peakResidentBytes: residentBytes))
        let verdict = (residentBytes < limit ? "" : "missed ") + "\(limit / 1_000_000) MB"
        Table.row(
            name, "Errand", ["", verdict, "", "\(Int(speed))", "", "\(residentBytes / 1000)"])
    }

    func finish() throws {
        try require(!results.isEmpty, "the options select at least one case")
        guard let file = options.output else { return }
        let encoder = JSONEncoder()
        encoder.outputFormatting = [.prettyPrinted, .sortedKeys]
        try encoder.encode(Results(all: results)).write(to: file)
    }

    /// Seconds for one run.
    private func time(_ route: Route, _ count: Int) async throws -> Double {
        let start: ContinuousClock.Instant = .now
        try await route.run(count)
        return start.duration(to: .now) / .seconds(count)
    }

    private func show(_ result: Measurement, named: Bool) {
        Table.row(
            named ? result.name : "", result.route,
            [
                Table.text(result.ratio), Table.verdict(result.ratio, target: result.target),
                Table.text(result.microseconds), Table.text(result.megabytesPerSecond),
                result.allocations.map { "\($0)" } ?? "",
                Table.text(result.peakHeapBytes.map { Double($0) / 1000 }),
            ])
    }
}

private struct Results: Encodable {
    let all: [any Encodable]

    func encode(to encoder: any Encoder) throws {
        var list = encoder.unkeyedContainer()
        for result in all { try list.encode(result) }
    }
}
