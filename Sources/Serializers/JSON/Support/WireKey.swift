import ErrandHTTP

/// A key in a coding path. It is spelled as on the wire, and has the number of the model's own key.
struct WireKey: CodingKey {
    let stringValue: String
    private let numbering: KeyNumbering?

    /// Worked out only when it is asked for, since that can take many guesses at the model's key.
    var intValue: Int? { numbering?.number(stringValue) }

    init(_ stringValue: String, numbering: KeyNumbering?) {
        self.stringValue = stringValue
        self.numbering = numbering
    }

    init(stringValue: String) {
        self.init(stringValue, numbering: nil)
    }

    init(intValue: Int) {
        self.init(String(intValue), numbering: .integers)
    }
}

/// Gives the `intValue` that a wire key has as one type of coding key.
final class KeyNumbering: Sendable {
    /// Stands for a numbering in an object's token or level, where there is no room for a reference.
    typealias Tag = UInt16

    static var noTag: Tag { 0 }
    /// The tag of `integers`, by which the standard library numbers the keys of every dictionary.
    static var dictionaryTag: Tag { 1 }
    static let integers: KeyNumbering = KeyNumbering { Int($0) }

    let number: @Sendable (String) -> Int?

    init(_ number: @escaping @Sendable (String) -> Int?) {
        self.number = number
    }
}
