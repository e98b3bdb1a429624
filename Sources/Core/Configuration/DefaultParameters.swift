/// Parameters for every call to the client's own origin. They are computed for each call, and go
/// under the call's own: where both have a name, the call's value is sent.
public struct DefaultParameters: Sendable {
    /// Gives a struct, a dictionary or a `JSON` object.
    public typealias Provider = @Sendable () throws -> any Encodable & Sendable

    /// Added to the query, unless the endpoint has an absolute URL. Later pages of a list get those
    /// that their links lack.
    public var query: Provider?
    /// Added to a JSON object, a form or a multipart body. A POST, PUT or PATCH with no body gets
    /// them as its body.
    public var body: Provider?

    /// Makes no defaults.
    public init() {}
}
