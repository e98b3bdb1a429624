import Errand

nonisolated enum BackendError: Error {
    case wrongPassword
    /// The user must sign in, for the first time or again.
    case signedOut
    case invalid(FieldErrors)
    case other(ClientError)

    private struct Rejection: Decodable {
        var errors: FieldErrors
    }

    init(_ error: ClientError) {
        // What a refresh throws reaches each waiting call as the cause of its error.
        if case BackendError.signedOut? = error.cause {
            self = .signedOut
        } else if error.status == 401 {
            self = .signedOut
        } else if error.status == 422, let rejection = try? error.body(as: Rejection.self) {
            self = .invalid(rejection.errors)
        } else {
            self = .other(error)
        }
    }

    /// Runs `calls`, and lets cancellation through as it is.
    static func translating<Value>(_ calls: () async throws -> Value) async throws -> Value {
        do {
            return try await calls()
        } catch let error as ClientError {
            throw BackendError(error)
        }
    }
}
