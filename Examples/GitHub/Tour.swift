/// What one run of the program does with the client.
struct Tour {
    let gitHub: GitHubClient

    func run() async throws {
        for name in ["widgets", "missing"] {
            let found = try await gitHub.repository(owner: "example", name: name)
            print(
                "example/\(name)",
                found.map { "has \($0.stargazersCount) stars" } ?? "does not exist")
        }
        let issues = try await gitHub.openIssues(owner: "example", name: "widgets")
        print("Open issues: \(issues.map(\.number))")

        try await report("Create") {
            _ = try await gitHub.create(NewIssue(title: ""), owner: "example", name: "widgets")
        }
        try await report("Search") { _ = try await gitHub.searchRepositories("swift http") }
        // The server never sees this one.
        try await report("Search again") { _ = try await gitHub.searchRepositories("swift") }
    }

    private func report(_ step: String, _ call: () async throws -> Void) async throws {
        do {
            try await call()
            print("\(step): done")
        } catch GitHubError.rateLimited(let wait) {
            print("\(step): rate limited for \(Int((wait / .seconds(60)).rounded())) minutes")
        } catch GitHubError.refused(let status, let problem) {
            let details = (problem.errors ?? []).map { "\($0.field): \($0.code)" }
            print("\(step): \(status.code) \(problem.message) \(details)")
        }
    }
}
