// Every field of citm_catalog.json, from Milo Yip's nativejson-benchmark (MIT).

import ErrandReflection

public struct Catalog: Codable, Reflectable {
    var areaNames: [String: String] = [:]
    var audienceSubCategoryNames: [String: String] = [:]
    var blockNames: [String: String] = [:]
    var events: [String: Event] = [:]
    var performances: [Performance] = []
    var seatCategoryNames: [String: String] = [:]
    var subTopicNames: [String: String] = [:]
    var subjectNames: [String: String] = [:]
    var topicNames: [String: String] = [:]
    var topicSubTopics: [String: [Int]] = [:]
    var venueNames: [String: String] = [:]

    public init() {}
}

public struct Event: Codable, Reflectable {
    var description: String?
    var id: Int = 0
    var logo: String?
    var name: String = ""
    var subTopicIds: [Int] = []
    var subjectCode: String?
    var subtitle: String?
    var topicIds: [Int] = []

    public init() {}
}

public struct Performance: Codable, Reflectable {
    var eventId: Int = 0
    var id: Int = 0
    var logo: String?
    var name: String?
    var prices: [Price] = []
    var seatCategories: [SeatCategory] = []
    var seatMapImage: String?
    var start: Int64 = 0
    var venueCode: String = ""

    public init() {}
}

public struct Price: Codable, Reflectable {
    var amount: Int = 0
    var audienceSubCategoryId: Int = 0
    var seatCategoryId: Int = 0

    public init() {}
}

public struct SeatCategory: Codable, Reflectable {
    var areas: [Area] = []
    var seatCategoryId: Int = 0

    public init() {}
}

public struct Area: Codable, Reflectable {
    var areaId: Int = 0
    var blockIds: [Int] = []

    public init() {}
}
