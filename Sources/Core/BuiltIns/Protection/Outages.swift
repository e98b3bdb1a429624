extension HTTPStatus {
    /// Whether the status says that the server is in trouble, and nothing about the request.
    var isOutage: Bool { code == 500 || (502...504).contains(code) || code == 529 }
}

extension ClientError {
    /// Whether no answer could be had for now. A certificate that is refused is not such a case.
    var isOutage: Bool {
        hasNetworkFailure(upTo: .unanswered) || kind == .rateLimited || kind == .circuitOpen
            || (kind == .status && status?.isOutage == true)
    }

    /// Refuses a request before it is sent, and says when to come back.
    init(_ kind: Kind, _ reason: String, retryAfter wait: Duration) {
        self.init(kind, "\(reason); try again in \(wait.readable)")
        retryAfter = wait
    }
}

extension Next {
    /// The deadline works by cancellation, and this tells it from the caller's own.
    var isPastDeadline: Bool { timeRemaining.map { $0 <= .zero } ?? false }
}
