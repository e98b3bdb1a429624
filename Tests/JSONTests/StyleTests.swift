import ErrandHTTP
import ErrandSerializers
import Foundation
import Testing

@Suite struct KeyStyleTests {
    let snake = JSONCoder(keys: .snakeCase)

    @Test(arguments: [
        ("id", "id"), ("userID", "user_id"), ("pictureURL", "picture_url"), ("userIDs", "user_ids"),
        ("URLString", "url_string"), ("userIDsByName", "user_ids_by_name"), ("line1", "line1"),
        ("sha256Hash", "sha256_hash"), ("isHTML5", "is_html5"), ("URLIsValid", "url_is_valid"),
        ("APIUsage", "api_usage"), ("_id", "_id"), ("already_snake", "already_snake"), ("", ""),
        ("größeÄnderung", "größe_änderung"),
    ])
    func namesAreSplitIntoWords(name: String, wire: String) {
        #expect(KeyStyle.snakeCase.wireName(for: name) == wire)
        #expect(KeyStyle.asDeclared.wireName(for: name) == name)
    }

    @Test func stylesApplyInBothDirectionsAndDoNotShareACache() throws {
        struct User: Codable, Equatable {
            var userID = 1
            var pictureURL = "p"
        }
        for (style, text) in [
            (KeyStyle.snakeCase, #"{"user_id":1,"picture_url":"p"}"#),
            (.kebabCase, #"{"user-id":1,"picture-url":"p"}"#),
            (.custom { $0.uppercased() }, #"{"USERID":1,"PICTUREURL":"p"}"#),
            (.custom { "x" + $0 }, #"{"xuserID":1,"xpictureURL":"p"}"#),
            (.asDeclared, #"{"userID":1,"pictureURL":"p"}"#),
        ] {
            #expect(try JSONCoder(keys: style).text(User()) == text)
            #expect(try JSONCoder(keys: style).decode(User.self, text) == User())
        }
        #expect(failure { try snake.decode(User.self, #"{"user_id":1}"#) }?.path == "picture_url")
    }

    @Test func keysThatAreDataStayAsTheyAre() throws {
        struct Wrapper: Codable, Equatable {
            var prices: [String: Int]
            init(from decoder: any Decoder) throws { prices = try .init(from: decoder) }
            func encode(to encoder: any Encoder) throws { try prices.encode(to: encoder) }
        }
        struct Model: Codable {
            var plainMap: [String: Int]
            var wrappedMap: Wrapper
            var anyValue: JSON
        }
        let map = #"{"proYearly":1,"pro_monthly":2,"pro_yearly":3}"#
        let text = #"{"plain_map":\#(map),"wrapped_map":\#(map),"any_value":\#(map)}"#
        let model = try snake.decode(Model.self, text)
        #expect(model.plainMap == ["proYearly": 1, "pro_monthly": 2, "pro_yearly": 3])
        #expect(model.wrappedMap.prices == model.plainMap)
        #expect(try snake.text(model) == text)
    }

    @Test func listedKeysFindTheirOwnValues() throws {
        let object = try snake.decode(Captured.self, #"{"a_b":1,"aB":2}"#).decoder
            .container(keyedBy: AnyKey.self)
        #expect(try object.allKeys.map { try object.decode(Int.self, forKey: $0) } == [1, 2])
    }

    @Test func aKeySpelledAsDeclaredMatchesToo() throws {
        struct Model: Decodable {
            enum CodingKeys: String, CodingKey { case tag = "ETag" }
            var tag: String
        }
        #expect(try snake.decode(Model.self, #"{"ETag":"x"}"#).tag == "x")
    }

    @Test(arguments: [KeyStyle.asDeclared, .snakeCase, .kebabCase])
    func enumsWithPayloadsRoundTrip(style: KeyStyle) throws {
        enum Event: Codable, Equatable {
            case inProgress(percentDone: Int)
            case openURL(String)
            case addUserIDsToAPI([Int])
            case done
        }
        let events = [
            Event.inProgress(percentDone: 5), .openURL("u"), .addUserIDsToAPI([1]), .done,
        ]
        let coder = JSONCoder(keys: style)
        #expect(try coder.decode([Event].self, from: coder.encode(events)) == events)
    }

    @Test func listableKeysAreFoundUnderAnyStyle() throws {
        enum Key: CodingKey, CaseIterable { case firstName, lastName }
        let object = try JSONCoder(keys: .custom { String($0.reversed()) })
            .decode(Captured.self, #"{"emaNtsal":1,"other":2}"#).decoder.container(
                keyedBy: Key.self)
        #expect(object.allKeys == [.lastName])
    }
}

@Suite struct DateStyleTests {
    let coder = JSONCoder()
    let moment = Date(timeIntervalSince1970: 1_668_478_647)

    @Test(arguments: [
        ("2022-11-15T02:17:27Z", 0), ("2022-11-15t02:17:27z", 0), ("2022-11-15 02:17:27Z", 0),
        ("2022-11-15T07:47:27+05:30", 0), ("2022-11-14T18:17:27-0800", 0),
        ("2022-11-15 03:17:27+01", 0),
        ("2022-11-15T02:17:27-00:00", 0), ("2022-11-15T02:17:27.5Z", 0.5),
        ("2022-11-15T04:17:27.413878+02:00", 0.413878), ("2022-11-15T02:17:60Z", 33),
        ("2022-11-15T02:17:27.2500000000000000000000000Z", 0.25),
        ("2022-11-15T05:17+03:00", -27), ("2022-11-15T02:17Z", -27),
        ("2022-11-15T03:17:27.5+01:00[Europe/Paris]", 0.5), ("2022-11-15T02:17Z[UTC]", -27),
        ("2022-11-15T08:10:55+05:53:28", 0), ("2022-11-15T02:17:27,25+00:00", 0.25),
        ("2022-11-15T02:17:27.1234567+00:00", 0.1234567),
        ("2022-11-15T02:17:27.123456789Z", 0.123456789),
    ])
    func everySpellingIsRead(text: String, extra: Double) throws {
        let date = try coder.decode(Date.self, "\"\(text)\"")
        #expect(abs(date.timeIntervalSince(moment) - extra) < 2e-7)
    }

    @Test(arguments: [
        ("2022-11-15T02:17:27", "no time zone"), ("2022-11-15", "no time"), ("", "yyyy-mm-dd"),
        ("01/02/2024", "yyyy-mm-dd"), ("/Date(1668478647000)/", "yyyy-mm-dd"),
        ("2023-02-29T00:00:00Z", "day does not exist"),
        ("1900-02-29T00:00:00Z", "day does not exist"),
        ("2022-13-01T00:00:00Z", "day does not exist"), ("2022-11-15T24:00:00Z", "time of day"),
        ("2022-11-15T02Z", "hh:mm:ss"), ("2022-11-15T02:17:2Z", "hh:mm:ss"),
        ("2022-11-15T02:17", "no time zone"), ("2022-11-15T02:17.5Z", "time zone"),
        ("2022-11-15T02:17:27[Europe/Paris]", "time zone"),
        ("2022-11-15T02:17:27Z[!u-ca=hebrew]", "time zone"),
        ("2022-11-15T02:17:27+01:00:60", "time zone"), ("2022-11-15T02:17:27.Z", "fraction"),
        ("2022-11-15T02:17:27+2", "time zone"), ("2022-11-15T02:17:27 EST", "time zone"),
        ("2022-11-15T02:17:27+24:00", "time zone"), ("2022-11-15T02:17:27ZZ", "time zone"),
    ])
    func anythingElseIsRefusedWithItsCause(text: String, cause: String) {
        let found = failure { try coder.decode([Date].self, "[\"\(text)\"]") }
        #expect(
            found?.path == "[0]" && found?.message.contains(cause) == true,
            "\(found?.message ?? "")")
    }

    @Test func datesAreWrittenInUTCWithNoMoreDigitsThanNeeded() throws {
        #expect(
            try coder.text([
                moment, moment + 0.25, moment + 0.413878, moment + 0.9999999, .distantPast,
            ])
                == #"["2022-11-15T02:17:27Z","2022-11-15T02:17:27.250Z","2022-11-15T02:17:27.413878Z","#
                + #""2022-11-15T02:17:28Z","0000-12-30T00:00:00Z"]"#)
        for text in [#""0000-01-01T00:00:00Z""#, #""9999-12-31T23:59:59Z""#] {
            #expect(try coder.text(coder.decode(Date.self, text)) == text)
        }
        for seconds in [-62_167_219_201, 253_402_300_800, 1e300, .nan, .infinity] {
            #expect(
                failure { try coder.encode([Date(timeIntervalSince1970: seconds)]) }?.path == "[0]")
        }
    }

    @Test(arguments: ["9999-12-31T23:59:59.9999999Z", "9999-12-31T23:59:59.999999999+00:00"])
    func theLastMomentOfYear9999IsWrittenBack(text: String) throws {
        let date = try coder.decode(Date.self, "\"\(text)\"")
        #expect(try coder.text(date).hasPrefix(#""9999-12-31T23:59:59.9999"#))
    }

    @Test(arguments: [
        ("yyyy-MM-dd'T'HH:mm:ss.SSSSSS", "2022-11-15T02:17:27.678901", 0.678901),
        ("yyyy-MM-dd HH:mm:ss,SSSSSS Z", "2022-11-15 02:17:27,000042 +0000", 0.000042),
        ("yyyyMMddHHmmssSSSSSS", "20221115021727678901", 0.678901),
        ("ss.SSSSSSS 'SSSS' mm HH dd.MM.yyyy", "27.9999990 SSSS 17 02 15.11.2022", 0.999999),
        ("yyyy-MM-dd HH:mm:ss.SSSS", "2022-11-15 02:17:27.6789", 0.6789),
        ("yyyy-MM-dd HH:mm:ss.SSSSSS", "1969-12-31 23:59:59.250001", -1_668_478_647.749999),
    ])
    func aPatternKeepsMicroseconds(pattern: String, text: String, extra: Double) throws {
        let coder = JSONCoder(dates: .formatted(pattern))
        let date = try coder.decode(Date.self, "\"\(text)\"")
        #expect(abs(date.timeIntervalSince(moment) - extra) < 4e-7)
        #expect(try coder.text(moment + extra) == "\"\(text)\"")
    }

    @Test func aPatternTakesAShorterFractionAndRoundsIntoTheNextSecond() throws {
        let coder = JSONCoder(dates: .formatted("yyyy-MM-dd HH:mm:ss.SSSSSS"))
        #expect(try coder.decode(Date.self, #""2022-11-15 02:17:27.5""#) == moment + 0.5)
        #expect(try coder.text(moment + 0.9999998) == #""2022-11-15 02:17:28.000000""#)
        #expect(failure { try coder.decode(Date.self, #""2022-11-15 02:17:27""#) } != nil)
    }

    @Test(
        arguments: ["yyyyMMdd", "yyyy-MM-dd", "yyyyMMddHHmmssSSSSSS"],
        ["", " ", "x", "-", "\u{E000}"])
    func aPatternRefusesTextWithNoDate(pattern: String, text: String) {
        let coder = JSONCoder(dates: .formatted(pattern))
        #expect(failure { try coder.decode(Date.self, "\"\(text)\"") }?.kind == "dataCorrupted")
    }

    @Test func aTimeWithNoZoneIsReadInTheOneThatIsAssumed() throws {
        let paris = try #require(TimeZone(identifier: "Europe/Paris"))
        let coder = JSONCoder(dates: .rfc3339(assuming: paris))
        for (text, utc) in [
            ("2022-11-15T03:17:27.413878", "2022-11-15T02:17:27.413878Z"),
            ("2022-07-01T12:00", "2022-07-01T10:00:00Z"),
            ("2022-03-27T03:00:00", "2022-03-27T01:00:00Z"),
            ("2022-11-15T03:17:27-01:00", "2022-11-15T04:17:27Z"),
        ] {
            #expect(try coder.text(coder.decode(Date.self, "\"\(text)\"")) == "\"\(utc)\"")
        }
        for (text, cause) in [("2022-03-27T02:30:00", "skip"), ("2022-10-30T02:30:00", "repeat")] {
            let found = failure { try coder.decode(Date.self, "\"\(text)\"") }
            #expect(found?.message.contains(cause) == true)
        }
    }

    @Test func theCalendarAgreesWithFoundation() throws {
        var random = SeededRandom(state: 5)
        for _ in 0..<3000 {
            // Foundation switches to the Julian calendar before 1582.
            let date = Date(
                timeIntervalSince1970: Double(random.below(260_000_000_000) - 11_000_000_000))
            let text = "\"\(date.formatted(.iso8601))\""
            #expect(try coder.text(date) == text)
            #expect(try coder.decode(Date.self, text) == date)
        }
    }

    @Test func otherStyles() throws {
        let days = DateStyle.custom(
            parse: { Date(timeIntervalSince1970: (Double($0) ?? 0) * 86_400) },
            format: { String(Int($0.timeIntervalSince1970) / 86_400) })
        for (style, date, text) in [
            (DateStyle.epochSeconds, moment, "1668478647"),
            (.epochSeconds, moment + 0.5, "1668478647.5"),
            (.epochMilliseconds, moment + 0.25, "1668478647250"),
            (
                .formatted("EEE MMM dd HH:mm:ss Z yyyy"), moment,
                #""Tue Nov 15 02:17:27 +0000 2022""#
            ),
            (days, Date(timeIntervalSince1970: 172_800), #""2""#),
        ] {
            #expect(try JSONCoder(dates: style).text(date) == text)
            #expect(try JSONCoder(dates: style).decode(Date.self, text) == date)
        }
        #expect(try JSONCoder(dates: days).decode(Date.self, "1").timeIntervalSince1970 == 86_400)
    }

    @Test func aDateInAnotherStyleIsNotMisread() {
        func message(_ style: DateStyle, _ text: String) -> String {
            failure { try JSONCoder(dates: style).decode(Date.self, text) }?.message ?? "accepted"
        }
        #expect(message(.epochSeconds, "1668478647250").contains("beyond the year 9999"))
        #expect(message(.epochSeconds, #""2022-11-15""#).contains("Expected a number of seconds"))
        #expect(message(.rfc3339, "1668478647").contains("Expected an RFC 3339 date"))
        #expect(
            message(.formatted("yyyy-MM-dd"), #""soon""#).contains("does not match the pattern"))
    }
}
