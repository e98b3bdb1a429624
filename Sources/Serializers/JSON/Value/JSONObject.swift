/// The members of a dynamic object, in order, each key once.
struct JSONObject: Sendable {
    /// Up to this many keys are searched faster than they are hashed.
    private static var widestScanned: Int { 16 }

    private(set) var keys: [String] = []
    private(set) var values: [JSON] = []

    /// Empty while the object is narrow.
    private var positions: [String: Int] = [:]

    init(capacity: Int = 0) {
        keys.reserveCapacity(capacity)
        values.reserveCapacity(capacity)
    }

    subscript(key: String) -> JSON? {
        get { position(of: key).map { values[$0] } }
        set {
            switch (position(of: key), newValue) {
            case (let position?, let value?): values[position] = value
            case (nil, let value?): append(key, value)
            case (let position?, nil):
                keys.remove(at: position)
                values.remove(at: position)
                reindex()
            case (nil, nil): break
            }
        }
    }

    /// Does nothing when the key is already there.
    mutating func insert(_ value: JSON, for key: String) {
        if position(of: key) == nil { append(key, value) }
    }

    /// Ordered by the keys' UTF-8 bytes.
    func sorted() -> JSONObject {
        var result = JSONObject(capacity: keys.count)
        let order = keys.indices.sorted { keys[$0].utf8.lexicographicallyPrecedes(keys[$1].utf8) }
        for position in order { result.append(keys[position], values[position]) }
        return result
    }

    private func position(of key: String) -> Int? {
        positions.isEmpty ? keys.firstIndex(of: key) : positions[key]
    }

    private mutating func append(_ key: String, _ value: JSON) {
        keys.append(key)
        values.append(value)
        if !positions.isEmpty {
            positions[key] = keys.count - 1
        } else if keys.count > Self.widestScanned {
            reindex()
        }
    }

    private mutating func reindex() {
        positions = [:]
        guard keys.count > Self.widestScanned else { return }
        positions.reserveCapacity(keys.capacity)
        for (position, key) in keys.enumerated() { positions[key] = position }
    }
}
