import Foundation

@testable import ErrandCore
@testable import ErrandHTTP

extension Target {
    static let cacheControl: Target = Target(
        "cache-control",
        seeds: [
            "max-age=60, private=\"a, b\", stale-while-revalidate=\"5\"\nmax-stale\n30",
            "no-cache, must-revalidate, stale-if-error=9\nmin-fresh=1\nSun, 06 Nov 1994 08:49:37 GMT",
        ], words: ["no-store", "max-age=", "max-stale=", "public"]
    ) { (input: Input) in
        let lines = input.lines
        let (first, now) = (lines[0], Date(timeIntervalSince1970: 1_800_000_000))
        let given = CacheDirectives(["Cache-Control": first])
        let asked = CacheDirectives(["Cache-Control": input.line(1)])
        for name in ["max-age", "min-fresh", "stale-if-error", "stale-while-revalidate"] {
            expect((0...0x1p31).contains(given.seconds(name) ?? 0), "\(name) is out of range")
        }
        var entry = CacheEntry(
            status: 200, headers: ["Cache-Control": first], body: Data(), requested: now - 11,
            received: now - 10)
        for (name, value) in zip(["Age", "Date", "Expires", "Last-Modified"], lines.dropFirst(2)) {
            entry.headers[name] = value
        }
        let (age, lifetime) = (entry.age(at: now), entry.lifetime(given))
        expect(
            age >= 10 && age.isFinite && lifetime >= 0 && lifetime.isFinite, "\(age), \(lifetime)")
        if entry.verdict(for: asked, policy: .standard, now: now) == .use(.hit) {
            expect(age < lifetime && !given.has("no-cache"), "a stale reply is a hit")
        }
        _ = entry.mayStandInForError(asked, now: now)

        // No line can hide a directive on another, and nothing in quotes is a directive.
        entry.headers.add("Cache-Control", "no-store")
        expect(!CacheEntry.mayStore(entry.response(.hit, now: now).head), "no-store was missed")
        let made = CacheDirectives(["Cache-Control": "x=\(first.inQuotes), Max-Age=7"])
        expect(made.seconds("max-age") == 7 && !made.has("no-store"), "quotes leak")
    }
}
