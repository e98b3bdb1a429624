import Foundation

/// A description of one HTTP call and the type of its result.
///
/// An endpoint is an inert value. Each modifier returns a changed copy, and nothing is encoded or
/// checked until a client sends it.
public struct Endpoint<Output>: Sendable {
    package var blueprint: Blueprint
    /// The type that a serializer decodes, which differs from `Output` after ``map(_:)``.
    let decodedType: Any.Type
    let decode: @Sendable (Reply) throws -> Output

    /// Describes a call to `path` under the client's base URL.
    ///
    /// In the path, `{name}` stands for one escaped value, and `{+name}` for one that keeps its
    /// slashes. The path may end in a query.
    public init(_ method: HTTPMethod, _ path: String) {
        self.init(Blueprint(method: method, target: .template(path)))
    }

    /// Describes a call to an absolute URL, which is sent as written. If its origin is not the
    /// base URL's, the client's credentials stay behind.
    public init(_ method: HTTPMethod, url: URL) {
        self.init(Blueprint(method: method, target: .absolute(url)))
    }

    package init(_ blueprint: Blueprint) {
        self.init(blueprint, decodedType: Output.self) { try $0.result(Output.self) }
    }

    init(
        _ blueprint: Blueprint, decodedType: Any.Type,
        decode: @escaping @Sendable (Reply) throws -> Output
    ) {
        self.blueprint = blueprint
        self.decodedType = decodedType
        self.decode = decode
    }

    /// The method.
    public var method: HTTPMethod { blueprint.method }

    /// The name and path template, as interceptors, logs and errors see them.
    public var label: EndpointLabel { blueprint.label }

    /// Turns the decoded value into another. If `transform` throws, the call fails as `decoding`.
    public func map<Result>(
        _ transform: @escaping @Sendable (Output) throws -> Result
    ) -> Endpoint<Result> {
        Endpoint<Result>(blueprint, decodedType: decodedType) { [decode] in
            try transform(decode($0))
        }
    }

    package func changing(_ change: (inout Blueprint) -> Void) -> Endpoint {
        var copy: Endpoint = self
        change(&copy.blueprint)
        return copy
    }
}

/// What an interceptor can know about the endpoint behind a request.
public struct EndpointLabel: Hashable, Sendable {
    fileprivate let method: HTTPMethod
    fileprivate let target: Blueprint.Target
    fileprivate let givenName: String?

    /// The name from ``Endpoint/named(_:)``, or else the method and the path template.
    public var name: String { givenName ?? "\(method) \(template.isEmpty ? "/" : template)" }

    /// The path with its placeholders and without a query, which suits a metric's label.
    public var template: String {
        switch target {
        case .template(let text):
            SecretNames.standard.redact(url: text.cut(at: "?").before)
        case .absolute(let url):
            url.path(percentEncoded: true)
        }
    }

    /// The same label without the query, which may hold a secret.
    var redacted: EndpointLabel {
        EndpointLabel(method: method, target: .template(template), givenName: givenName)
    }
}

/// All of an endpoint but its result type. Every way to declare an endpoint fills one of these.
package struct Blueprint: Sendable {
    package enum Target: Hashable, Sendable {
        case template(String)
        case absolute(URL)
    }

    package struct Parameter: Sendable {
        /// Nil for a struct or dictionary whose members are the parameters.
        let name: String?
        let value: any Encodable & Sendable
        var arrays: ArrayStyle?
        /// Whether the name is a property's, for the key style to convert.
        var followsKeyStyle: Bool = false
    }

    package var method: HTTPMethod
    package var target: Target
    package var name: String?
    var pathValues: [Parameter] = []
    var query: [Parameter] = []
    /// A page's number or cursor, which replaces any parameter of its name.
    var queryOverride: FormItem?
    var headers: [Parameter] = []
    package var body: [BodyArgument] = []
    var bodyFormat: BodyFormat?
    var responseFormat: BodyFormat?
    var options: CallOptions = CallOptions()
    var adjustments: [@Sendable (inout Client.Configuration) -> Void] = []
    /// A mistake in the declaration. The call throws it, since making an endpoint cannot.
    var failure: (any Error)?

    package init(method: HTTPMethod, target: Target) {
        self.method = method
        self.target = target
    }

    package var label: EndpointLabel {
        EndpointLabel(method: method, target: target, givenName: name)
    }
}
