/// How the network failed a request, from the most to the least likely to pass by asking again.
/// Each feature draws its own line with `hasNetworkFailure(upTo:)`.
package enum NetworkFailure: Comparable {
    /// The device is offline, or the host's name was not resolved.
    case unreachable
    /// No connection was made, or it was lost.
    case disconnected
    /// The server fell silent, and may still be working on the request.
    case silent
    /// The deadline passed, or what came was not HTTP.
    case unanswered
    /// The transport failed in another way. A certificate that is refused is not such a case.
    case unexplained
}

extension ClientError {
    private var networkFailure: NetworkFailure? {
        switch kind {
        case .offline, .dns: .unreachable
        case .connection: .disconnected
        case .timeout where timeout == .connect: .disconnected
        case .timeout where timeout == .idle: .silent
        case .timeout, .invalidResponse: .unanswered
        case .transport: .unexplained
        default: nil
        }
    }

    /// Whether the network failed in this way, or in one that comes before it.
    package func hasNetworkFailure(upTo limit: NetworkFailure) -> Bool {
        networkFailure.map { $0 <= limit } ?? false
    }
}
