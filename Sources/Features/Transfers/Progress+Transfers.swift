import ErrandCore
import Foundation

extension Progress {
    /// Shows a transfer's step, in bytes.
    func update(with step: TransferProgress) {
        totalUnitCount = step.total ?? -1
        completedUnitCount = step.completed
    }
}

extension Endpoint {
    /// Makes cancelling `progress` cancel the call.
    func cancelled(by progress: Progress, on client: Client) -> Endpoint {
        onCallEvent { [weak client] event in
            if event.isFinal { progress.cancellationHandler = nil }
            guard event.kind == .started else { return }
            progress.cancellationHandler = { [weak client] in client?.cancel(event.id) }
            if progress.isCancelled { client?.cancel(event.id) }
        }
    }
}
