@testable import ErrandHTTP

extension Target {
    static let mediaType: Target = Target(
        "media-type",
        seeds: [#"Text/HTML; Charset="a\"b;c" ; q=1;flag;=x"#, "application/problem+json"],
        words: ["charset=", "+json", "/*"]
    ) { (input: Input) in
        var made: MediaType = .json
        made[parameter: "a"] = input.text
        made[parameter: "b"] = "end"
        expectEqual(MediaType(parsing: made.description), made)

        guard let type = MediaType(parsing: input.text) else { return }
        expectEqual(MediaType(parsing: type.description), type)
        expectEqual(type.essence.pieces(separatedBy: "/").map(\.isToken), [true, true])
        expect(
            type.essence.equalsIgnoringCase(input.text.cut(at: ";").before.trimmed),
            "\(type.essence) is not what was written")
        expect(type.matches(type) && type.matches("*/*"), "it does not match itself")
    }
}
