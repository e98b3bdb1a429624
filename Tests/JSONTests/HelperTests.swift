import ErrandHTTP
import ErrandSerializers
import Foundation
import Testing

@Suite struct HelperTests {
    let coder = JSONCoder(keys: .snakeCase)

    @Test func aPatchClearsOneFieldAndLeavesAnother() throws {
        struct Change: Codable, Equatable {
            var title: PatchValue<String> = .absent
            var dueAt: PatchValue<Date> = .absent
        }
        for (change, text) in [
            (Change(dueAt: .null), #"{"due_at":null}"#), (Change(), "{}"),
            (Change(title: .value("a"), dueAt: PatchValue(nil)), #"{"title":"a","due_at":null}"#),
        ] {
            #expect(try coder.text(change) == text)
            #expect(try coder.decode(Change.self, text) == change)
        }
        #expect(try JSON(parsing: JSONEncoder().encode(Change(dueAt: .null))) == ["dueAt": nil])
        #expect(failure { try coder.encode(["a": PatchValue<Int>.absent]) }?.path == "a")
    }

    @Test func anOpenEnumKeepsWhatItDoesNotKnow() throws {
        enum State: String { case open }
        let states = try coder.decode([OpenEnum<State>].self, #"["open","snoozed"]"#)
        #expect(states == [.known(.open), .unknown("snoozed")])
        #expect(states.map(\.known) == [.open, nil])
        #expect(try coder.text(states) == #"["open","snoozed"]"#)
        #expect(failure { try coder.decode(OpenEnum<State>.self, "1") }?.kind == "typeMismatch")
    }

    @Test func aLossyListDropsAndReportsBadElements() throws {
        let text = #"{"at":["1970-01-01T00:00:01Z",7,null,"1970-01-01T00:00:02Z"]}"#
        #expect(failure { try coder.decode([String: [Date]].self, text) }?.path == "at[1]")

        let list = try #require(coder.decode([String: LossyList<Date>].self, text)["at"])
        #expect(list.map(\.timeIntervalSince1970) == [1, 2])
        #expect(list.failures.map(\.index) == [1, 2])
        #expect(list.failures.map { Failure($0.error).path } == ["at[1]", "at[2]"])
        #expect(try coder.text(list) == #"["1970-01-01T00:00:01Z","1970-01-01T00:00:02Z"]"#)
        #expect(failure { try coder.decode(LossyList<Int>.self, "{}") }?.kind == "typeMismatch")
        #expect(
            try JSONDecoder().decode(LossyList<Int>.self, from: Data("[1,null,{},2]".utf8)) == [
                1, 2,
            ])
    }

    @Test func numbersInStrings() throws {
        let ids = try coder.decode([NumberString<Int64>].self, #"["18035768958676993",7]"#)
        #expect(ids.map(\.value) == [18_035_768_958_676_993, 7])
        #expect(try coder.text(ids) == #"["18035768958676993","7"]"#)
        #expect(
            try coder.text(coder.decode(NumberString<Decimal>.self, #""19.99""#)) == #""19.99""#)
        for text in ["", "1,000", "1.5x", "NaNa", "0x10", "1e999", #"1\u0000"#] {
            #expect(
                failure { try coder.decode([NumberString<Double>].self, "[\"\(text)\"]") }?.path
                    == "[0]")
        }
        #expect(failure { try coder.encode([NumberString(Double.nan)]) }?.path == "[0]")
    }

    @Test func numbersInStringsNeedNotBeFinite() throws {
        let text = #"["+Inf","-Inf","inf","Infinity","-Infinity"]"#
        #expect(
            try coder.decode([NumberString<Double>].self, text).map(\.value)
                == [.infinity, -.infinity, .infinity, .infinity, -.infinity])
        #expect(try coder.decode(NumberString<Double>.self, #""NaN""#).value.isNaN)
        #expect(try coder.decode(NumberString<Float>.self, #""nan""#).value.isNaN)
        #expect(
            failure { try coder.decode(NumberString<Int>.self, #""NaN""#) }?.kind == "dataCorrupted"
        )
    }

    @Test func aDateOnlyIsADayInEveryZone() throws {
        let day = try coder.decode(DateOnly.self, #""2024-02-29""#)
        #expect((day.year, day.month, day.day) == (2024, 2, 29))
        #expect(try coder.text(DateOnly(year: 7, month: 1, day: 2)) == #""0007-01-02""#)
        #expect(try day < #require(DateOnly("2024-03-01")))
        for hours in [-12, 0, 14] {
            let zone = try #require(TimeZone(secondsFromGMT: hours * 3600))
            #expect(
                day.start(in: zone).timeIntervalSince1970 == Double(1_709_164_800 - hours * 3600))
            #expect(DateOnly(day.start(in: zone), in: zone) == day)
            #expect(DateOnly(day.start(in: zone) - 1, in: zone)?.day == 28)
        }
        #expect(DateOnly(Date(timeIntervalSince1970: .nan), in: .gmt) == nil)
        for text in ["2023-02-29", "2024-2-9", "02/03/2024", "2024-02-29T23:00:00-05:00"] {
            #expect(
                failure { try coder.decode(DateOnly.self, "\"\(text)\"") }?.kind == "dataCorrupted")
        }
    }
}
