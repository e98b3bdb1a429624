import Errand
import ErrandTesting
import Foundation

/// One thing that a server can do to a call, and how the call must then end.
package struct FaultCase: Sendable, CustomStringConvertible {
    package let description: String
    package let outcome: Ending
    /// Makes the reply from the value that a healthy one would carry.
    let reply: @Sendable (Data) -> ScriptedReply
    /// The faults of the request phases.
    var early: [ScriptedReply.Phase: ScriptedReply.Fault] = [:]
    /// Whether the connection looks reusable afterwards, and is not.
    package var spoilsConnection = false
    /// Whether a reset may overtake the reply, which makes a `connection` error right as well.
    var mayLoseReply = false
    package var needsSmallBodies = false

    init(
        _ description: String, _ outcome: Ending,
        _ reply: @escaping @Sendable (Data) -> ScriptedReply
    ) {
        self.description = description
        self.outcome = outcome
        self.reply = reply
    }

    func with(_ change: (inout FaultCase) -> Void) -> FaultCase {
        var copy = self
        change(&copy)
        return copy
    }
}
