import Errand
import ErrandTesting
import Foundation
import Testing

@Suite struct LimitNameTests {
    @Test func aSizeErrorNamesItsSetting() async throws {
        let folder = try TemporaryFolder()
        let rig = try Rig(always: { _ in .json("[\"" + String(repeating: "a", count: 500) + "\"]") }
        )
        func limited(_ change: @escaping @Sendable (inout Limits) -> Void) -> Endpoint<String> {
            Endpoint.get().configured { change(&$0.limits) }
        }
        let errors = try await [
            "limits.responseBytes": rig.failure(limited { $0.responseBytes = 9 }),
            "limits.responseHeadBytes": rig.failure(limited { $0.responseHeadBytes = 9 }),
            "limits.downloadBytes": clientError {
                try await rig.client.download(
                    limited { $0.downloadBytes = 9 }, to: folder.file("f"))
            },
            "limits.elementBytes": clientError {
                try await rig.client.elements(limited { $0.elementBytes = 9 }) {
                    for try await _ in $0 {}
                }
            },
        ]
        for (setting, error) in errors { #expect(error.message.contains(setting)) }
    }

    @Test(arguments: ["timeouts.call", "timeouts.transfer"])
    func aDeadlineNamesItsSetting(setting: String) async throws {
        let stage = Stage {
            ($0.timeouts.call, $0.timeouts.transfer) = (.zero, .zero)
        } respond: { _, _ in
            .say()
        }
        let body = setting == "timeouts.call" ? HTTPBody("a") : .oneShot([Data("a")])
        #expect(try await stage.failure(.post().body(body)).message.contains(setting))
    }

    @Test func silenceNamesItsSetting() async throws {
        let rig = try Rig(
            ScriptedReply().with(.stall, at: .head),
            configure: { $0.timeouts.idle = .milliseconds(50) })
        #expect(try await rig.failure(Endpoint<Void>.get()).message.contains("timeouts.idle"))
    }
}
