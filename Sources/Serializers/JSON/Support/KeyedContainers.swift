import ErrandHTTP

/// Makes the keyed containers for one type of coding key.
///
/// It is made once and cached, because asking the runtime for a generic container's type and
/// conformance on every object would cost as much as reading the object.
final class KeyedContainers<Key: CodingKey> {
    let decoder: (JSONNode) -> KeyedDecodingContainer<Key>
    let encoder: (JSONSlot) -> KeyedEncodingContainer<Key>

    init(style: KeyStyle, tag: KeyNumbering.Tag) {
        // Keys that are data stay as they are.
        let isData = isDictionaryKey(Key.self)
        let converts = style.rule != nil && Key.self != VerbatimKey.self && !isData
        decoder = JSONObjectDecoder<Key>.maker(converts: converts, tag: tag)
        // A dictionary's order differs from run to run.
        encoder = JSONObjectEncoder<Key>.maker(converts: converts, sorts: isData, tag: tag)
    }
}

// In a protocol extension the container's type is a parameter, which a closure captures. Inlining
// would turn it back into a look-up.

protocol ObjectDecoding: KeyedDecodingContainerProtocol {
    init(members: JSONMembers)
}

extension ObjectDecoding {
    fileprivate static func maker(converts: Bool, tag: KeyNumbering.Tag) -> (JSONNode) ->
        KeyedDecodingContainer<Key>
    {
        { (object: JSONNode) in
            object.numberKeys(by: tag)
            return KeyedDecodingContainer(
                Self(members: JSONMembers(object: object, converts: converts)))
        }
    }
}

protocol ObjectEncoding: KeyedEncodingContainerProtocol {
    init(slot: JSONSlot, converts: Bool)
}

extension ObjectEncoding {
    fileprivate static func maker(converts: Bool, sorts: Bool, tag: KeyNumbering.Tag) -> (JSONSlot)
        ->
        KeyedEncodingContainer<Key>
    {
        { (slot: JSONSlot) in
            slot.prepareMembers(sorted: sorts, numberedBy: tag)
            return KeyedEncodingContainer(Self(slot: slot.opened(as: .object), converts: converts))
        }
    }
}
