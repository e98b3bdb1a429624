import Foundation

/// Cookies by domain, within the limits of RFC 6265 section 6.1.
struct CookieTable {
    private struct Row {
        var cookie: Cookie
        let created: UInt64
        var used: UInt64
    }

    static let domainLimit: Int = 180
    static let totalLimit: Int = 3000

    private var rows: [String: [Row]] = [:]
    private var count: Int = 0
    private var tick: UInt64 = 0

    /// Oldest first.
    var all: [Cookie] { rows.values.joined().sorted { $0.created < $1.created }.map(\.cookie) }

    /// Longer paths first, and then older cookies (section 5.4).
    mutating func cookies(for site: CookieSite, now: Date) -> [Cookie] {
        tick += 1
        var found: [Row] = []
        for domain in site.domains {
            for index in rows[domain]?.indices ?? 0..<0 {
                guard let row = rows[domain]?[index], row.cookie.isSent(to: site),
                    !row.cookie.hasExpired(at: now)
                else { continue }
                rows[domain]?[index].used = tick
                found.append(row)
            }
        }
        return found.sorted {
            ($1.cookie.path.utf8.count, $0.created) < ($0.cookie.path.utf8.count, $1.created)
        }.map(\.cookie)
    }

    /// Whether a secure cookie would be replaced or hidden by this one.
    func hasSecureCookie(shadowedBy new: Cookie) -> Bool {
        rows.contains { (domain: String, rows: [Row]) in
            (domain == new.domain || domain.hasSuffix("." + new.domain)
                || new.domain.hasSuffix("." + domain))
                && rows.contains {
                    $0.cookie.isSecure && $0.cookie.name == new.name && $0.cookie.covers(new.path)
                }
        }
    }

    /// Adds or replaces a cookie, and returns the one replaced. An expired one only deletes.
    @discardableResult
    mutating func insert(_ cookie: Cookie, now: Date) -> Cookie? {
        tick += 1
        let old = rows[cookie.domain]?.first {
            $0.cookie.name == cookie.name && $0.cookie.path == cookie.path
        }
        remove(in: cookie.domain) { $0.created == old?.created || $0.cookie.hasExpired(at: now) }
        if cookie.hasExpired(at: now) { return old?.cookie }
        rows[cookie.domain, default: []].append(
            Row(cookie: cookie, created: old?.created ?? tick, used: tick))
        count += 1
        if let own = rows[cookie.domain], own.count > Self.domainLimit { evict(among: own) }
        if count > Self.totalLimit { removeAll { $0.hasExpired(at: now) } }
        if count > Self.totalLimit { evict(among: rows.values.joined()) }
        return old?.cookie
    }

    mutating func removeAll(where predicate: (Cookie) -> Bool) {
        for domain in Array(rows.keys) { remove(in: domain) { predicate($0.cookie) } }
    }

    private mutating func evict(among candidates: some Sequence<Row>) {
        guard let row = candidates.min(by: { ($0.used, $0.created) < ($1.used, $1.created) })
        else { return }
        remove(in: row.cookie.domain) { $0.created == row.created }
    }

    private mutating func remove(in domain: String, where predicate: (Row) -> Bool) {
        guard var own = rows.removeValue(forKey: domain) else { return }
        count -= own.count
        own.removeAll(where: predicate)
        count += own.count
        if !own.isEmpty { rows[domain] = own }
    }
}
