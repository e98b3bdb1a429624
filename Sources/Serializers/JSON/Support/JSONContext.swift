/// What one decode or encode shares: its options, and caches on loan from a pool.
///
/// Like every `Decoder` and `Encoder`, it is used by one thread at a time.
final class JSONContext {
    let coder: JSONCoder
    let caches: JSONCaches

    /// A misuse noticed in a method of `Encoder` that cannot throw. The encode throws it at its end.
    var failure: (any Error)?

    /// Asked for only by deep values, since the first answer can cost a system call.
    lazy var stack: StackGuard = StackGuard.forCurrentThread()

    init(_ coder: JSONCoder) {
        self.coder = coder
        caches = JSONCaches.borrow(for: coder.keys)
    }

    deinit {
        caches.giveBack()
    }
}
