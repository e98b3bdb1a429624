import ErrandCore
import ErrandSerializers

// Tools disagree about the types of many fields. Only those that replaying needs are read, and
// those that are just hints, such as sizes, are dropped when they make no sense.

extension HAR.Log {
    init(from decoder: any Decoder) throws {
        self.init(entries: try Fields(decoder).required("entries"))
    }
}

extension HAR.Entry {
    init(from decoder: any Decoder) throws {
        let fields = try Fields(decoder)
        self.init(
            request: try fields.required("request"), response: try fields.optional("response"))
    }
}

extension HAR.Request {
    init(from decoder: any Decoder) throws {
        let fields = try Fields(decoder)
        self.init(
            method: try fields.required("method"), url: try fields.required("url"),
            headers: fields.pairs("headers"), postData: try fields.optional("postData"),
            bodySize: fields.size("bodySize"))
    }
}

extension HAR.Response {
    init(from decoder: any Decoder) throws {
        let fields = try Fields(decoder)
        let status: NumberString<Int> = try fields.required("status")
        self.init(
            status: status.value, headers: try fields.optional("headers"),
            content: try fields.optional("content"), failure: fields.hint("_failure"))
    }
}

extension HAR.PostData {
    init(from decoder: any Decoder) throws {
        let fields = try Fields(decoder)
        self.init(
            mimeType: fields.hint("mimeType"), text: try fields.optional("text"),
            params: fields.pairs("params"))
    }
}

extension HAR.Content {
    init(from decoder: any Decoder) throws {
        let fields = try Fields(decoder)
        self.init(
            size: fields.size("size"), mimeType: fields.hint("mimeType"),
            text: try fields.optional("text"), encoding: fields.hint("encoding"))
    }
}

extension HAR.Pair {
    init(from decoder: any Decoder) throws {
        let fields = try Fields(decoder)
        let number: NumberText? = fields.hint("value")
        self.init(
            name: try fields.required("name"), value: try number?.text ?? fields.optional("value"))
    }
}

/// A number or a Boolean, where the format asks for a string.
private struct NumberText: Decodable {
    let text: String?

    init(from decoder: any Decoder) throws {
        let value = try JSON(from: decoder)
        text = value.double != nil || value.bool != nil ? value.description : nil
    }
}

/// The members of one object in the file.
private struct Fields {
    private let container: KeyedDecodingContainer<VerbatimKey>

    init(_ decoder: any Decoder) throws {
        container = try decoder.container(keyedBy: VerbatimKey.self)
    }

    func required<Value: Decodable>(_ name: String) throws -> Value {
        try container.decode(Value.self, forKey: VerbatimKey(stringValue: name))
    }

    func optional<Value: Decodable>(_ name: String) throws -> Value? {
        try container.decodeIfPresent(Value.self, forKey: VerbatimKey(stringValue: name))
    }

    func hint<Value: Decodable>(_ name: String) -> Value? {
        try? container.decodeIfPresent(Value.self, forKey: VerbatimKey(stringValue: name))
    }

    func size(_ name: String) -> Int64? {
        (hint(name) as NumberString<Int64>?)?.value
    }

    func pairs(_ name: String) -> [HAR.Pair]? {
        (hint(name) as LossyList<HAR.Pair>?).map { Array($0) }
    }
}
