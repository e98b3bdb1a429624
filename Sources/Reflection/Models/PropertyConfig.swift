/// The options of a model's properties, by the names they are declared with.
public struct PropertyConfig: Sendable {
    /// One way in which a property's mapping differs from the default.
    public struct Option: Sendable {
        var key: String?
        var isIgnored: Bool = false
        var isNullable: Bool = false
        var isOmittable: Bool = false
        var transformer: (any Transforming)?

        /// Uses this key on the wire, whatever the key style.
        public static func serializedName(_ key: String) -> Option { Option(key: key) }

        /// Neither reads nor writes the property.
        public static let ignored: Option = Option(isIgnored: true)

        /// Keeps the default value when the key is null or missing.
        public static let nullable: Option = Option(isNullable: true, isOmittable: true)

        /// Keeps the default value when the key is missing.
        public static let omittable: Option = Option(isOmittable: true)

        /// Converts the property, or the values inside it if it is an optional or a collection.
        public static func transformed(_ transformer: some Transforming) -> Option {
            Option(transformer: transformer)
        }
    }

    private(set) var options: [String: [Option]] = [:]

    /// The options of one property. Of two names or two transformers the later one is used.
    public subscript(property: String) -> [Option] {
        get { options[property] ?? [] }
        set { options[property] = newValue }
    }

    func combined(for property: String) -> Option {
        self[property].reduce(into: Option()) { (result: inout Option, option: Option) in
            result.key = option.key ?? result.key
            result.transformer = option.transformer ?? result.transformer
            result.isIgnored = result.isIgnored || option.isIgnored
            result.isNullable = result.isNullable || option.isNullable
            result.isOmittable = result.isOmittable || option.isOmittable
        }
    }
}
