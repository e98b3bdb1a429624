import ErrandHTTP

/// The properties of a model that are mapped, with their options. It is the same for all reflectors.
struct ModelLayout: Sendable {
    struct Property: Sendable {
        let name: String
        let type: Any.Type
        let offset: Int
        let options: PropertyConfig.Option
    }

    private static let known: Locked<[ObjectIdentifier: ModelLayout]> = Locked([:])

    let properties: [Property]

    static func of(_ type: any Reflectable.Type) throws -> ModelLayout {
        if let layout = known.withLock({ $0[ObjectIdentifier(type)] }) { return layout }
        let layout = try ModelLayout(type)
        known.withLock { $0[ObjectIdentifier(type)] = layout }
        return layout
    }

    private init<Model: Reflectable>(_ type: Model.Type) throws {
        guard let stored = StoredProperty.all(of: type) else {
            throw ReflectionError(.unsupportedType, type, "\(type) is neither a struct nor a class")
        }
        // Without metadata the runtime reports no properties, or ones with no name or no type.
        let isOpaque =
            stored.isEmpty
            ? MemoryLayout<Model>.size > 0
            : stored.contains { $0.name.isEmpty || $0.name == "(unknown)" || $0.type == Void.self }
        guard !isOpaque, !StoredProperty.areHidden(in: type) else {
            throw ReflectionError(
                .unsupportedType, type,
                "\(type) shows no properties. It needs some, in a module built with reflection metadata"
            )
        }

        let isObservable = stored.contains { $0.name == "_$observationRegistrar" }
        let mapped: [(name: String, storage: StoredProperty)] =
            stored.filter { $0.isVariable && $0.isStrong && !$0.name.contains("$") }
            .map { (Self.declaredName(of: $0, isObservable: isObservable), $0) }

        var config = PropertyConfig()
        type.configure(&config)
        for name in config.options.keys.sorted() where !mapped.contains(where: { $0.name == name })
        {
            let exists = stored.contains { $0.name == name || $0.name.hasSuffix("$_" + name) }
            if exists, config.combined(for: name).isIgnored { continue }
            throw ReflectionError(
                .invalidConfiguration, type, property: name,
                exists
                    ? "it is configured, but let, lazy, weak and unowned properties are not mapped"
                    : "it is configured, but there is no such stored property")
        }
        properties = mapped.map {
            Property(
                name: $0.name, type: $0.storage.type, offset: $0.storage.offset,
                options: config.combined(for: $0.name))
        }.filter { !$0.options.isIgnored }
    }

    /// `@Observable` and property wrappers store `name` as `_name`. A plain `_id` keeps its name.
    private static func declaredName(of property: StoredProperty, isObservable: Bool) -> String {
        guard property.name.hasPrefix("_"),
            isObservable
                || StoredProperty.all(of: property.type)?.contains(where: {
                    $0.name == "wrappedValue"
                })
                    == true
        else { return property.name }
        return String(property.name.dropFirst())
    }
}

extension Reflectable {
    /// Calls `body` with the address that a `ModelLayout`'s offsets count from.
    ///
    /// Invariant: nothing else uses the model meanwhile.
    mutating func withStorage<Result>(
        _ body: (UnsafeMutableRawPointer) throws -> Result
    ) rethrows -> Result {
        try withUnsafeMutablePointer(to: &self) { (address: UnsafeMutablePointer<Self>) in
            let raw = UnsafeMutableRawPointer(address)
            return try body(
                Self.self is AnyClass ? raw.load(as: UnsafeMutableRawPointer.self) : raw)
        }
    }
}
