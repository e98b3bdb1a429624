import ErrandCore
import Foundation

// What the Codable and the reflection serializer do alike.

extension [BodyArgument] {
    /// What the body was before a change, if the arguments ask for a merge patch.
    package var original: (any Sendable)? {
        count == 2 && self[0].kind == .original && self[1].kind == .value ? self[0].value : nil
    }

    /// The whole body, or the new state in a merge patch.
    package var jsonValue: (any Sendable)? { original == nil ? soleValue : self[1].value }
}

extension HTTPRequest {
    /// Sets the body to the text that `encode` makes of `value`, or to what differs from `original`.
    package mutating func setJSON(
        _ value: any Sendable, changedFrom original: (any Sendable)?, coder: JSONCoder,
        encode: (any Sendable) throws -> Data
    ) throws {
        guard let original: any Sendable else {
            body = HTTPBody(try encode(value))
            // A JSON type that the client has set stays, such as `application/vnd.api+json`.
            if headers.mediaType?.isJSON != true {
                headers["Content-Type"] = MediaType.json.essence
            }
            return
        }
        let old: JSON = try coder.decode(JSON.self, from: encode(original))
        let new: JSON = try coder.decode(JSON.self, from: encode(value))
        body = HTTPBody(try coder.encode(JSON.mergePatch(from: old, to: new)))
        headers["Content-Type"] = "application/merge-patch+json"
    }
}
