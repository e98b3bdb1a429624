/// An optional as a generic parameter of its own. Code that spells `Wrapped?` instead asks the
/// runtime for that type on every call, which costs more than reading a small value.
package protocol OptionalType: ExpressibleByNilLiteral {
    associatedtype Wrapped

    init(_ some: Wrapped)
    var isNil: Bool { get }
}

extension Optional: OptionalType {
    package var isNil: Bool {
        switch self {
        case .none: true
        case .some: false
        }
    }
}
