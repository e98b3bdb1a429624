import Errand
import Foundation

@testable import ErrandCore
@testable import ErrandFeatures
@testable import ErrandHTTP

extension Target {
    /// Tokens, page positions, and a download's record with the `Content-Range` that it is held to.
    static let storedFiles: Target = Target(
        "stored-files",
        seeds: [
            #"{"format":"errand-token","version":1,"content":{"value":"a","expiry":17e8,"refreshToken":"r"}}"#,
            #"{"version":1,"source":"s","validator":"\"v\"","total":100,"token":"t"}"#,
            "bytes 10-99/100", "bytes 0-0/*",
        ], words: jsonWords + ["\\r\\n"]
    ) { (input: Input) in
        if let range = ContentRange(input.text) {
            expect(
                range.bytes.lowerBound >= 0 && range.bytes.upperBound < range.total ?? .max,
                "\(range) is not within its file")
        }
        if let position = try? JSONCoder().decode(PagePosition.self, from: input.data) {
            let written = try JSONCoder().encode(position)
            expectEqual(try JSONCoder().decode(PagePosition.self, from: written), position)
        }
        try checkToken(input.data)
        if input.text.contains("validator") { try wait { try await checkDownload(input.data) } }
    }
}

private func checkToken(_ data: Data) throws {
    let url = try Scratch.file("token", holding: data)
    let file: VersionedFile<BearerToken> = VersionedFile(
        url: url, format: "errand-token", version: 1)
    guard let token = try? file.read() else {
        // Only a file that names itself a token file may be replaced.
        guard !data.isEmpty, (try? file.write(nil)) != nil else { return }
        return expect(
            data.count >= #"{"format":"errand-token","version":1}"#.count, "it was deleted")
    }
    if let field = try? token.field() {
        try HTTPHeaders.Field(name: "Authorization", value: field).check()
    }
    try file.write(token)
    let again = try file.read()
    expectEqual([again?.value, again?.refreshToken], [token.value, token.refreshToken])
}

private func checkDownload(_ data: Data) async throws {
    _ = try Scratch.file("download.errand-resume", holding: data)
    let partial: PartialFile = try await .locked(for: Scratch.folder.appending(path: "download"))
    guard let record = partial.record else { return }
    expect(record.version == 1 && record.total ?? 0 >= 0, "\(record) is not usable")
    // A record that cannot be sent would fail every later attempt, where a fresh start would work.
    try HTTPHeaders.Field(name: "If-Range", value: record.validator).check()
}
