import Errand

enum ChatError: Error {
    /// The body of a refusal, and the data of an `error` event.
    struct Problem: Decodable, Sendable {
        var type: String
        var message: String
    }

    /// The server said no before the answer began.
    case refused(Problem)
    /// The server gave up in the middle of the answer.
    case abandoned(Problem)
    case other(ClientError)

    init(_ error: ClientError) {
        switch (error.kind, try? error.body(as: Problem.self)) {
        case (.status, let problem?): self = .refused(problem)
        case (.stream, let problem?): self = .abandoned(problem)
        default: self = .other(error)
        }
    }
}
