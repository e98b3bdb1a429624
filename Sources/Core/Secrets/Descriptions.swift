import Foundation

// What `print`, `dump` and a failed test show of the values that can hold a secret.

extension HTTPHeaders.Field: CustomStringConvertible, CustomReflectable {
    /// The header line, with a secret value hidden.
    public var description: String {
        "\(name): \(SecretNames.declared.redact(field: self).value)".escapingControls
    }

    public var customMirror: Mirror { Mirror(self, children: [:]) }
}

extension HTTPHeaders: CustomStringConvertible, CustomReflectable {
    /// One line a field, with secret values hidden.
    public var description: String { map(\.description).joined(separator: "\n") }

    public var customMirror: Mirror { Mirror(self, children: [:]) }
}

extension HTTPBody: CustomReflectable {
    public var customMirror: Mirror { Mirror(self, children: [:]) }
}

extension HTTPRequest: CustomStringConvertible, CustomReflectable {
    /// The method and URL, with secret values hidden.
    public var description: String { "\(method) \(url.shown)" }

    public var customMirror: Mirror { Mirror(self, children: ["headers": headers, "body": body]) }
}

extension HTTPResponse: CustomReflectable {
    public var customMirror: Mirror {
        Mirror(self, children: ["headers": headers, "body": body, "redirects": redirects])
    }
}

extension HTTPResponse.Redirect: CustomStringConvertible, CustomReflectable {
    /// The status and both URLs, with secret values hidden.
    public var description: String { "\(status) from \(source.shown) to \(target.shown)" }

    public var customMirror: Mirror { Mirror(self, children: [:]) }
}

extension BufferedReply: CustomStringConvertible, CustomReflectable {
    /// The request and the response, without the body.
    public var description: String { "\(request) -> \(response)" }

    public var customMirror: Mirror {
        Mirror(self, children: ["request": request, "response": response])
    }
}

extension Response: CustomStringConvertible, CustomReflectable {
    /// The request and the status. The value is left out, since it may be a token.
    public var description: String { "Response<\(Value.self)>(\(request) -> \(status))" }

    public var customMirror: Mirror {
        Mirror(self, children: ["request": request, "headers": headers, "redirects": redirects])
    }
}

extension Endpoint: CustomStringConvertible, CustomReflectable {
    /// The name or the path template, and none of the values.
    public var description: String { "Endpoint<\(Output.self)>(\(label))" }

    public var customMirror: Mirror { Mirror(self, children: [:]) }
}

extension Blueprint: CustomStringConvertible, CustomReflectable {
    package var description: String { label.name }

    package var customMirror: Mirror { Mirror(self, children: [:]) }
}

extension BodyArgument: CustomStringConvertible, CustomReflectable {
    /// The kind and the name, and never the value.
    public var description: String {
        "BodyArgument(\(kind.rawValue)\(name.map { " " + $0 } ?? ""))"
    }

    public var customMirror: Mirror { Mirror(self, children: [:]) }
}

extension PagePosition: CustomStringConvertible, CustomReflectable {
    /// The token, with the secret values of a URL hidden.
    public var description: String { "PagePosition(\(SecretNames.declared.redact(url: token)))" }

    public var customMirror: Mirror { Mirror(self, children: [:]) }
}

extension Client.Configuration: CustomStringConvertible, CustomReflectable {
    /// The base URL, with secret values hidden.
    public var description: String { "Configuration(\(baseURL.shown))" }

    /// Without the interceptors and the options' values, which may hold keys.
    public var customMirror: Mirror {
        Mirror(
            self,
            children: [
                "headers": headers, "authentication": authentication as Any, "timeouts": timeouts,
                "limits": limits, "retry": retry, "redirects": redirects, "tls": tls,
                "proxy": proxy, "cachePolicy": cachePolicy, "options": options,
            ])
    }
}

extension Next: CustomReflectable {
    public var customMirror: Mirror { Mirror(self, children: [:]) }
}

extension Call: CustomReflectable {
    package var customMirror: Mirror { Mirror(self, children: ["id": id]) }
}

extension URL {
    fileprivate var shown: String {
        SecretNames.declared.redact(url: absoluteString).escapingControls
    }
}
