/// A coding key that is data, such as a key of dynamic JSON. No key style converts it.
package struct VerbatimKey: CodingKey {
    package let stringValue: String
    package let intValue: Int?

    package init(_ stringValue: String, intValue: Int?) {
        self.stringValue = stringValue
        self.intValue = intValue
    }

    package init(stringValue: String) {
        self.init(stringValue, intValue: nil)
    }

    package init(intValue: Int) {
        self.init(String(intValue), intValue: intValue)
    }
}
