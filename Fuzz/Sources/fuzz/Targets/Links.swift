import Foundation

@testable import ErrandHTTP

extension Target {
    static let link: Target = Target(
        "link",
        seeds: [
            #"</a,b>; title="x, <y>; \"z"; rel="prev NEXT", <//h:1/?q#f>; anchor=x; rel=last"#,
            "<https://[::1]/é>;rel=next",
        ], words: ["; rel=", "next", "anchor=", "://"]
    ) { (input: Input) in
        if let target = input.headers(named: "Link").link("next") {
            expect(!target.utf8.contains(UInt8(ascii: ">")), "the target runs past its bracket")
            expectEqual((["Link": "<\(target)>; rel=next"] as HTTPHeaders).link("NEXT"), target)
            _ = URL(string: "https://example.com/a/b")?.resolving(target).flatMap { Origin($0) }
        }
        // Nothing in a target or in quotes may pass for structure.
        let target = input.line(0).pieces(separatedBy: ">").joined().trimmed
        let title = input.line(1).inQuotes
        let made: HTTPHeaders = [
            "Link": "<\(target)>; title=\(title); rel=prev, </n>; t=\(title); rel=\"up next\""
        ]
        expectEqual(["prev", "next", "last"].map(made.link), [target, "/n", nil])
    }
}
