import Observation

/// How busy a client is, for an indicator. Changes in quick succession arrive as one.
@MainActor @Observable
public final class NetworkActivity {
    /// The number of calls in flight.
    public internal(set) var count: Int

    init(count: Int) {
        self.count = count
    }

    /// Whether any call is in flight.
    public var isActive: Bool { count > 0 }
}
