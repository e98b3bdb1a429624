extension Client {
    /// Forgets the user. It cancels the calls in flight, removes the ``Authentication`` and its
    /// saved token, and empties the cookie jar and the cache. A refresh that ends later is ignored.
    ///
    /// - Throws: If the token or the cookies could not be deleted, after doing all the rest.
    public func signOut() async throws {
        let old: Configuration = configuration
        update {
            $0.authentication = nil
            $0.headers["Authorization"] = nil
            $0.headers["Cookie"] = nil
        }
        cancelAll()
        old.cookies?.removeAll()
        var failure: (any Error)? = old.cookies?.fileError
        do { try await old.authentication?.scheme.signOut() } catch { failure = error }
        await old.cache?.removeAll()
        if let failure {
            throw ClientError.wrapping(failure, as: .authentication, "the token was not deleted")
        }
    }
}
