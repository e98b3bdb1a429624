import Foundation

/// Turns a blueprint into a request. It is the only place where that happens.
struct RequestBuilder {
    let blueprint: Blueprint
    let plan: CallPlan

    private var context: SerializerContext { plan.context }

    func build() throws -> HTTPRequest {
        if let failure: any Error = blueprint.failure { throw failure }
        let (url, origin): (URL, Origin) = try address()
        var request: HTTPRequest = HTTPRequest(
            blueprint.method, url: url, origin: origin, headers: plan.headers)
        request.endpoint = blueprint.label
        request.options = blueprint.options.overriding(plan.configuration.options)
        if origin != plan.home {
            request.headers.removeAll { plan.inheritedSecrets.contains($0) }
        }

        try addBody(to: &request)
        if !blueprint.headers.isEmpty { try addEndpointHeaders(to: &request.headers) }
        try request.checkedOrigin()
        return request
    }

    private func addBody(to request: inout HTTPRequest) throws {
        guard !blueprint.body.isEmpty || request.method.expectsBody else {
            request.headers["Content-Type"] = nil
            return
        }
        var context: SerializerContext = context
        context.format = blueprint.bodyFormat
        context.options = request.options
        var arguments: [BodyArgument] = blueprint.body
        for index: Int in arguments.indices where arguments[index].followsKeyStyle {
            arguments[index].name = arguments[index].name.map(context.keys.wireName(for:))
        }
        context.defaults = try defaults(plan.configuration.defaults.body, for: request.origin)
        if arguments.isEmpty {
            guard let defaults: any Encodable & Sendable = context.defaults.take() else {
                request.headers["Content-Type"] = nil
                return
            }
            arguments = [BodyArgument(kind: .value, value: defaults)]
        }
        try plan.serializers.encode(arguments, into: &request, context: context)
    }

    /// Defaults often hold a key, so they stay at home as the secret headers do.
    private func defaults(
        _ provide: DefaultParameters.Provider?, for origin: Origin?
    ) throws -> (any Encodable & Sendable)? {
        guard let provide, origin == plan.home else { return nil }
        do {
            return try provide()
        } catch {
            throw ClientError.wrapping(error, as: .encoding, "could not get the default parameters")
        }
    }

    private func addEndpointHeaders(to headers: inout HTTPHeaders) throws {
        let boundary: String? = headers.mediaType?[parameter: "boundary"]
        for parameter: Blueprint.Parameter in blueprint.headers {
            let name: String = parameter.name ?? ""
            let lines: [String] = try context.texts(of: parameter.value, named: name)
            headers.merge(HTTPHeaders(lines.map { HTTPHeaders.Field(name: name, value: $0) }))
        }
        // An endpoint may name its kind of multipart, but only the serializer knows the boundary.
        if let boundary, var type: MediaType = headers.mediaType, type.matches("multipart/*") {
            type[parameter: "boundary"] = boundary
            headers["Content-Type"] = type.description
        }
    }

    private func address() throws -> (URL, Origin) {
        let base: BaseAddress
        var template: String = ""
        switch blueprint.target {
        case .absolute(let url): base = try BaseAddress(url)
        case .template(let text): (base, template) = (try plan.base.get(), text)
        }
        let (path, query): (ArraySlice<UInt8>, ArraySlice<UInt8>?) = try PathTemplate.expand(
            template, values: blueprint.pathValues.map(pathValue))

        var text: [UInt8] = []
        text.reserveCapacity(base.beforeQuery.count + path.count + 64)
        text += base.beforeQuery
        if !path.isEmpty {
            while text.last == UInt8(ascii: "/") { text.removeLast() }
            text.append(UInt8(ascii: "/"))
            text += path.drop { $0 == UInt8(ascii: "/") }
        }
        var queries: [ArraySlice<UInt8>] = []
        if let query: ArraySlice<UInt8> = base.query { queries.append(query) }
        if let query { queries.append(query) }
        let items: [FormItem] = try queryItems(for: base.origin, beside: queries)
        if !items.isEmpty { queries.append(items.encoded(as: .component)[...]) }
        if let item: FormItem = blueprint.queryOverride {
            queries = queries.flatMap { $0.split(separator: UInt8(ascii: "&")) }.filter { pair in
                String(decoding: pair, as: UTF8.self).cut(at: "=").before.removingPercentEncoding
                    != item.name
            }
            queries.append([item].encoded(as: .component)[...])
        }
        if !queries.isEmpty {
            text.append(UInt8(ascii: "?"))
            let start: Int = text.count
            for query: ArraySlice<UInt8> in queries where !query.isEmpty {
                if text.count > start { text.append(UInt8(ascii: "&")) }
                text += query
            }
        }
        guard let url: URL = URL(string: String(decoding: text, as: UTF8.self)) else {
            throw ClientError(.invalidRequest, "the base URL and the path do not make a URL")
        }
        return (url, base.origin)
    }

    private func queryItems(for origin: Origin, beside written: [ArraySlice<UInt8>]) throws
        -> [FormItem]
    {
        var items: [FormItem] = []
        for parameter: Blueprint.Parameter in blueprint.query {
            let name: String? =
                parameter.followsKeyStyle
                ? parameter.name.map(context.keys.wireName(for:)) : parameter.name
            let more: [FormItem] = try context.items(
                of: parameter.value, named: name, arrays: parameter.arrays)
            if items.isEmpty { items = more } else { items += more }
        }
        guard case .template = blueprint.target,
            let defaults: any Encodable = try defaults(
                plan.configuration.defaults.query, for: origin)
        else { return items }
        let names: [String] = written.flatMap {
            String(decoding: $0, as: UTF8.self).pieces(separatedBy: "&")
        }
        .compactMap { $0.cut(at: "=").before.removingPercentEncoding }
        return try items
            + context.items(of: defaults, named: nil).omitting(names + items.map(\.name))
    }

    private func pathValue(_ parameter: Blueprint.Parameter) throws -> (String, String?) {
        let name: String = parameter.name ?? ""
        let texts: [String] = try context.texts(of: parameter.value, named: name)
        guard texts.count <= 1 else {
            throw ClientError(.invalidRequest, "the value for {\(name)} is a list, not one value")
        }
        return (name, texts.first)
    }
}
