import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct ParameterValueTests {
    typealias Value = any Encodable & Sendable

    enum Order: Encodable { case newest }

    private func query(_ value: some Encodable & Sendable) -> Endpoint<Void> {
        .get("s").query("v", value)
    }

    @Test func standardTypesGiveTheirUsualText() async throws {
        let rig = try Rig()
        let id = "E621E1F8-C36C-495A-93FC-0C247A3E6E5F"
        let cases: [(Value, String)] = [
            (Duration.seconds(30), "v=30"), (Duration.milliseconds(-1500), "v=-1.5"),
            (Duration.milliseconds(-250), "v=-0.25"), (Duration.nanoseconds(1), "v=0.000000001"),
            (Duration.zero, "v=0"), ([Duration.seconds(1), nil, .seconds(2)], "v=1&v=2"),
            (["wait": Duration.seconds(5)], "v[wait]=5"),
            (try #require(Decimal(string: "19.99")), "v=19.99"),
            (url("https://h/a"), "v=https://h/a"), (Data([1, 2]), "v=AQI="),
            (try #require(URLComponents(string: "https://h/a")), "v=https://h/a"),
            (try #require(UUID(uuidString: id)), "v=\(id)"),
            (try #require(TimeZone(identifier: "Europe/Paris")), "v=Europe/Paris"),
            (Locale(identifier: "fr_CA"), "v=fr_CA"), (Locale.Region("CA"), "v=CA"),
            (Locale.Currency("EUR"), "v=EUR"), (Locale.LanguageCode("fr"), "v=fr"),
            (DateComponents(year: 2024, month: 5), "v[year]=2024&v[month]=5"),
            (Set(["d", "b", "e", "a", "c"]), "v=a&v=b&v=c&v=d&v=e"), (Order.newest, "v=newest"),
        ]
        for (value, expected) in cases {
            let target = try await rig.wire(query(value)).target
            #expect(target.removingPercentEncoding == "/s?" + expected)
        }
    }

    @available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *)
    @Test func wideIntegersKeepTheirDigits() async throws {
        struct Wide: Encodable {
            var signed = Int128.min
            var unsigned: UInt128? = .max
            var list = [Int128.max]
        }
        let target = try await Rig().wire(.get("s").query(Wide())).target
        #expect(target == "/s?signed=\(Int128.min)&unsigned=\(UInt128.max)&list=\(Int128.max)")
    }

    @Test func aDurationIsSecondsInEveryPlace() async throws {
        let rig = try Rig()
        let wait = Duration.milliseconds(2500)
        #expect(try await rig.wire(.get("{t}").path("t", wait)).target == "/2.5")
        #expect(try await rig.wire(.get().header("Wait", wait)).headers["Wait"] == "2.5")
        let form = Endpoint<Void>.post().field("t", wait)
        #expect(try await rig.wire(form.format(.urlEncoded)).text == "t=2.5")
        #expect(try await rig.wire(form.format(.multipart)).text.contains("\r\n\r\n2.5\r\n"))
    }

    @Test func standardTypesWithNoUsualTextAreRefused() async throws {
        let rig = try Rig()
        let cases: [(Value, String)] = [
            (1...5, "ClosedRange<Int>"), (1..<5, "Range<Int>"), (1..., "PartialRangeFrom<Int>"),
            (["inner": [1...5]], "ClosedRange<Int>"),
            (Measurement(value: 5, unit: UnitLength.meters), "Measurement"),
            (DateInterval(start: .distantPast, duration: 1), "DateInterval"),
            (Calendar(identifier: .gregorian), "Calendar"), (IndexPath(index: 1), "IndexPath"),
            (ContinuousClock.now, "Instant"), ([1.5: "a"], "keys"),
            (Duration.seconds(Int64.max) * 4, "too long"),
        ]
        for (value, words) in cases {
            let error = try? await rig.failure(query(value))
            #expect(error?.kind == .encoding, "\(words)")
            #expect(error?.message.contains(words) == true, "\(words)")
        }
    }
}
