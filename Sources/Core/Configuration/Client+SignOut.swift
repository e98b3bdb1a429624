extension Client {
    /// Forgets the user. It cancels the calls in flight, removes the ``Authentication`` and its
    /// saved token, and empties the cookie jar and the cache. A refresh that ends later is ignored.
    ///
    /// - Throws: If the token or the cookies could not be deleted, or a hook in
    ///   ``CallHooks/onSignOut`` threw, after doing all the rest.
    public func signOut() async throws {
        let old = configuration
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
        for hook in old.hooks.onSignOut {
            do { try await hook() } catch { failure = failure ?? error }
        }
        if let failure {
            throw ClientError.wrapping(
                failure, as: .authentication, "the credentials were not all deleted")
        }
    }
}
