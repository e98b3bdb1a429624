/// Cases of cache-tests that Errand fails on purpose. docs/conformance.md has the same reasons.
struct CacheDifference {
    let reason: String
    let cases: [String]

    static let all: [CacheDifference] = [
        CacheDifference(
            reason: "A 5xx other than 501 is not stored, since it would answer the retry.",
            cases: [500, 502, 503, 504, 599].flatMap {
                ["status-\($0)-fresh", "status-\($0)-stale"]
            }
                + ["status-599-must-understand", "heuristic-599-cached"]),
        CacheDifference(
            reason: "A stale response hides a failure only within stale-if-error.",
            cases: [
                "stale-close", "stale-503", "stale-close-must-revalidate", "stale-close-no-cache",
                "stale-warning-stored", "stale-warning-become",
            ]),
        CacheDifference(
            reason: "A request for a range always goes to the server, and a 206 is not stored.",
            cases: [
                "partial-store-partial-reuse-partial", "partial-store-complete-reuse-partial",
                "partial-store-complete-reuse-partial-no-last",
                "partial-store-complete-reuse-partial-suffix",
                "partial-store-partial-reuse-partial-byterange",
                "partial-store-partial-reuse-partial-absent",
                "partial-store-partial-reuse-partial-suffix", "partial-store-partial-complete",
                "partial-use-headers", "partial-use-stored-headers",
            ]),
        CacheDifference(
            reason: "Headers that set cookies are secrets, and are not stored.",
            cases: [
                "headers-store-Set-Cookie", "headers-store-Set-Cookie2",
                "304-etag-update-response-Set-Cookie", "304-etag-update-response-Set-Cookie2",
            ]),
        CacheDifference(
            reason: "A body in a transfer coding that was not asked for is an error.",
            cases: ["headers-store-Transfer-Encoding"]),
        CacheDifference(
            reason: "Only responses to GET are stored or change what is stored.",
            cases: [
                "method-POST", "head-200-retain", "head-200-freshness-update", "head-200-update",
                "head-410-update",
            ]),
        CacheDifference(
            reason: "Vary compares values as they are, and only a matching variant is revalidated.",
            cases: [
                "vary-normalise-lang-order", "vary-normalise-lang-case",
                "vary-normalise-lang-space", "vary-normalise-lang-select", "vary-normalise-space",
                "conditional-etag-vary-headers-mismatch",
            ]),
        CacheDifference(
            reason: "Another cookie may be another account.", cases: ["other-cookie"]),
        CacheDifference(
            reason: "No extension or list of fields weakens no-store, no-cache or .revalidate.",
            cases: [
                "status-200-must-understand", "cc-resp-immutable-fresh",
                "headers-omit-headers-listed-in-Cache-Control-no-cache-single",
                "headers-omit-headers-listed-in-Cache-Control-no-cache",
            ]),
        CacheDifference(
            reason: "Pragma: no-cache counts where there is no Cache-Control.",
            cases: ["pragma-request-no-cache", "pragma-response-no-cache-heuristic"]),
        CacheDifference(
            reason: "The first max-age counts, blanks around its = do not, and a bad one is 0.",
            cases: [
                "freshness-max-age-two-stale-fresh-sameline",
                "freshness-max-age-two-stale-fresh-sepline",
                "freshness-max-age-space-before-equals", "freshness-max-age-space-after-equals",
                "freshness-max-age-decimal-zero", "freshness-max-age-decimal-five",
                "freshness-max-age-a100", "freshness-max-age-100a",
            ]),
        CacheDifference(
            reason: "An Age that is not a number is ignored, and only a stored response gets one.",
            cases: ["age-parse-parameter", "age-parse-numeric-parameter", "other-age-delay"]),
        CacheDifference(
            reason: "A tenth of these ages is over when the suite's pause of 3 s is.",
            cases: ["heuristic-delta-5", "heuristic-delta-10", "heuristic-delta-30"]),
        CacheDifference(
            reason: "A 304 cannot change which bytes the stored body is.",
            cases: ["Content-Encoding", "Content-Range", "ETag"].map {
                "304-etag-update-response-\($0)"
            }),
        CacheDifference(
            reason: "An entity tag is sent as it was written, without added quotes.",
            cases: [
                "conditional-etag-strong-generate-unquoted", "conditional-etag-forward-unquoted",
            ]),
        CacheDifference(
            reason: "only-if-cached throws notCached, and makes up no 504.", cases: ["ccreq-oic"]),
    ]
}
