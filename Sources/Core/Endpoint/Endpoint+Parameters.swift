import Foundation

extension Endpoint {
    /// Gives the value of the placeholder `{name}` or `{+name}`.
    public func path(_ name: String, _ value: some Encodable & Sendable) -> Endpoint {
        changing { blueprint in
            blueprint.pathValues.removeAll { $0.name == name }
            blueprint.pathValues.append(Blueprint.Parameter(name: name, value: value))
        }
    }

    /// Adds a query parameter. Nil is left out, and an array follows `arrays` or the client's style.
    public func query(
        _ name: String, _ value: some Encodable & Sendable, arrays: ArrayStyle? = nil
    ) -> Endpoint {
        changing { $0.query.append(Blueprint.Parameter(name: name, value: value, arrays: arrays)) }
    }

    /// Adds each property of a struct, or each entry of a dictionary, as a query parameter.
    public func query(_ values: some Encodable & Sendable, arrays: ArrayStyle? = nil) -> Endpoint {
        changing { $0.query.append(Blueprint.Parameter(name: nil, value: values, arrays: arrays)) }
    }

    /// Sets a header, in place of the client's or an earlier one of that name. Nil is left out, and
    /// an array gives one line an element.
    public func header(_ name: String, _ value: some Encodable & Sendable) -> Endpoint {
        changing { $0.headers.append(Blueprint.Parameter(name: name, value: value)) }
    }

    /// Sets several headers, in place of the client's or earlier ones of those names.
    public func headers(_ headers: HTTPHeaders) -> Endpoint {
        var result: Endpoint = self
        var seen: Set<String> = []
        for field: HTTPHeaders.Field in headers where seen.insert(field.name.lowercased()).inserted
        {
            result = result.header(field.name, headers.values(for: field.name))
        }
        return result
    }
}
