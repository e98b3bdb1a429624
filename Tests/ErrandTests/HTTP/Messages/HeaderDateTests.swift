import Errand
import ErrandTesting
import Foundation
import Testing

/// The test clock starts at 22:13:20 on 14 November 2023.
@Suite struct HeaderDateTests {
    static let now = "Tue, 14 Nov 2023 22:13:20 GMT"

    /// Answers with the number of the request, over a socket, and caches on the test clock.
    private func outcomes(_ headers: HTTPHeaders, after waits: Int...) async throws -> [String] {
        let (clock, count) = (TestClock(), Log<Bool>())
        let rig = try Rig(
            configure: { ($0.cache, $0.clock) = (HTTPCache(), clock) },
            always: { _ in .text(String(count.add(true)), headers: headers) })
        var bodies = [try await rig.send(Endpoint<String>.get())]
        for wait in waits {
            clock.advance(by: .seconds(wait))
            bodies.append(try await rig.send(Endpoint<String>.get()))
        }
        return bodies
    }

    @Test(arguments: [
        "Tue, 14 Nov 2023 23:13:20 +0200", "Tue, 14 Nov 2023 23:13:20 GMT+0200",
        "Tue, 14 Nov 2023 23:13:20 CET", "Tue, 14 Nov 2023 23:13:20",
        "Tue Nov 14 23:13:20 CET 2023",
        "Tue Nov 14 23:13:20 2023 +0200", "Tuesday, 14-Nov-23 23:13:20 EET",
        "14 Nov 2023 23:13:20 GMT", "Xyz, 14 Nov 2023 23:13:20 GMT",
        "Tue, 14 Nov 0050 23:13:20 GMT",
    ])
    func anExpiresInAnotherFormHasPassed(text: String) async throws {
        #expect(try await outcomes(["Date": Self.now, "Expires": text], after: 0) == ["1", "2"])
    }

    @Test(arguments: [
        "Tue, 14 Nov 2023 22:14:20 GMT", "TUE, 14 nov 2023 22:14:20 gmt",
        "Tuesday, 14-Nov-23 22:14:20 GMT", "Tue Nov 14 22:14:20 2023",
    ])
    func anExpiresInAStandardFormCounts(text: String) async throws {
        #expect(try await outcomes(["Expires": text], after: 59, 1) == ["1", "1", "2"])
    }

    @Test(arguments: [("Tue, 14 Nov 2023 22:14:20 GMT", "1"), ("0", "2")])
    func twoExpiresLinesMustAgree(second: String, body: String) async throws {
        let headers: HTTPHeaders = ["Expires": "Tue, 14 Nov 2023 22:14:20 GMT", "Expires": second]
        #expect(try await outcomes(headers, after: 0) == ["1", body])
    }

    /// Each of these is now, or has a zone that is not known, so that the client's clock counts.
    @Test(arguments: [
        "Tue, 14 Nov 2023 17:13:20 -0500", "Wed, 15 Nov 2023 03:43:20 +05:30",
        "Tue Nov 14 2023 14:13:20 GMT-0800 (Pacific Standard Time)",
        "Tue Nov 14 22:13:20 +0000 2023",
        "Tue, 14 Nov 2023 21:13:20 -01", "Tue, 14 Nov 2023 17:13:20 EST",
        "Tue, 14 Nov 2023 10:13:20 PM", "Tue, 14 Nov 2023 17:13:20 -9999",
    ])
    func theZoneOfDateCounts(text: String) async throws {
        let headers: HTTPHeaders = ["Date": text, "Cache-Control": "max-age=60"]
        #expect(try await outcomes(headers, after: 59, 1) == ["1", "1", "2"])
    }

    @Test(arguments: ["Tue, 14 Nov 2023 17:03:20 -0500", "Tue, 14 Nov 2023 22:03:20 UTC"])
    func theZoneOfLastModifiedCounts(text: String) async throws {
        #expect(try await outcomes(["Last-Modified": text], after: 59, 1) == ["1", "1", "2"])
    }

    @Test func aLastModifiedInAnUnknownZoneGivesNoLifetime() async throws {
        let headers: HTTPHeaders = ["Last-Modified": "Tue, 14 Nov 2023 17:13:20 EST"]
        #expect(try await outcomes(headers, after: 0) == ["1", "2"])
    }

    static let waits: [(String, String, Duration?)] = [
        (now, "Wed, 15 Nov 2023 00:13:50 +0200", .seconds(30)),
        (now, "Tue, 14 Nov 2023 17:13:50 -0500", .seconds(30)),
        (now, "Tue, 14 Nov 2023 22:13:50.250 UTC", .seconds(30)),
        ("Tue, 14 Nov 2023 23:00:00 +0100", "Tue, 14 Nov 2023 22:00:30 GMT", .seconds(30)),
        ("Tue, 14 Nov 2023 23:00:00 CET", "Tue, 14 Nov 2023 23:00:30 CET", .seconds(30)),
        ("Tue, 14 Nov 2023 23:00:00 CET", "Tue, 14 Nov 2023 22:13:50 GMT", .seconds(30)),
        (now, "Tue, 14 Nov 2023 23:13:50 CET", nil),
    ]

    @Test(arguments: waits)
    func theZoneOfRetryAfterCounts(date: String, retryAfter: String, wait: Duration?) async throws {
        let rig = try Rig(
            .text("", status: 503, headers: ["Date": date, "Retry-After": retryAfter]),
            configure: { ($0.retry, $0.clock) = (.never, TestClock()) })
        #expect(try await rig.failure(Endpoint<Void>.get()).retryAfter == wait)
    }

    @Test func aCookieIgnoresTheZone() {
        let (jar, now) = (CookieJar(), TestClock().date)
        jar.set(
            "a=1; Expires=Tue, 14-Nov-2023 23:13:20 +0200", from: url("https://a.test"), at: now)
        #expect(jar.all.map(\.expiry) == [now + 3600])
    }
}
