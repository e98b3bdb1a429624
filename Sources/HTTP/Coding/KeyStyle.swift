/// How a property's name is spelled on the wire, in JSON, queries and forms.
///
/// A style converts the property's name, not the wire's key, so `userID` and `avatarURL`
/// round-trip. It never applies to the keys of a dictionary or of dynamic JSON.
///
/// The snake and kebab styles also read a key whose words are in another case or whose numbers are
/// set apart, such as `USER_NAME` or `address_line_1`.
public struct KeyStyle: Sendable {
    /// A class, so that converted names can be cached under its identity.
    package final class Rule: Sendable {
        let convert: @Sendable (String) -> String
        /// The ASCII character between words. Nil for a custom style.
        package let separator: UInt8?

        init(separator: UInt8? = nil, _ convert: @escaping @Sendable (String) -> String) {
            self.separator = separator
            self.convert = convert
        }
    }

    /// Nil when names stay as declared.
    package let rule: Rule?

    /// Names are used as they are declared.
    public static let asDeclared: KeyStyle = KeyStyle(rule: nil)

    /// `avatarURL` is `avatar_url`, `userIDs` is `user_ids`, and `addressLine1` is `address_line1`.
    /// It reads every key that Foundation's `convertFromSnakeCase` reads.
    public static let snakeCase: KeyStyle = .lowercased(separator: "_")

    /// Snake case in which a number starts a word: `addressLine1` is `address_line_1`, and
    /// `image2x` is `image_2x`.
    public static let snakeCaseSeparatingNumbers: KeyStyle = .lowercased(
        separator: "_", separatesNumbers: true)

    /// `avatarURL` is `avatar-url`.
    public static let kebabCase: KeyStyle = .lowercased(separator: "-")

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

    private static func lowercased(
        separator: Unicode.Scalar, separatesNumbers: Bool = false
    ) -> KeyStyle {
        let rule = Rule(separator: UInt8(ascii: separator)) { name in
            let letters = Array(name)
            var result = ""
            for index in letters.indices {
                let startsNumber =
                    index > 0 && letters[index].isNumber && letters[index - 1].isLetter
                if (separatesNumbers && startsNumber) || startsWord(letters, at: index) {
                    result.unicodeScalars.append(separator)
                }
                result += letters[index].lowercased()
            }
            return result
        }
        return KeyStyle(rule: rule)
    }

    private static func startsWord(_ letters: [Character], at index: Int) -> Bool {
        guard index > 0, letters[index].isUppercase else { return false }
        let previous = letters[index - 1]
        guard previous.isUppercase else { return previous.isLetter || previous.isNumber }

        // The last capital of a run starts a word (`URLString`), unless all that follows is the
        // `s` of a plural (`userIDs`, `userIDsByName`). `URLIsValid` has no plural.
        let rest = letters[(index + 1)...]
        guard let next = rest.first, next.isLowercase else { return false }
        guard next == "s" else { return true }
        guard let afterS = rest.dropFirst().first else { return false }
        return afterS.isLowercase || letters[index] == "I" || letters[index] == "A"
    }
}
