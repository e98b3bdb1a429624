import Errand
import Foundation

/// How a call ended.
package enum Ending: Hashable, Sendable, CustomStringConvertible {
    case value
    case cancelled
    case error(ClientError.Kind)
    case timeout(ClientError.TimeoutPhase)
    case wrongValue
    /// An error that is neither a `ClientError` nor a `CancellationError`.
    case foreignError

    package init(_ result: Result<Data, any Error>, expecting value: @autoclosure () -> Data) {
        switch result {
        case .success(let data): self = data == value() ? .value : .wrongValue
        case .failure(is CancellationError): self = .cancelled
        case .failure(let error as ClientError):
            self = error.timeout.map { .timeout($0) } ?? .error(error.kind)
        case .failure: self = .foreignError
        }
    }

    package var description: String {
        switch self {
        case .value: "the right value"
        case .cancelled: "cancellation"
        case .error(let kind): "\(kind) error"
        case .timeout(let phase): "\(phase) timeout"
        case .wrongValue: "a wrong value"
        case .foreignError: "a foreign error"
        }
    }
}
