import Foundation

/// A value behind a lock that is not recursive.
///
/// `Mutex` needs iOS 18, and ThreadSanitizer reports false races on it.
///
/// Invariant: `value` is touched only between `lock` and `unlock`, and the mutex never moves.
@usableFromInline package final class Locked<Value>: @unchecked Sendable {
    @usableFromInline let mutex: UnsafeMutablePointer<pthread_mutex_t>
    @exclusivity(unchecked) @usableFromInline var value: Value

    package init(_ value: Value) {
        self.value = value
        mutex = .allocate(capacity: 1)
        pthread_mutex_init(mutex, nil)
    }

    deinit {
        pthread_mutex_destroy(mutex)
        mutex.deallocate()
    }

    /// Keep `body` short, and resume continuations and call users' code after it returns.
    @inlinable
    package func withLock<Result, Failure>(
        _ body: (inout Value) throws(Failure) -> Result
    ) throws(Failure) -> Result {
        pthread_mutex_lock(mutex)
        defer { pthread_mutex_unlock(mutex) }
        return try body(&value)
    }

    /// Stores `newValue` and returns the old value, which is thus released outside the lock.
    package func exchange(_ newValue: Value) -> Value {
        withLock { value in
            let old: Value = value
            value = newValue
            return old
        }
    }
}
