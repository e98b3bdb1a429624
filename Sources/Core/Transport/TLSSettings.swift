import Foundation

/// How a server's identity is checked. There is no way to turn the check off.
public struct TLSSettings: Hashable, Sendable {
    /// The certificate authorities that a server's chain must lead to.
    public var trustRoots: TrustRoots = .system

    /// Makes the default settings.
    public init() {}
}

/// A set of certificate authorities.
public struct TrustRoots: Hashable, Sendable {
    /// Where the certificates are, or nil for the system's.
    public let source: KeyMaterial?

    /// The system's authorities.
    public static let system: TrustRoots = TrustRoots(source: nil)

    /// Only the authorities in a PEM file.
    public static func file(_ url: URL) -> TrustRoots { TrustRoots(source: .file(url)) }

    /// Only the authorities in PEM text.
    public static func pem(_ data: Data) -> TrustRoots { TrustRoots(source: .data(data)) }
}

/// Certificates or a key, in a file or in memory.
public enum KeyMaterial: Hashable, Sendable, CustomStringConvertible {
    /// In a file.
    case file(URL)
    /// In memory.
    case data(Data)

    /// The bytes.
    public func load() throws -> Data {
        switch self {
        case .data(let data): return data
        case .file(let url):
            _ = try FileSource(url)
            return try Data(contentsOf: url)
        }
    }

    /// Never the bytes, which may be a private key.
    public var description: String {
        if case .file(let url) = self { url.path } else { "data in memory" }
    }
}
