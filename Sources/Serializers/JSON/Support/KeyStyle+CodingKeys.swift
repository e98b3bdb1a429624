import ErrandHTTP

extension KeyStyle {
    /// The coding key that reads the wire's key `name`, if one can be found.
    func key<Key: CodingKey>(_ type: Key.Type, forWireName name: String) -> Key? {
        if let key = Key(stringValue: name) { return key }
        guard rule != nil else { return nil }
        let candidates =
            (type as? any CaseIterable.Type).map { Self.cases(of: $0).compactMap { $0 as? Key } }
            ?? likelyPropertyNames(for: name).compactMap { Key(stringValue: $0) }
        return candidates.first { wireName(for: $0.stringValue) == name }
            ?? candidates.first { reads(name, as: $0.stringValue) }
    }

    private static func cases<Listed: CaseIterable>(of type: Listed.Type) -> [Any] {
        Array(Listed.allCases)
    }

    /// A style has no inverse and synthesized keys cannot be listed, so this guesses: `user_ids`
    /// may be `userIds`, `userIDS` or `userIDs`. The caller checks each guess against the style.
    private func likelyPropertyNames(for wireName: String) -> [String] {
        guard wireName.utf8.count <= 128 else { return [] }
        guard let respelling = respelling(of: wireName) else {
            return Self.camelCaseNames(for: wireName)
        }
        return [respelling.name] + Self.camelCaseNames(for: wireName.lowercased())
    }

    private static func camelCaseNames(for wireName: String) -> [String] {
        let lead = wireName.prefix { $0 == "_" }
        let words = wireName.split { !$0.isLetter && !$0.isNumber }
        guard let first = words.first else { return [] }
        let plain: [String] =
            [lead + first.prefix(1).lowercased() + first.dropFirst()]
            + words.dropFirst().map { $0.prefix(1).uppercased() + $0.dropFirst() }

        // Up to two words are acronyms, which keeps the number of guesses small.
        var guesses: [(words: [String], acronyms: Int)] = [(plain, 0)]
        for (position, word) in words.enumerated().prefix(8) {
            let spellings =
                [word.uppercased()] + (word.last == "s" ? [word.dropLast().uppercased() + "s"] : [])
            for guess in guesses where guess.acronyms < 2 {
                for spelling in spellings {
                    var words = guess.words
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
