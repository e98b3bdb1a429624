// This module is built without reflection metadata. Its models must throw, not lose properties.
import Described
import Errand
import Foundation

struct Plain: Reflectable {
    var value: Int = 0
}

final class Derived: Base {
    var value: Int = 0
}

let models: [any Reflectable] = [Plain(), Derived()]
for model in models {
    do {
        print(
            "A model without metadata was encoded, as \(try Reflector().dictionary(from: model)).")
        exit(1)
    } catch let error as ReflectionError where error.kind == .unsupportedType {
        print(error)
    }
}
