/// How a property's name is spelled on the wire, in JSON, queries and forms.
///
/// A style converts the property's name, not the wire's key, so `userID` and `avatarURL`
/// round-trip. It never applies to the keys of a dictionary or of dynamic JSON.
public struct KeyStyle: Sendable {
    /// A class, so that converted names can be cached under its identity.
    package final class Rule: Sendable {
        let convert: @Sendable (String) -> String

        init(_ convert: @escaping @Sendable (String) -> String) {
            self.convert = convert
        }
    }

    /// Nil when names stay as declared.
    package let rule: Rule?

    /// Names are used as they are declared.
    public static let asDeclared: KeyStyle = KeyStyle(rule: nil)

    /// `avatarURL` is `avatar_url`, and `userIDs` is `user_ids`.
    public static let snakeCase: KeyStyle = .custom { lowercasedWords(of: $0, separator: "_") }

    /// `avatarURL` is `avatar-url`.
    public static let kebabCase: KeyStyle = .custom { lowercasedWords(of: $0, separator: "-") }

    /// Converts with `wireName`, whose results are cached: one name must always give one key.
    public static func custom(
        _ wireName: @escaping @Sendable (_ propertyName: String) -> String
    ) -> KeyStyle {
        KeyStyle(rule: Rule(wireName))
    }

    /// The key that stands for `propertyName` on the wire.
    public func wireName(for propertyName: String) -> String {
        rule?.convert(propertyName) ?? propertyName
    }

    private static func lowercasedWords(of name: String, separator: Character) -> String {
        let letters: [Character] = Array(name)
        var result: String = ""
        for index in letters.indices {
            if startsWord(letters, at: index) { result.append(separator) }
            result += letters[index].lowercased()
        }
        return result
    }

    private static func startsWord(_ letters: [Character], at index: Int) -> Bool {
        guard index > 0, letters[index].isUppercase else { return false }
        let previous: Character = letters[index - 1]
        guard previous.isUppercase else { return previous.isLetter || previous.isNumber }

        // The last capital of a run starts a word (`URLString`), unless all that follows is the
        // `s` of a plural (`userIDs`, `userIDsByName`). `URLIsValid` has no plural.
        let rest: ArraySlice<Character> = letters[(index + 1)...]
        guard let next: Character = rest.first, next.isLowercase else { return false }
        guard next == "s" else { return true }
        guard let afterS: Character = rest.dropFirst().first else { return false }
        return afterS.isLowercase || letters[index] == "I" || letters[index] == "A"
    }
}
