/// The retry that all who got one shared response make together. They wait equally long, and pay the
/// budget once.
final class SharedRetry: Sendable {
    /// In a call's notes: that of its latest attempt.
    enum Offered: PrivateCallOptionKey {
        static let defaultValue: SharedRetry? = nil
    }

    /// In a call's notes: the same, once the call has decided to make it.
    enum Taken: PrivateCallOptionKey {
        static let defaultValue: SharedRetry? = nil
    }

    let jitter: Double = .random(in: -1...1)
    /// The request that carries the retry, once someone has made it.
    let carrier: Locked<(any AnyObject & Sendable)?> = Locked(nil)
    private let isPaid: Locked<Bool> = Locked(false)

    /// Runs `spend` unless another caller has paid already.
    func pay(_ spend: () -> Bool) -> Bool {
        isPaid.withLock { isPaid in
            isPaid = isPaid || spend()
            return isPaid
        }
    }
}
