import ErrandCore
import Foundation

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

extension Authentication {
    /// Answers Digest and Basic challenges with the user and password of a credential.
    public static func credential(_ credential: URLCredential) -> Authentication {
        guard let user = credential.user, let secret = credential.password else {
            return unusable("the URLCredential has no user and password")
        }
        return password(user: user, password: secret)
    }
}
