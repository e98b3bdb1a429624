import Errand
import Foundation

enum Shade: String, Codable {
    case light, dark
}

/// What both this library and Foundation can read. All is optional, so that most objects decode.
struct CodedModel: Codable, Equatable {
    var userID: Int?
    var byte: UInt8?
    var big: UInt64?
    var real: Double?
    var small: Float?
    var flag: Bool?
    var text: String?
    var blob: Data?
    var shade: Shade?
    var list: [Int?]?
    var grid: [[Double]]?
    var names: [String: String]?
    var children: [CodedModel]?
}

/// `CodedModel` again, without Codable.
final class ReflectedModel: Reflection {
    var userID: Int?
    var byte: UInt8?
    var big: UInt64?
    var real: Double?
    var small: Float?
    var flag: Bool?
    var text: String?
    var blob: Data?
    var shade: Shade?
    var list: [Int?]?
    var grid: [[Double]]?
    var names: [String: String]?
    var children: [ReflectedModel]?
}

/// The types that the library reads in ways of its own.
struct SpecialModel: Codable {
    enum Shape: Codable {
        case dot
        case box(sideLength: Int)
    }

    var shape: Shape?
    var money: Decimal?
    var day: DateOnly?
    var price: NumberString<Double>?
    var open: OpenEnum<Shade>?
    var lossy: LossyList<Int>?
    var patch: PatchValue<String> = .absent
    var byNumber: [Int: Bool]?
    var any: JSON?
}

extension Target {
    static let modelSeeds: [String] = [
        #"{"userID":1,"user_id":2,"byte":255,"big":1e19,"real":0.1,"small":1.5,"flag":true}"#,
        #"{"text":"é\n","blob":"AQI=","shade":"dark","list":[1,null],"grid":[[1.5],[]]}"#,
        #"{"names":{"a":"b","a":"c"},"children":[{"flag":null,"children":[{}]}],"other":[{}]}"#,
        "{" + (0..<40).map { "\"k\($0)\":0," }.joined() + #""text":"wide"}"#,
    ]

    static let modelWords: [String] =
        jsonWords
        + "userID user_id byte big real small flag text blob shade list grid names children"
        .split(separator: " ").map { "\"\($0)\":" }
}
