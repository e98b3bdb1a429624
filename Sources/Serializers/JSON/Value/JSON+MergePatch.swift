extension JSON {
    /// Two objects that are being compared.
    private struct Comparison {
        let old: JSONObject
        let new: JSONObject
        var position: Int = 0
        var changes: JSONObject = JSONObject()
    }

    /// The JSON Merge Patch (RFC 7396) that turns `old` into `new`: what changed, with null for
    /// what is gone. An array that changed is sent whole.
    public static func mergePatch(from old: JSON, to new: JSON) -> JSON {
        guard let oldRoot = old.object, let newRoot = new.object else { return new }
        var outer: [Comparison] = []
        var current = Comparison(old: oldRoot, new: newRoot)
        while true {
            if current.position < current.new.keys.count {
                let key = current.new.keys[current.position]
                let value = current.new.values[current.position]
                let before = current.old[key]
                current.position += 1
                if let was = before?.object, let now = value.object {
                    outer.append(current)
                    current = Comparison(old: was, new: now)
                } else if before != .some(value) {
                    current.changes.insert(value, for: key)
                }
                continue
            }

            for (key, value) in zip(current.old.keys, current.old.values)
            where current.new[key] == .none && !value.isNull {
                current.changes.insert(.null, for: key)
            }
            let changes = current.changes
            guard !outer.isEmpty else { return JSON(storage: .object(changes)) }
            current = outer.removeLast()
            if !changes.keys.isEmpty {
                let key = current.new.keys[current.position - 1]
                current.changes.insert(JSON(storage: .object(changes)), for: key)
            }
        }
    }
}
