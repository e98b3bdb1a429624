import Errand
import Foundation
import Models

extension Suite {
    /// Whole typed calls to nginx on loopback, and the pipeline alone.
    static let calls: Suite = Suite(
        name: "calls",
        columns: [
            "ratio", "target", "calls/s", "median µs", "p99 µs", "CPU µs", "allocations", "peak MB",
        ]
    ) { harness in
        let site = try CallSite()
        try site.publish()
        var bars: [Chart.Group] = []
        for load in Load.all where harness.wants(load.name) {
            let peers: [Caller] = [.session, .errand, load.isSecure ? .h2load : .wrk]
            let jobs = peers.map { CallJob(caller: $0, load: load) }
            let results = try harness.interleave(load.name, jobs, on: site) {
                $1.perSecond / $0.perSecond
            }
            bars.append(Chart.Group(title: load.name, bars: results.map { ($0.route, $0.ratio) }))
        }
        if harness.wants("pipeline") {
            let jobs = ([.session] + Caller.styles).map {
                CallJob(caller: $0, load: Load(tasks: 1))
            }
            try harness.interleave("pipeline, by CPU", jobs, on: site) { $0.cpu / $1.cpu }
        }
        if harness.wants("queued") {
            let jobs = [10_000, 100_000].map {
                CallJob(caller: .errand, load: Load(tasks: $0, callsOnce: true))
            }
            let results = try harness.interleave("queued at once", jobs, on: site) {
                $1.perSecond / $0.perSecond
            }
            // A quadratic step would make each call ten times slower, or memory a hundredfold.
            let peaks = results.compactMap(\.sample.peakMegabytes)
            try require(results.allSatisfy { $0.ratio > 0.5 }, "queued calls take linear time")
            try require(peaks.allSatisfy { $0 < 12 * peaks[0] }, "queued calls take linear memory")
        }
        if let file = harness.options.chart {
            try Data(Chart(groups: bars).svg.utf8).write(to: file)
        }
    }
}

/// The medians of one route's rounds.
struct CallResult: Encodable {
    let suite: String = "calls"
    let name: String
    let route: String
    let ratio: Double
    let target: Double?
    let sample: CallSample
}

extension Harness {
    /// Runs the jobs by turns, each turn in a new process, and compares each with the first.
    @discardableResult
    fileprivate func interleave(
        _ name: String, _ jobs: [CallJob], on site: CallSite,
        ratio: (_ first: CallSample, _ other: CallSample) -> Double
    ) throws -> [CallResult] {
        let jobs = jobs.filter { $0.name == options.route ?? $0.name }
        var samples: [[CallSample]] = jobs.map { _ in [] }
        for _ in 0..<(options.rounds ?? 5) {
            for index in jobs.indices {
                samples[index].append(try jobs[index].spawn(on: site, seconds: options.seconds))
            }
        }
        return jobs.indices.map { index in
            let sample = CallSample(medianOf: samples[index])
            let result = CallResult(
                name: name, route: jobs[index].name,
                ratio: zip(samples[0], samples[index]).map(ratio).median,
                target: jobs[index].target, sample: sample)
            Table.row(
                index == 0 ? name : "", result.route,
                [Table.text(result.ratio), Table.verdict(result.ratio, target: result.target)]
                    + [
                        sample.perSecond, sample.median, sample.p99, sample.cpu, sample.allocations,
                        sample.peakMegabytes,
                    ].map(Table.text))
            keep(result)
            return result
        }
    }
}

/// How many tasks call at once, and what they ask for.
struct Load: Codable {
    var tasks: Int
    var isSecure: Bool = false
    var posts: Bool = false
    /// Whether each task makes one call, and not one after another until the time is up.
    var callsOnce: Bool = false
    var target: Double?

    static let all: [Load] = [
        Load(tasks: 1, target: 4), Load(tasks: 64, target: 10), Load(tasks: 1000, target: 9),
        Load(tasks: 1, isSecure: true), Load(tasks: 64, isSecure: true),
        Load(tasks: 1000, isSecure: true), Load(tasks: 1, posts: true),
        Load(tasks: 64, posts: true),
    ]

    /// Every client may have as many requests in flight as Errand does by default.
    var inFlight: Int { min(tasks, Limits().requestsPerOrigin) }

    var name: String {
        "\(posts ? "POST" : "GET"), \(isSecure ? "HTTP/2" : "HTTP/1.1"), "
            + (tasks == 1 ? "1 task" : "\(tasks) tasks")
    }
}

/// The nginx that `scripts/bench` has started, and the reply that it gives.
struct CallSite {
    static let accounts: [Account] = (0..<3).map(Account.init(number:))
    static let path: String = "calls/7/accounts.json"

    let plain: URL
    let secure: URL
    let files: URL

    init() throws {
        let environment = ProcessInfo.processInfo.environment
        guard let plain = environment["ERRAND_NGINX_FAST"].flatMap(URL.init(string:)),
            let secure = environment["ERRAND_NGINX_FAST_HTTP2"].flatMap(URL.init(string:)),
            let files = environment["ERRAND_SERVER_FILES"]
        else { throw BenchError("calls needs nginx, which scripts/bench starts") }
        (self.plain, self.secure, self.files) = (plain, secure, URL(filePath: files))
    }

    var authority: URL { files.appending(path: "ca.pem") }
    var postScript: URL { files.appending(path: "post.lua") }

    func base(for load: Load) -> URL { load.isSecure ? secure : plain }

    func publish() throws {
        let file = files.appending(path: "www/" + Self.path)
        try FileManager.default.createDirectory(
            at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
        let reply = try JSONCoder().encode(Self.accounts)
        try require((950...1100).contains(reply.count), "the reply has about 1 KB")
        try reply.write(to: file)
        let body = String(decoding: try JSONCoder().encode(Self.accounts[0]), as: UTF8.self)
        try Data("wrk.method = 'POST'\nwrk.body = [==[\(body)]==]\n".utf8).write(to: postScript)
    }
}
