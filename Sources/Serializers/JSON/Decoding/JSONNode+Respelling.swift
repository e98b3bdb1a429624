import ErrandHTTP

extension JSONNode {
    /// The token of the first value whose key is another spelling of a property's: `address_line_1`
    /// or `ADDRESS_LINE1` for `addressLine1`. `key` is the property's name, converted or not.
    ///
    /// Every optional property that is missing comes here, so keys are ruled out by their bytes.
    func respelledIndex(of name: String, like key: JSONKey) -> Int? {
        guard let separator = document.context.caches.keys.separator, key.count > 0 else {
            return nil
        }
        guard count <= Self.widestScanned else { return indexedRespelling(of: name) }
        let wanted = UnsafeBufferPointer(start: key.bytes, count: key.count)
        var current = index &+ 1
        for _ in 0..<count {
            if Self.mayBeAlike(document.bytes(at: current), wanted, separator: separator),
                document.context.caches.keys.reads(document.string(at: current), as: name)
            {
                return current &+ 1
            }
            current = Int(document.tokens[current &+ 1].link)
        }
        return nil
    }

    /// False only if the two differ in more than case and separators. `wanted` is not empty.
    @inline(__always)
    private static func mayBeAlike(
        _ key: UnsafeBufferPointer<UInt8>, _ wanted: UnsafeBufferPointer<UInt8>, separator: UInt8
    ) -> Bool {
        guard key.count > 2 else { return false }
        let (last, wantedLast) = (key[key.count &- 1], wanted[wanted.count &- 1])
        guard last.lowercased == wantedLast.lowercased || max(last, wantedLast) >= 0x80 else {
            return false
        }
        var position = 0
        for byte in key where byte != separator {
            while position < wanted.count, wanted[position] == separator { position &+= 1 }
            guard position < wanted.count else { return false }
            // Beyond ASCII, a change of case can change any byte and the length.
            guard max(byte, wanted[position]) < 0x80 else { return key.contains(separator) }
            guard byte.lowercased == wanted[position].lowercased else { return false }
            position &+= 1
        }
        return true
    }

    private func indexedRespelling(of name: String) -> Int? {
        let style = document.context.caches.keys.style
        let keys = document.respelledKeys[index] ?? RespelledKeys(of: self, style: style)
        document.respelledKeys[index] = keys
        return [keys.byName[name], keys.byWords[style.words(of: name)]].compactMap { $0 }.min()
    }
}

/// The value tokens of a wide object, by what their keys may stand for.
struct RespelledKeys {
    fileprivate var byName: [String: Int] = [:]
    fileprivate var byWords: [String: Int] = [:]

    fileprivate init(of object: JSONNode, style: KeyStyle) {
        object.forEachMember { (key: String, value: JSONNode) in
            guard let respelling = style.respelling(of: key) else { return }
            if byName[respelling.name] == nil { byName[respelling.name] = value.index }
            if byWords[respelling.words] == nil { byWords[respelling.words] = value.index }
        }
    }
}
