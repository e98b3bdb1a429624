import ErrandCore

/// A path whose interpolated values are escaped: `"/users/\(name)"` is safe for any name.
///
/// `\(path: value)` keeps the value's slashes.
public struct Route: ExpressibleByStringInterpolation, Sendable {
    /// Collects a route's text and values.
    public struct StringInterpolation: StringInterpolationProtocol {
        fileprivate var route: Route = ""

        public init(literalCapacity: Int, interpolationCount: Int) {}

        public mutating func appendLiteral(_ literal: String) {
            route.template += literal
        }

        /// Adds one escaped value.
        public mutating func appendInterpolation(_ value: some Encodable & Sendable) {
            route.values.append(value)
            route.template += "{\(route.values.count)}"
        }

        /// Adds an escaped value that keeps its slashes.
        public mutating func appendInterpolation(path value: String) {
            route.values.append(value)
            route.template += "{+\(route.values.count)}"
        }
    }

    /// The path, with `{1}`, `{2}` and so on for its values.
    private(set) var template: String
    private(set) var values: [any Encodable & Sendable] = []

    public init(stringLiteral text: String) {
        template = text
    }

    public init(stringInterpolation: StringInterpolation) {
        self = stringInterpolation.route
    }
}

/// How a request says which version of an API it wants.
public struct APIVersion: Sendable {
    enum Place {
        case path(String)
        case header(name: String, value: String)
        case query(name: String, value: String)
    }

    let place: Place?

    /// It does not say.
    public static let unspecified: APIVersion = APIVersion(place: nil)

    /// As a prefix of the route, such as `v2` or `api/v2`.
    public static func path(_ prefix: String) -> APIVersion { APIVersion(place: .path(prefix)) }

    /// In a header.
    public static func header(_ name: String, _ value: String) -> APIVersion {
        APIVersion(place: .header(name: name, value: value))
    }

    /// In the query.
    public static func query(_ name: String, _ value: String) -> APIVersion {
        APIVersion(place: .query(name: name, value: value))
    }
}
