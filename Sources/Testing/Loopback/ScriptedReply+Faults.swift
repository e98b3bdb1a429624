extension ScriptedReply {
    /// A moment in an exchange.
    public struct Phase: Hashable, Sendable {
        enum Kind: Hashable {
            case request
            case requestBody
            case head
            case midHead
            case body(after: Int)
            case end
        }

        let kind: Kind

        /// Before anything is read. Only a queued reply can act this early.
        public static let request: Phase = Phase(kind: .request)
        /// After the request's head, before its body. Only a queued reply can act this early.
        public static let requestBody: Phase = Phase(kind: .requestBody)
        /// After the whole request, before any of the reply.
        public static let head: Phase = Phase(kind: .head)
        /// Halfway through the head of the reply.
        public static let midHead: Phase = Phase(kind: .midHead)
        /// After this many bytes of the reply's body.
        public static func body(after count: Int) -> Phase { Phase(kind: .body(after: count)) }

        /// After the whole reply.
        public static let end: Phase = Phase(kind: .end)
    }

    /// Something that goes wrong, or slowly.
    public struct Fault: Hashable, Sendable {
        enum Kind: Hashable {
            case close
            case reset
            case stall
            case delay(Duration)
            case drip(bytes: Int, every: Duration)
        }

        let kind: Kind

        /// Close the connection in order.
        public static let close: Fault = Fault(kind: .close)
        /// Reset the connection.
        public static let reset: Fault = Fault(kind: .reset)
        /// Do nothing more until the client leaves or the server stops.
        public static let stall: Fault = Fault(kind: .stall)
        /// Wait, and then go on.
        public static func delay(_ time: Duration) -> Fault { Fault(kind: .delay(time)) }

        /// From here on, read and write `bytes` at a time with a wait before each.
        public static func drip(bytes: Int, every interval: Duration) -> Fault {
            Fault(kind: .drip(bytes: bytes, every: interval))
        }

    }
}
