import Errand
import ErrandTesting
import Foundation

/// Carries out each ``Order``, and counts how often it arrives. It keeps one byte for each call.
package final class FaultServer: Sendable {
    package let main: LoopbackServer
    /// A second origin, so that spoiled connections do not blur what other calls must end with.
    package let spoiled: LoopbackServer
    private let counts: Locked<[UInt8]>

    /// Serves the orders whose numbers are below `calls`, and their counts at `/arrivals`.
    package init(calls: Int) throws {
        let counts = Locked([UInt8](repeating: 0, count: calls))
        @Sendable func fault(for order: Order) -> FaultCase {
            order.isFleeting && counts.withLock { $0[order.number] } > 1
                ? FaultCase.all[0] : order.fault
        }
        // A request counts from its first line on, even if the rest never comes.
        let preview: LoopbackServer.Preview = { line in
            guard let path = line.split(separator: " ").dropFirst().first,
                let order = Order(path: path), order.number < calls
            else { return [:] }
            counts.withLock { if $0[order.number] < .max { $0[order.number] += 1 } }
            return fault(for: order).early
        }
        let handler: LoopbackServer.Handler = { request in
            if request.path == "/arrivals" {
                return ScriptedReply(body: Data(counts.withLock { $0 }))
            }
            guard let order = Order(path: request.path), order.number < calls,
                request.method == order.method, request.body == order.upload
            else { return .text("This is not the request that was ordered.", status: 400) }
            return fault(for: order).reply(order.value)
        }
        main = try LoopbackServer(preview: preview, handler: handler)
        spoiled = try LoopbackServer(preview: preview, handler: handler)
        self.counts = counts
    }

    /// How often each call has reached the server.
    package var arrivals: [UInt8] { counts.withLock { $0 } }
}
