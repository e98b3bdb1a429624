// Every field of canada.json, from Milo Yip's nativejson-benchmark (MIT).

import ErrandReflection

public struct Canada: Codable, Reflectable {
    var type: String = ""
    var features: [Feature] = []

    public init() {}
}

public struct Feature: Codable, Reflectable {
    var type: String = ""
    var properties: FeatureProperties = FeatureProperties()
    var geometry: Geometry = Geometry()

    public init() {}
}

public struct FeatureProperties: Codable, Reflectable {
    var name: String = ""

    public init() {}
}

public struct Geometry: Codable, Reflectable {
    var type: String = ""
    var coordinates: [[[Double]]] = []

    public init() {}
}
