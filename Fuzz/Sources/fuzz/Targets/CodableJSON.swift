import Errand
import Foundation

extension Target {
    static let jsonCodable: Target = Target(
        "json-codable",
        seeds: modelSeeds + [
            #"{"shape":{"box":{"side_length":2,"sideLength":3}},"money":1.10,"day":"2024-02-29"}"#,
            #"{"shape":{"box":{"SIDE__Length":2}},"BY_NUMBER":{"1":true},"price":"+Inf"}"#,
            #"{"price":"1.5","open":"x","lossy":[1,"a"],"patch":null,"byNumber":{"1":true},"any":[1]}"#,
        ], words: modelWords
    ) { (input: Input) in
        let isPlain = input.number % 2 == 0
        let coder = JSONCoder(keys: isPlain ? .asDeclared : .snakeCase)
        let model: CodedModel? = try decodeOrRefuse(input.data, coder)
        if let json = try? JSON(parsing: input.data) {
            expectEqual(try decodeOrRefuse(coder.encode(json), coder), model)
        }
        if let model {
            let written = try coder.encode(model)
            expectEqual(try coder.decode(CodedModel.self, from: written), model)
            if isPlain {
                let foundation = JSONDecoder()
                expectEqual(
                    (try? foundation.decode(CodedModel.self, from: input.data)) ?? model, model)
                expectEqual(
                    (try? foundation.decode(CodedModel.self, from: written)) ?? model, model)
            }
        }
        // A number that is not finite is read from a string, but never written.
        if let special: SpecialModel = try decodeOrRefuse(input.data, coder),
            special.price?.value.isFinite != false
        {
            let written = try coder.encode(special)
            let again = try coder.decode(SpecialModel.self, from: written)
            expectEqual(try JSON(parsing: coder.encode(again)), try JSON(parsing: written))
        }
    }
}

/// Any error but `DecodingError` is a finding.
private func decodeOrRefuse<Model: Decodable>(_ data: Data, _ coder: JSONCoder) throws -> Model? {
    do {
        return try coder.decode(Model.self, from: data)
    } catch is DecodingError {
        return nil
    }
}
