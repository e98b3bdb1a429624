import ErrandReflection
import Foundation

extension Reflector {
    func decode<Value>(_ type: Value.Type, _ text: String) throws -> Value {
        try decode(type, from: Data(text.utf8))
    }

    func text(_ value: some Any) throws -> String {
        String(decoding: try encode(value), as: UTF8.self)
    }
}

/// What `body` throws, as `path: message` for a coding error.
func problem<Value>(_ body: () throws -> Value) -> String {
    func show(_ context: DecodingError.Context) -> String {
        context.codingPath.map(\.stringValue).joined(separator: ".") + ": "
            + context.debugDescription
    }
    do {
        _ = try body()
        return "nothing was thrown"
    } catch DecodingError.keyNotFound(_, let context), DecodingError.typeMismatch(_, let context),
        DecodingError.valueNotFound(_, let context), DecodingError.dataCorrupted(let context)
    {
        return show(context)
    } catch EncodingError.invalidValue(_, let context) {
        return show(
            .init(codingPath: context.codingPath, debugDescription: context.debugDescription))
    } catch {
        return "\(error)"
    }
}

let yesOrNo = Transformer<String, Bool>(decode: { $0 == "yes" }, encode: { $0 ? "yes" : "no" })

class Person: Reflection {
    var name = ""
    var summary = "none"
    var scratch = 0
    var member = false

    override class func configure(_ properties: inout PropertyConfig) {
        properties["summary"] = [.serializedName("description"), .nullable]
        properties["scratch"] = [.ignored]
        properties["member"] = [.transformed(yesOrNo)]
    }
}

final class Employee: Person {
    private var badgeID = 0
    var reports: [Person] = []

    var badge: Int { badgeID }
}

final class Link: Reflection {
    var value = 0
    var next: Link?
}
