/// A list whose copies share what they have in common, so that appending to a copy takes constant
/// time. An array would be copied whole by each modifier in `endpoint = endpoint.query(…)`.
package struct AppendList<Element: Sendable>: Sendable {
    /// Invariant: `previous` is written only in `deinit`, when nothing else can reach the node.
    private final class Node: @unchecked Sendable {
        let element: Element
        private(set) var previous: Node?

        init(_ element: Element, after previous: Node?) {
            self.element = element
            self.previous = previous
        }

        /// Frees the nodes before it in a loop. Each freeing the next would overflow the stack.
        deinit {
            var node = previous.take()
            while isKnownUniquelyReferenced(&node) { node = node?.previous }
        }
    }

    private var last: Node?
    package private(set) var count: Int = 0

    package var isEmpty: Bool { count == 0 }

    /// The elements, in order.
    package var elements: [Element] { elements(from: 0) }

    package mutating func append(_ element: Element) {
        last = Node(element, after: last)
        count += 1
    }

    /// Changes the elements from `start` on, in a time that does not depend on those before.
    package mutating func update(from start: Int, _ change: (inout Element) -> Void) {
        let changing = elements(from: start)
        for _ in changing { last = last?.previous }
        count -= changing.count
        for var element in changing {
            change(&element)
            append(element)
        }
    }

    package mutating func removeAll(where isUnwanted: (Element) -> Bool) {
        self = AppendList(elements.filter { !isUnwanted($0) })
    }

    private func elements(from start: Int) -> [Element] {
        guard start < count else { return [] }
        var result: [Element] = []
        result.reserveCapacity(count - start)
        var node = last
        while result.count < count - start, let current = node {
            result.append(current.element)
            node = current.previous
        }
        result.reverse()
        return result
    }
}

extension AppendList: Sequence {
    package func makeIterator() -> IndexingIterator<[Element]> { elements.makeIterator() }
}

extension AppendList: ExpressibleByArrayLiteral {
    package init(arrayLiteral elements: Element...) {
        self.init(elements)
    }

    private init(_ elements: [Element]) {
        for element in elements { append(element) }
    }
}
