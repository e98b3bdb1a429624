import Errand
import ErrandFaults
import Foundation

/// Runs every task of the process on one thread, in an order that a seed picks.
///
/// So a run tries interleavings that real threads seldom produce, and the clock moves only when all
/// tasks wait. It works through the hook that the Swift runtime offers for its global executor.
enum Scheduler {
    private static let jobs = Locked<[UnownedJob]>([])

    static func install() -> Bool {
        guard let hook = dlsym(dlopen(nil, RTLD_NOW), "swift_task_enqueueGlobal_hook") else {
            return false
        }
        let enqueue: @convention(c) (UnsafeRawPointer, UnsafeRawPointer) -> Void = { job, _ in
            Scheduler.jobs.withLock { $0.append(unsafeBitCast(job, to: UnownedJob.self)) }
        }
        hook.storeBytes(
            of: unsafeBitCast(enqueue, to: UnsafeRawPointer.self), as: UnsafeRawPointer.self)
        return true
    }

    /// Runs up to `limit` jobs, and returns whether none is left.
    @discardableResult
    static func run(atMost limit: Int, using random: inout SplitMix64) -> Bool {
        for _ in 0..<limit {
            let job: UnownedJob? = jobs.withLock { jobs in
                jobs.indices.randomElement(using: &random).map { jobs.remove(at: $0) }
            }
            guard let job else { return true }
            // Two zero words stand for the global executor.
            job.runSynchronously(on: unsafeBitCast((0, 0), to: UnownedSerialExecutor.self))
        }
        return jobs.withLock { $0.isEmpty }
    }
}
