import ErrandTesting
import Foundation

/// Without arguments, it starts the pretend server and runs itself twice with one cache folder.
/// With a base URL and a folder, it is one of those runs.
@main enum GitHubExample {
    struct RunFailed: Error {}

    static func main() async throws {
        let arguments = CommandLine.arguments
        guard arguments.count == 3, let baseURL = URL(string: arguments[1]) else {
            return try serveTwoRuns()
        }
        let gitHub = GitHubClient(
            baseURL: baseURL, token: "example-token", cacheFolder: URL(filePath: arguments[2]))
        try await Tour(gitHub: gitHub).run()
    }

    private static func serveTwoRuns() throws {
        let server = try LoopbackServer { PretendGitHub.reply(to: $0) }
        let folder = FileManager.default.temporaryDirectory.appending(path: UUID().uuidString)
        defer { try? FileManager.default.removeItem(at: folder) }

        for run in ["First run", "Second run"] {
            let earlier = server.requests.count
            print("== \(run)")
            print(try outputOfRun([server.url.absoluteString, folder.path]), terminator: "")
            print("The server saw:")
            for request in server.requests.dropFirst(earlier) {
                let status = PretendGitHub.reply(to: request).status.code
                print("  \(status) \(request.method) \(request.target)")
            }
        }
    }

    private static func outputOfRun(_ arguments: [String]) throws -> String {
        let (process, output) = (Process(), Pipe())
        process.executableURL = Bundle.main.executableURL
        process.arguments = arguments
        process.standardOutput = output
        try process.run()
        let data = try output.fileHandleForReading.readToEnd() ?? Data()
        process.waitUntilExit()
        guard process.terminationStatus == 0 else { throw RunFailed() }
        return String(decoding: data, as: UTF8.self)
    }
}
