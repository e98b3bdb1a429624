#if os(Linux)
/// A transfer's efforts to get a connection, and whether one that failed is worth another.
///
/// Each reason to start again is bounded, and none applies once the request is on a connection.
struct Dialing {
    /// Why the transfer was given no socket.
    enum Refusal {
        /// Another transfer is opening a connection that this one can share.
        case handshakeUnderWay
        case noDescriptors
    }

    /// Whether libcurl has just said that the server speaks HTTP/2.
    var canShare: Bool = false
    /// A transfer waits once only, so that a handshake that fails is not repeated in single file.
    var hasWaited: Bool = false
    var refusal: Refusal?
    /// How many more times idle connections may be closed to make room for this one.
    var evictionsLeft: Int = 3
    /// What has been added to libcurl's connect limit.
    var extraTime: Duration = .zero

    mutating func didConnect() {
        (canShare, hasWaited, refusal) = (false, false, nil)
    }
}
#endif
