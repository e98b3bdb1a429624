import Errand
import Foundation

/// One call: its order, how it is made, and how it may end.
package struct Trial: Sendable, CustomStringConvertible {
    package enum Style: CaseIterable, Sendable { case send, stream, enqueue }

    package enum Cancellation: Sendable {
        /// By its task, or by its handle.
        case after(Duration)
        /// By its id, from within one of its events.
        case at(CallEvent.Kind)
    }

    package var order: Order
    package var style = Style.send
    package var cancellation: Cancellation?
    /// Whether it goes to the origin whose connections other calls spoil.
    var isAmongSpoiled = false
    /// Ends that are right for reasons that the order does not show.
    package var excuses: Set<Ending> = []

    package init(_ order: Order) {
        self.order = order
    }

    /// The call with this number in the run with this seed. One in 12 meets a fault, and one in 16
    /// is cancelled.
    package init(_ number: Int, seed: UInt64) {
        var mixer = SplitMix64(seed)
        var random = SplitMix64(mixer.next() ^ UInt64(number))
        func pick(_ count: Int) -> Int { Int(random.next() % UInt64(count)) }

        let fault = pick(12) == 0 ? 1 + pick(FaultCase.all.count - 1) : 0
        order = Order(number, fault: fault)
        isAmongSpoiled = order.fault.spoilsConnection || (fault == 0 && pick(200) == 0)
        // A spoiled connection may be one on which the server has stopped reading.
        let mayBeLarge = !order.fault.needsSmallBodies && !isAmongSpoiled
        let rarity = fault == 0 ? 100 : 8
        order.replySize = mayBeLarge && pick(rarity) == 0 ? 20_000 + pick(600_000) : 20 + pick(300)
        if pick(5) < 2 {
            order.uploadSize =
                mayBeLarge && pick(rarity) == 0 ? 60_000 + pick(99_000) : 1 + pick(200)
        }
        style = pick(4) == 0 ? Style.allCases[1 + pick(2)] : .send
        // A stream is not tried again once it has its head.
        order.isFleeting =
            style != .stream && order.fault.outcome == .error(.connection) && pick(2) == 0
        if isAmongSpoiled { excuses = [.error(.connection), .timeout(.idle)] }
        if pick(fault == 0 ? 20 : 5) == 0 {
            cancellation =
                pick(3) == 0
                ? .at([.started, .sent, .received][pick(3)])
                : .after(.microseconds(pick(1 << pick(17))))
        }
    }

    /// The time limit that this call waits for. It is short, and no other call gets a short one, so
    /// a slow machine changes no outcome. A call that is sure to be cancelled has to end by that.
    var awaitedLimit: ClientError.TimeoutPhase? {
        if isAmongSpoiled { return .idle }
        if case .after = cancellation { return nil }
        if case .timeout(let phase) = order.fault.outcome { return phase }
        return nil
    }

    package func allows(_ outcome: Ending) -> Bool {
        if excuses.contains(outcome) { return true }
        switch outcome {
        case .cancelled: return cancellation != nil
        case .timeout(let phase): return phase == awaitedLimit
        case .error(.connection) where order.fault.mayLoseReply: return true
        default:
            return outcome
                == (order.isFleeting && order.method == .get ? .value : order.fault.outcome)
        }
    }

    package var description: String {
        "call \(order.number) (\(order.method) by \(style), \(order.fault)"
            + (order.isFleeting ? " once" : "")
            + (cancellation.map { ", cancelled \($0)" } ?? "") + ")"
    }
}
