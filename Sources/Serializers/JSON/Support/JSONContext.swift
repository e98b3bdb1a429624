import ErrandCore

/// What one decode or encode shares: its options, and caches on loan from a pool.
///
/// Like every `Decoder` and `Encoder`, it is used by one thread at a time.
final class JSONContext {
    let coder: JSONCoder
    let caches: JSONCaches

    /// A misuse noticed in a method of `Encoder` that cannot throw. The encode throws it at its end.
    var failure: (any Error)?

    /// Asked for only by deep values, since the first answer can cost a system call.
    lazy var stack: StackGuard = StackGuard.forCurrentThread()

    init(_ coder: JSONCoder) {
        self.coder = coder
        caches = JSONCaches.borrow(for: coder.keys)
    }

    deinit {
        caches.giveBack()
    }
}

/// What is worth remembering between calls: converted keys, and how each type is read and written.
/// One context owns it at a time, so look-ups take no lock.
final class JSONCaches {
    private static let idle: Locked<[JSONCaches]> = Locked([])
    private static var mostIdle: Int { 16 }

    let keys: JSONKeyCache
    @exclusivity(unchecked) private var readers: TypeTable<JSONReader?> = TypeTable()
    @exclusivity(unchecked) private var writers: TypeTable<JSONWriter?> = TypeTable()

    private init(style: KeyStyle) {
        keys = JSONKeyCache(style: style)
    }

    fileprivate static func borrow(for style: KeyStyle) -> JSONCaches {
        let found: JSONCaches? = idle.withLock { (idle: inout [JSONCaches]) in
            idle.lastIndex { $0.keys.style.rule === style.rule }.map { idle.remove(at: $0) }
        }
        return found ?? JSONCaches(style: style)
    }

    fileprivate func giveBack() {
        // The evicted one is released outside the lock, since it may hold a user's closure.
        _ = Self.idle.withLock { (idle: inout [JSONCaches]) -> JSONCaches? in
            idle.append(self)
            return idle.count > Self.mostIdle ? idle.removeFirst() : nil
        }
    }

    /// Nil when the type's own `init(from:)` reads it.
    @inline(__always)
    func reader(for type: any Decodable.Type) -> JSONReader? {
        if let known: JSONReader? = readers[ObjectIdentifier(type)] { return known }
        let reader: JSONReader? = JSONReader.builtIn(for: type)
        readers.insert(reader, for: ObjectIdentifier(type))
        return reader
    }

    /// Nil when the type's own `encode(to:)` writes it.
    @inline(__always)
    func writer(for type: any Encodable.Type) -> JSONWriter? {
        if let known: JSONWriter? = writers[ObjectIdentifier(type)] { return known }
        let writer: JSONWriter? = JSONWriter.builtIn(for: type)
        writers.insert(writer, for: ObjectIdentifier(type))
        return writer
    }
}
