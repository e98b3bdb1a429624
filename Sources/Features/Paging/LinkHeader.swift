import ErrandCore

extension HTTPHeaders {
    /// The target of the first `Link` with this relation (RFC 8288), as it was written.
    public func link(_ relation: String) -> String? {
        for line in references(in: "Link") {
            var rest = Array(line.utf8)[...]
            while let open = rest.firstIndex(of: UInt8(ascii: "<")),
                let close = rest[open...].firstIndex(of: UInt8(ascii: ">"))
            {
                let target = rest[(open + 1)..<close]
                rest = rest[(close + 1)...]
                let parameters = MediaType.parameters(in: rest.popListElement())
                // An anchor makes it a link from some other resource, and only the first `rel` counts.
                guard !parameters.contains(where: { $0.name == "anchor" }),
                    let relations = parameters.first(where: { $0.name == "rel" })?.value,
                    relations.pieces(separatedBy: " ").contains(where: relation.equalsIgnoringCase)
                else { continue }
                return String(decoding: target.trimmingBlanks, as: UTF8.self)
            }
        }
        return nil
    }
}
