/// Carries a value that was just decoded to the caller's isolation.
///
/// Invariant: the value is made by a Sendable serializer from Sendable bytes, so nothing else
/// refers to it, and it is taken out once.
package struct Fresh<Value>: @unchecked Sendable {
    package let value: Value

    package init(value: Value) {
        self.value = value
    }
}
