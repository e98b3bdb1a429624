/// How far an upload or a download has come. It goes back when a transfer starts again.
public struct TransferProgress: Hashable, Sendable {
    /// Gets each step of a transfer, in order, on any thread. It must be quick.
    public typealias Handler = @Sendable (TransferProgress) -> Void

    /// The bytes so far, with any from before a resumption.
    public let completed: Int64
    /// The bytes in all, if that is known.
    public let total: Int64?

    /// Makes a step.
    public init(completed: Int64, total: Int64?) {
        self.completed = completed
        self.total = total
    }

    /// From 0 to 1, if the total is known.
    public var fraction: Double? {
        total.map { $0 > 0 ? min(Double(completed) / Double($0), 1) : 1 }
    }
}
