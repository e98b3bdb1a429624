import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct MediaFolderTests {
    @Test func manySmallVideosNeverPassTheDiskLimit() async throws {
        let folder = try TemporaryFolder()
        let rig = try Rig(always: { _ in ScriptedReply(body: Data(count: 30)) })
        let loader = MediaLoader(
            client: rig.client, directory: folder.url,
            limits: [.video: MediaLimits(memoryBytes: 0, diskBytes: 1000)])
        for number in 1...40 {
            let address = rig.server.url.appending(path: "\(number)")
            _ = try await loader.load(MediaItem(address, kind: .video))
            #expect(folder.url.files.count == min(number, 33))
        }
    }
}
