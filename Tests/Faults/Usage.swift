#if os(Linux)
import ErrandMalloc
import Foundation

/// What this process holds.
package struct Usage: Sendable {
    /// The bytes that `malloc` has handed out, which show a leak long before the resident size does.
    package var heap: Int
    package var resident: Int
    package var descriptors: Int
    package var threads: Int

    package init(heap: Int, resident: Int, descriptors: Int, threads: Int) {
        (self.heap, self.resident) = (heap, resident)
        (self.descriptors, self.threads) = (descriptors, threads)
    }

    package static func now() throws -> Usage {
        func count(_ folder: String) throws -> Int {
            try FileManager.default.contentsOfDirectory(atPath: "/proc/self/\(folder)").count
        }
        let pages = try String(contentsOfFile: "/proc/self/statm", encoding: .utf8)
            .split(separator: " ")[1]
        let heap = mallinfo2()
        return Usage(
            heap: heap.uordblks + heap.hblkhd, resident: Int(pages)! * Int(getpagesize()),
            descriptors: try count("fd"), threads: try count("task"))
    }

    /// What grew from the second quarter of a run to the last. The first is for warming up, and
    /// medians leave out the spikes.
    package static func growth(in samples: [Usage], judgingMemory: Bool) -> [String] {
        let quarter = samples.count / 4
        var limits: [(String, KeyPath<Usage, Int>, Int)] = [
            // The pool of idle connections comes and goes with the faults.
            ("descriptors", \.descriptors, Caller.width), ("threads", \.threads, 4),
        ]
        if judgingMemory {
            limits += [("heap bytes", \.heap, 1 << 20), ("resident bytes", \.resident, 24 << 20)]
        }
        return limits.compactMap { name, measure, slack in
            func median(_ part: ArraySlice<Usage>) -> Int {
                part.map { $0[keyPath: measure] }.sorted()[quarter / 2]
            }
            let early = median(samples[quarter..<2 * quarter])
            let late = median(samples.suffix(quarter))
            return late > early + slack ? "\(name) grew from \(early) to \(late)" : nil
        }
    }
}
#endif
