import ErrandSerializers
import Foundation
import Testing

extension JSONCoder {
    func decode<Value: Decodable>(_ type: Value.Type, _ text: String) throws -> Value {
        try decode(type, from: Data(text.utf8))
    }

    func text(_ value: some Encodable) throws -> String {
        String(decoding: try encode(value), as: UTF8.self)
    }
}

func json(_ text: String) throws -> JSON {
    try JSON(parsing: Data(text.utf8))
}

/// A coding error, flattened for comparison.
struct Failure: Equatable {
    var kind: String
    var path: String
    var message: String

    init(_ kind: String, _ path: String, _ message: String) {
        (self.kind, self.path, self.message) = (kind, path, message)
    }

    init(_ error: any Error) {
        switch error {
        case DecodingError.typeMismatch(_, let context):
            self.init("typeMismatch", render(context.codingPath), context.debugDescription)
        case DecodingError.valueNotFound(_, let context):
            self.init("valueNotFound", render(context.codingPath), context.debugDescription)
        case DecodingError.keyNotFound(let key, let context):
            self.init("keyNotFound", render(context.codingPath + [key]), context.debugDescription)
        case DecodingError.dataCorrupted(let context):
            self.init("dataCorrupted", render(context.codingPath), context.debugDescription)
        case EncodingError.invalidValue(_, let context):
            self.init("invalidValue", render(context.codingPath), context.debugDescription)
        default:
            self.init("other", "", "\(error)")
        }
    }
}

func render(_ path: [any CodingKey]) -> String {
    let text = path.map { key in key.intValue.map { "[\($0)]" } ?? ".\(key.stringValue)" }.joined()
    return text.hasPrefix(".") ? String(text.dropFirst()) : text
}

func failure<Value>(_ body: () throws -> Value) -> Failure? {
    do {
        _ = try body()
        return nil
    } catch {
        return Failure(error)
    }
}

struct AnyKey: CodingKey, ExpressibleByStringLiteral {
    let stringValue: String
    var intValue: Int? { nil }

    init(stringValue: String) { self.stringValue = stringValue }
    init(stringLiteral value: String) { stringValue = value }
    init?(intValue: Int) { nil }
}

/// Encodes by a closure, so that a test can show the calls it is about.
struct Encoding: Encodable {
    let body: (any Encoder) throws -> Void

    func encode(to encoder: any Encoder) throws { try body(encoder) }
}

/// Hands a test the decoder, which stays usable after the decode has returned.
struct Captured: Decodable {
    let decoder: any Decoder

    init(from decoder: any Decoder) { self.decoder = decoder }
}

/// SplitMix64, so that a failure can be repeated.
struct SeededRandom: RandomNumberGenerator {
    var state: UInt64

    mutating func next() -> UInt64 {
        state &+= 0x9E37_79B9_7F4A_7C15
        var mixed = (state ^ state &>> 30) &* 0xBF58_476D_1CE4_E5B9
        mixed = (mixed ^ mixed &>> 27) &* 0x94D0_49BB_1331_11EB
        return mixed ^ mixed &>> 31
    }

    mutating func below(_ limit: Int) -> Int { Int(next() % UInt64(limit)) }
    mutating func pick<Value>(_ values: [Value]) -> Value { values[below(values.count)] }
}

/// Runs `body` on a thread with a stack of 512 KiB, the size that Apple platforms give tasks.
func onSmallStack<Value: Sendable>(_ body: @escaping @Sendable () -> Value) async -> Value {
    await onStack(kibibytes: 512, body)
}

func onStack<Value: Sendable>(kibibytes: Int, _ body: @escaping @Sendable () -> Value) async
    -> Value
{
    await withCheckedContinuation { continuation in
        let thread = Thread { continuation.resume(returning: body()) }
        thread.stackSize = kibibytes << 10
        thread.start()
    }
}
