import Foundation

@testable import ErrandCore
@testable import ErrandHTTP

extension Target {
    static let cacheFile: Target = Target(
        "cache-file", seeds: [],
        binarySeeds: [
            CacheEntry(
                status: 200, headers: ["ETag": "\"a\"", "Age": "5", "Cache-Control": "max-age=9"],
                body: Data("body".utf8), requested: now - 2, received: now - 1
            ).encoded(for: "k"),
            CacheLocator(salt: "s", vary: ["accept"]).encoded(for: "k"),
        ], words: ["1e308", "-1e308", "nan", "inf"]
    ) { (input: Input) in
        if let locator = CacheLocator(input.data, for: "k") {
            expectEqual(CacheLocator(locator.encoded(for: "k"), for: "k"), locator)
        }
        if let entry = CacheEntry(input.data, for: "k") {
            let again = CacheEntry(entry.encoded(for: "k"), for: "k")
            expectEqual(again?.headers, entry.headers)
            expectEqual(again?.status, entry.status)
            expectEqual(again?.body, entry.body)
            expect(CacheEntry(input.data, for: "other") == nil, "it serves another key")
            expect(CacheEntry(input.data.dropLast(), for: "k") == nil, "a cut entry is served")
            let age = entry.response(.hit, now: now).headers["Age"].flatMap { Int($0) }
            expect(age ?? -1 >= 0, "the age is not a count of seconds")
            _ = entry.verdict(for: CacheDirectives([:]), policy: .standard, now: now)
        }
        // The disk is a hundred times slower than the rest.
        if input.number % 16 == 0 { try wait { try await checkDisk(input) } }
    }
}

private let now: Date = Date(timeIntervalSince1970: 1_800_000_000)
private let store: DiskCacheStore = DiskCacheStore(directory: Scratch.folder)

/// A file is read as it was stored, and with any damage is a miss.
private func checkDisk(_ input: Input) async throws {
    let name = "errand-cache/" + Hashes.sha256(Data("k".utf8)).hex
    await store.store(input.data, for: "k")
    expectEqual(await store.data(for: "k"), input.data)
    let file = try Data(contentsOf: Scratch.folder.appending(path: name))
    let place = input.number / 16 % file.count
    var flipped = file
    flipped[place] ^= UInt8(1 + input.number % 255)
    for damaged in [flipped, file.prefix(place), file + [0], input.data] {
        _ = try Scratch.file(name, holding: damaged)
        let found = await store.data(for: "k")
        // The input itself could be a sound file.
        expect(found == nil || (damaged == input.data && found == damaged.dropFirst(52)), "damage")
    }
    await store.remove("k")
}
