/// Finds the private key type that `Dictionary` codes itself with, by letting one decode.
///
/// A wrapper may call a dictionary's `init(from:)` or `encode(to:)` directly, and that type is then
/// the only sign that the keys are data.
private struct DictionaryKeyProbe: Decoder {
    private struct Answer: Error {
        let keyType: ObjectIdentifier?
    }

    static let keyType: ObjectIdentifier? = {
        do {
            _ = try [String: Bool](from: DictionaryKeyProbe())
            return nil
        } catch {
            return (error as? Answer)?.keyType
        }
    }()

    var codingPath: [any CodingKey] { [] }
    var userInfo: [CodingUserInfoKey: Any] { [:] }

    func container<Key: CodingKey>(keyedBy type: Key.Type) throws -> KeyedDecodingContainer<Key> {
        throw Answer(keyType: ObjectIdentifier(type))
    }

    func unkeyedContainer() throws -> any UnkeyedDecodingContainer {
        throw Answer(keyType: nil)
    }

    func singleValueContainer() throws -> any SingleValueDecodingContainer {
        throw Answer(keyType: nil)
    }
}

/// Whether `Dictionary` codes itself with keys of this type.
package func isDictionaryKey(_ type: any CodingKey.Type) -> Bool {
    ObjectIdentifier(type) == DictionaryKeyProbe.keyType
}
