import ErrandSerializers

/// An optional or a collection, which models and transformers are found through.
protocol Container {
    static var contentType: Any.Type { get }

    /// Nil when this container has no JSON form with content that is not plainly `Codable`.
    static func mapping(around content: Mapping) -> Mapping?

    func copyingContent(with copier: inout Copier) throws -> Self
}

extension Optional: Container {
    static var contentType: Any.Type { Wrapped.self }

    static func mapping(around content: Mapping) -> Mapping? {
        Mapping(
            reader: .optional(Self.self, content.reader),
            writer: .optional(Self.self, content.writer))
    }

    func copyingContent(with copier: inout Copier) throws -> Wrapped? {
        try map { try copier.copy($0) }
    }
}

extension Array: Container {
    static var contentType: Any.Type { Element.self }

    static func mapping(around content: Mapping) -> Mapping? {
        Mapping(
            reader: .array(of: Element.self, content.reader),
            writer: .array(of: Element.self, content.writer))
    }

    func copyingContent(with copier: inout Copier) throws -> [Element] {
        try map { try copier.copy($0) }
    }
}

extension Set: Container {
    static var contentType: Any.Type { Element.self }

    static func mapping(around content: Mapping) -> Mapping? {
        [Element].mapping(around: content)?.converted(
            decode: { (elements: [Element], _) in Set(elements) }, encode: { set, _ in Array(set) })
    }

    func copyingContent(with copier: inout Copier) throws -> Set {
        Set(try map { try copier.copy($0) })
    }
}

extension Dictionary: Container {
    static var contentType: Any.Type { Value.self }

    static func mapping(around content: Mapping) -> Mapping? {
        func keyed<Plain: JSONDictionaryKey>(by _: Plain.Type) -> Mapping {
            Mapping(
                reader: .dictionary(of: [Plain: Value].self, content.reader),
                writer: .dictionary(of: [Plain: Value].self, content.writer))
        }
        if Key.self == String.self { return keyed(by: String.self) }
        return Key.self == Int.self ? keyed(by: Int.self) : nil
    }

    func copyingContent(with copier: inout Copier) throws -> [Key: Value] {
        try mapValues { try copier.copy($0) }
    }
}

/// The type at the heart of any optionals and collections: `Int` for `[String: [Int?]]`.
func innermostType(of type: Any.Type) -> Any.Type {
    (type as? any Container.Type).map { innermostType(of: $0.contentType) } ?? type
}
