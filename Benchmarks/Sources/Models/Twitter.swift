// swift-format-ignore-file: AlwaysUseLowerCamelCase
// Every field of twitter.json, from Milo Yip's nativejson-benchmark (MIT). Properties are named as
// its keys, so that no key style is involved.

import ErrandReflection

public struct Twitter: Codable, Reflectable {
    var statuses: [Status] = []
    var search_metadata: SearchMetadata = SearchMetadata()

    public init() {}
}

public struct SearchMetadata: Codable, Reflectable {
    var completed_in: Double = 0
    var max_id: Int64 = 0
    var max_id_str: String = ""
    var next_results: String = ""
    var query: String = ""
    var refresh_url: String = ""
    var count: Int = 0
    var since_id: Int64 = 0
    var since_id_str: String = ""

    public init() {}
}

public final class Status: Codable, Reflectable {
    var metadata: StatusMetadata = StatusMetadata()
    var created_at: String = ""
    var id: Int64 = 0
    var id_str: String = ""
    var text: String = ""
    var source: String = ""
    var truncated: Bool = false
    var in_reply_to_status_id: Int64?
    var in_reply_to_status_id_str: String?
    var in_reply_to_user_id: Int64?
    var in_reply_to_user_id_str: String?
    var in_reply_to_screen_name: String?
    var user: TwitterUser = TwitterUser()
    var geo: String?
    var coordinates: String?
    var place: String?
    var contributors: String?
    var retweeted_status: Status?
    var retweet_count: Int = 0
    var favorite_count: Int = 0
    var entities: Entities = Entities()
    var favorited: Bool = false
    var retweeted: Bool = false
    var possibly_sensitive: Bool?
    var lang: String = ""

    public init() {}
}

public struct StatusMetadata: Codable, Reflectable {
    var result_type: String = ""
    var iso_language_code: String = ""

    public init() {}
}

public struct TwitterUser: Codable, Reflectable {
    var id: Int64 = 0
    var id_str: String = ""
    var name: String = ""
    var screen_name: String = ""
    var location: String = ""
    var description: String = ""
    var url: String?
    var entities: UserEntities = UserEntities()
    var protected: Bool = false
    var followers_count: Int = 0
    var friends_count: Int = 0
    var listed_count: Int = 0
    var created_at: String = ""
    var favourites_count: Int = 0
    var utc_offset: Int?
    var time_zone: String?
    var geo_enabled: Bool = false
    var verified: Bool = false
    var statuses_count: Int = 0
    var lang: String = ""
    var contributors_enabled: Bool = false
    var is_translator: Bool = false
    var is_translation_enabled: Bool = false
    var profile_background_color: String = ""
    var profile_background_image_url: String = ""
    var profile_background_image_url_https: String = ""
    var profile_background_tile: Bool = false
    var profile_image_url: String = ""
    var profile_image_url_https: String = ""
    var profile_banner_url: String?
    var profile_link_color: String = ""
    var profile_sidebar_border_color: String = ""
    var profile_sidebar_fill_color: String = ""
    var profile_text_color: String = ""
    var profile_use_background_image: Bool = false
    var default_profile: Bool = false
    var default_profile_image: Bool = false
    var following: Bool = false
    var follow_request_sent: Bool = false
    var notifications: Bool = false

    public init() {}
}

public struct UserEntities: Codable, Reflectable {
    var url: Links?
    var description: Links = Links()

    public init() {}
}

public struct Links: Codable, Reflectable {
    var urls: [Link] = []

    public init() {}
}

public struct Link: Codable, Reflectable {
    var url: String = ""
    var expanded_url: String = ""
    var display_url: String = ""
    var indices: [Int] = []

    public init() {}
}

public struct Entities: Codable, Reflectable {
    var hashtags: [Hashtag] = []
    var symbols: [Hashtag] = []
    var urls: [Link] = []
    var user_mentions: [Mention] = []
    var media: [Media]?

    public init() {}
}

public struct Hashtag: Codable, Reflectable {
    var text: String = ""
    var indices: [Int] = []

    public init() {}
}

public struct Mention: Codable, Reflectable {
    var screen_name: String = ""
    var name: String = ""
    var id: Int64 = 0
    var id_str: String = ""
    var indices: [Int] = []

    public init() {}
}

public struct Media: Codable, Reflectable {
    var id: Int64 = 0
    var id_str: String = ""
    var indices: [Int] = []
    var media_url: String = ""
    var media_url_https: String = ""
    var url: String = ""
    var display_url: String = ""
    var expanded_url: String = ""
    var type: String = ""
    var sizes: MediaSizes = MediaSizes()
    var source_status_id: Int64?
    var source_status_id_str: String?

    public init() {}
}

public struct MediaSizes: Codable, Reflectable {
    var medium: MediaSize = MediaSize()
    var small: MediaSize = MediaSize()
    var thumb: MediaSize = MediaSize()
    var large: MediaSize = MediaSize()

    public init() {}
}

public struct MediaSize: Codable, Reflectable {
    var w: Int = 0
    var h: Int = 0
    var resize: String = ""

    public init() {}
}
