import Errand
import Foundation
import Testing

@testable import ErrandCore
@testable import ErrandFeatures
@testable import ErrandHTTP

/// HTTP's grammar is one of bytes, so Unicode's rules for case and for characters must not apply.
@Suite struct UnicodeInHeadersTests {
    @Test func theKelvinSignIsNotAK() {
        #expect(MediaType(parsing: "text/mar\u{212A}down") == nil)
        #expect(MediaType(parsing: "a/b; \u{212A}ey=1")?[parameter: "key"] == nil)
        #expect(!CacheDirectives(["Cache-Control": "\u{212A}eep"]).has("keep"))
        #expect(CacheDirectives(["Cache-Control": "Keep"]).has("keep"))
    }

    @Test func aCombiningMarkDoesNotHideThatATagIsWeak() {
        #expect((["ETag": "W/\u{301}\"a\""] as HTTPHeaders).rangeValidator == nil)
    }
}
