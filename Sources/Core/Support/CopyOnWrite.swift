/// Keeps a large value on the heap, so that passing it on costs one reference.
///
/// Every async function in the chain holds several requests and replies in its frame. Stored
/// inline, they would be most of what a waiting call costs in memory.
///
/// Invariant: the box is written only while one reference to it exists.
struct CopyOnWrite<Value: Sendable>: @unchecked Sendable {
    private final class Box {
        @exclusivity(unchecked) var value: Value

        init(_ value: Value) {
            self.value = value
        }
    }

    private var box: Box

    init(_ value: Value) {
        box = Box(value)
    }

    var value: Value {
        _read { yield box.value }
        _modify {
            if !isKnownUniquelyReferenced(&box) { detach() }
            yield &box.value
        }
    }

    @inline(never)
    private mutating func detach() {
        box = Box(box.value)
    }
}
