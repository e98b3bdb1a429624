import ErrandCore

/// Finds an object's members by property name, through the key style.
struct JSONMembers {
    let object: JSONNode
    let converts: Bool

    @inline(__always) private var cache: JSONKeyCache { object.document.context.caches.keys }

    /// The token of the value for a property. A key that is spelled as declared matches too, so
    /// explicit `CodingKeys` such as `"ETag"` work under any style.
    func index(of name: String) -> Int? {
        let convertsFirst: Bool = converts && !object.document.tokens[object.index].isFlagged
        let found: Int? = object.memberIndex(cache.key(for: name, converted: convertsFirst))
        guard found == nil, converts else { return found }
        return object.memberIndex(cache.key(for: name, converted: !convertsFirst))
    }

    @inline(never)
    func missing(_ key: some CodingKey) -> any Error {
        let name: String = wireName(for: key.stringValue)
        return object.missing(name == key.stringValue ? key : VerbatimKey(stringValue: name))
    }

    /// A missing value reads as null, as it does with Foundation's decoder.
    func decoder(for key: any CodingKey) throws -> any Decoder {
        if let index: Int = index(of: key.stringValue) {
            return JSONValueDecoder(node: object.node(at: index))
        }
        let null: JSONDocument = try Array("null".utf8).withUnsafeBytes {
            try JSONDocument(parsing: $0, context: object.document.context)
        }
        null.rootPath =
            object.codingPath + [VerbatimKey(stringValue: wireName(for: key.stringValue))]
        return JSONValueDecoder(node: null.root)
    }

    func keys<Key: CodingKey>(as type: Key.Type) -> [Key] {
        var keys: [Key] = []
        var seen: Set<String> = []
        object.forEachMember { (name: String, _) in
            guard let key: Key = key(forWireName: name), seen.insert(key.stringValue).inserted
            else { return }
            keys.append(key)
        }
        return keys
    }

    private func wireName(for name: String) -> String {
        converts ? cache.style.wireName(for: name) : name
    }

    private func key<Key: CodingKey>(forWireName name: String) -> Key? {
        if let key: Key = Key(stringValue: name) {
            // A type that takes any key could otherwise ask for `aB` and be given `a_b`.
            if wireName(for: name) != name { object.document.tokens[object.index].isFlagged = true }
            return key
        }
        guard converts else { return nil }
        if let listed: any CaseIterable.Type = Key.self as? any CaseIterable.Type {
            return Self.cases(of: listed).lazy.compactMap { $0 as? Key }
                .first { wireName(for: $0.stringValue) == name }
        }
        return Self.likelyPropertyNames(for: name).lazy.compactMap { Key(stringValue: $0) }
            .first { wireName(for: $0.stringValue) == name }
    }

    private static func cases<Listed: CaseIterable>(of type: Listed.Type) -> [Any] {
        Array(Listed.allCases)
    }

    /// A style has no inverse and synthesized keys cannot be listed, so this guesses: `user_ids`
    /// may be `userIds`, `userIDS` or `userIDs`. The caller checks each guess against the style.
    private static func likelyPropertyNames(for wireName: String) -> [String] {
        guard wireName.utf8.count <= 128 else { return [] }
        let lead: Substring = wireName.prefix { $0 == "_" }
        let words: [Substring] = wireName.split { !$0.isLetter && !$0.isNumber }
        guard let first: Substring = words.first else { return [] }
        let plain: [String] =
            [lead + first.prefix(1).lowercased() + first.dropFirst()]
            + words.dropFirst().map { $0.prefix(1).uppercased() + $0.dropFirst() }

        // Up to two words are acronyms, which keeps the number of guesses small.
        var guesses: [(words: [String], acronyms: Int)] = [(plain, 0)]
        for (position, word) in words.enumerated().prefix(8) {
            let spellings: [String] =
                [word.uppercased()] + (word.last == "s" ? [word.dropLast().uppercased() + "s"] : [])
            for guess in guesses where guess.acronyms < 2 {
                for spelling in spellings {
                    var words: [String] = guess.words
                    words[position] = spelling
                    guesses.append((words, guess.acronyms + 1))
                }
            }
        }
        let capitalized: String =
            lead + first.prefix(1).uppercased() + first.dropFirst() + plain.dropFirst().joined()
        return guesses.map { $0.words.joined() } + [capitalized]
    }
}
