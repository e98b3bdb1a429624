/// Fills in the placeholders of a path, as a subset of RFC 6570.
enum PathTemplate {
    private typealias Text = Slice<UnsafeBufferPointer<UInt8>>

    /// The escaped path, and its query if it has one.
    static func expand(
        _ template: String, values: [(name: String, text: String?)]
    ) throws(ClientError) -> (path: ArraySlice<UInt8>, query: ArraySlice<UInt8>?) {
        var template = template
        let output = try template.withUTF8 { bytes in
            Result { () throws(ClientError) in try fill(bytes[...], with: values) }
        }.get()
        guard let mark = output.firstIndex(of: UInt8(ascii: "?")) else { return (output[...], nil) }
        return (output[..<mark], output[(mark + 1)...])
    }

    private static func fill(
        _ template: Text, with values: [(name: String, text: String?)]
    ) throws(ClientError) -> [UInt8] {
        var rest = template
        let scheme = rest.prefix(while: \.isLetter)
        if !scheme.isEmpty, rest.dropFirst(scheme.count).starts(with: "://".utf8) {
            throw ClientError(
                .invalidRequest, "the path is an absolute URL; use Endpoint(_:url:) for that")
        }
        var output: [UInt8] = []
        output.reserveCapacity(rest.count + 32)
        var unused = values.map(\.name)
        while !rest.isEmpty {
            let literal = rest.prefix { $0 != UInt8(ascii: "{") }
            guard !literal.contains(UInt8(ascii: "}")) else { throw unbalanced }
            PercentEncoding.literal.append(literal, to: &output)
            rest = rest.dropFirst(literal.count)
            if rest.popFirst() == nil { break }

            guard let end = rest.firstIndex(of: UInt8(ascii: "}")) else { throw unbalanced }
            let keepsSlashes = rest.first == UInt8(ascii: "+")
            let name = String(decoding: rest[..<end].dropFirst(keepsSlashes ? 1 : 0), as: UTF8.self)
            let value = values.first { $0.name == name }
            guard let text = value?.text else {
                let written = String(decoding: rest[..<end], as: UTF8.self)
                let fault = (value == nil ? unsupportedSyntax(in: name) : nil) ?? "has no value"
                throw ClientError(.invalidRequest, "the placeholder {\(written)} \(fault)")
            }
            rest = rest[(end + 1)...]
            unused.removeAll { $0 == name }
            if !output.contains(UInt8(ascii: "?")) {
                try check(text, named: name, keepsSlashes: keepsSlashes)
            }
            (keepsSlashes ? PercentEncoding.segments : .component).append(text.utf8, to: &output)
        }
        if let name = unused.first {
            throw ClientError(.invalidRequest, "the path value \(name.quoted) has no placeholder")
        }
        return output
    }

    /// What else of RFC 6570 a placeholder uses, and what to write instead.
    private static func unsupportedSyntax(in name: String) -> String? {
        guard let first = name.unicodeScalars.first else { return "has no name" }
        if "#./;?&=,!@|".unicodeScalars.contains(first) {
            let advice =
                "?&".unicodeScalars.contains(first)
                ? "use query(_:_:) for a query parameter" : "only {name} and {+name} are"
            return "has the operator \"\(first)\", which is not supported; \(advice)"
        }
        if name.utf8.contains(UInt8(ascii: ",")) {
            return "has several names, which is not supported; give each a placeholder of its own"
        }
        let modifier = name.hasSuffix("*") ? "*" : name.cut(at: ":").after.map { ":" + $0 }
        return modifier.map {
            "has the modifier \($0.quoted), which is not supported; only {name} and {+name} are"
        }
    }

    private static var unbalanced: ClientError {
        ClientError(.invalidRequest, "the path has a brace that is not part of a placeholder")
    }

    /// A server resolves `.` and `..`, and reads `users//` as `users/`: another resource each time.
    private static func check(
        _ text: String, named name: String, keepsSlashes: Bool
    ) throws(ClientError) {
        guard text.isEmpty || text.utf8.first == UInt8(ascii: ".") || keepsSlashes else { return }
        let segments = keepsSlashes ? text.pieces(separatedBy: "/").filter { !$0.isEmpty } : [text]
        guard !text.isEmpty, !segments.isEmpty else {
            throw ClientError(.invalidRequest, "the value for {\(name)} is empty")
        }
        if let dots = segments.first(where: { $0 == "." || $0 == ".." }) {
            throw ClientError(
                .invalidRequest,
                "the value for {\(name)} has \"\(dots)\" as a segment, which would change the path")
        }
    }
}
