import Errand
import Foundation

extension Target {
    static let jsonReflection: Target = Target(
        "json-reflection", seeds: modelSeeds, words: modelWords
    ) { (input: Input) in
        let reflector = Reflector(keys: input.number % 2 == 0 ? .asDeclared : .snakeCase)
        let coded = try? reflector.coder.decode(CodedModel.self, from: input.data)
        let model: ReflectedModel
        do {
            model = try reflector.decode(ReflectedModel.self, from: input.data)
        } catch let error as DecodingError {
            return expect(coded == nil, "only reflection refuses it: \(error)")
        }
        guard let coded else { fail("only Codable refuses it") }
        let written = try reflector.encode(model)
        expectEqual(written, try reflector.coder.encode(coded))
        expectEqual(try reflector.encode(reflector.copy(model)), written)
        let again = try reflector.decode(
            ReflectedModel.self, fromDictionary: reflector.dictionary(from: model))
        expectEqual(
            try reflector.coder.decode(CodedModel.self, from: reflector.encode(again)), coded)
    }
}
