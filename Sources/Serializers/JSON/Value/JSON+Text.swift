// Both directions keep their own stack, so that depth costs no call frames.

extension JSON {
    /// An array or object that is being built.
    private struct Partial {
        let node: JSONNode
        var remaining: Int
        var elements: [JSON] = []
        var members: JSONObject

        init(_ node: JSONNode) {
            self.node = node
            remaining = node.count
            members = JSONObject(capacity: node.kind == .object ? remaining : 0)
            if node.kind == .array { elements.reserveCapacity(remaining) }
        }

        mutating func add(_ value: JSON, readFrom child: Int) {
            remaining -= 1
            if node.kind == .array {
                elements.append(value)
            } else {
                members.insert(value, for: node.document.string(at: child - 1))
            }
        }

        var value: JSON { JSON(storage: node.kind == .array ? .array(elements) : .object(members)) }
    }

    package init(_ root: JSONNode) throws {
        var open: [Partial] = []
        var next = root.index
        while true {
            var node = root.node(at: open.last?.node.kind == .object ? next + 1 : next)
            next = node.index + 1
            var value: JSON
            switch node.kind {
            case .null: value = JSON(storage: .null)
            case .true, .false: value = JSON(node.kind == .true)
            case .string, .brokenString: value = JSON(try node.string())
            case .integer, .decimal:
                // As an integer, `-0` would lose its sign.
                let short = node.shortInteger.flatMap { $0 != 0 || node.count == 1 ? $0 : nil }
                value = JSON(storage: short.map(Storage.integer) ?? .number(node.text))
            case .array, .object:
                guard node.count == 0 else {
                    open.append(Partial(node))
                    continue
                }
                value = Partial(node).value
            }

            while true {
                guard !open.isEmpty else {
                    self = value
                    return
                }
                open[open.count - 1].add(value, readFrom: node.index)
                guard open[open.count - 1].remaining == 0 else { break }
                let finished = open.removeLast()
                (value, node) = (finished.value, finished.node)
            }
        }
    }
}

extension JSONOutput {
    func write(_ root: JSON, formatting: JSONCoder.Formatting = []) throws {
        // An array has no keys. How far each has come is the count of its level.
        var open: [(keys: [String]?, values: [JSON])] = []
        var value = root
        func breakLine(indent: Int) {
            guard formatting.contains(.pretty) else { return }
            append(ASCII.newline)
            for _ in 0..<indent { append(word: 0x2020, count: 2) }
        }

        while true {
            switch value.storage {
            case .null: writeNull()
            case .bool(let flag): write(flag)
            case .integer(let number): write(integer: number)
            case .double(let number): try write(number)
            case .number(let text): write(number: text)
            case .string(let text): write(text)
            case .array(let elements):
                try begin(.array)
                open.append((nil, elements))
            case .object(let given):
                let object = formatting.contains(.sortedKeys) ? given.sorted() : given
                try beginObject()
                open.append((object.keys, object.values))
            }

            while let count = open.last?.values.count, top.pointee.count == count {
                if count > 0 { breakLine(indent: open.count - 1) }
                end(open.removeLast().keys == nil ? ASCII.closeBracket : ASCII.closeBrace)
            }
            guard !open.isEmpty else { return }

            let position = top.pointee.count
            separate()
            breakLine(indent: open.count)
            if let key = open[open.count - 1].keys?[position] {
                writeSeparatedKey(key)
                if formatting.contains(.pretty) { append(ASCII.space) }
            }
            value = open[open.count - 1].values[position]
        }
    }
}
