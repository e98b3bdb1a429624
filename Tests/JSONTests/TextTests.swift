import ErrandSerializers
import Foundation
import Testing

private struct Reply: Codable, Equatable {
    var name: String
    var count: Int
    var at: Date
}

/// The same reply, as other tools and servers write it.
@Suite struct TextTests {
    let coder = JSONCoder()
    let clean = #"{"name":"é😀/","count":100,"at":"2022-11-15T02:17:27Z"}"#
    private let expected = Reply(
        name: "é😀/", count: 100, at: Date(timeIntervalSince1970: 1_668_478_647))

    @Test(
        arguments: [
            String.Encoding.utf8, .utf16LittleEndian, .utf16BigEndian, .utf32LittleEndian,
            .utf32BigEndian,
        ], ["", "\u{FEFF}"])
    func everyUnicodeEncodingIsRead(encoding: String.Encoding, mark: String) throws {
        func data(_ text: String) throws -> Data {
            try #require((mark + text).data(using: encoding))
        }
        #expect(try coder.decode(Reply.self, from: data(clean)) == expected)
        #expect(try coder.decode(Int.self, from: data("7")) == 7)
    }

    @Test func brokenUTF16IsRefusedByName() throws {
        let good = try #require(clean.data(using: .utf16LittleEndian))
        for bad in [good.dropLast(), Data([0x22, 0, 0x00, 0xD8, 0x22, 0])] {
            #expect(failure { try JSON(parsing: bad) }?.message.contains("UTF-16") == true)
        }
    }

    @Test(arguments: [
        "{\r\n\t\"name\" : \"é😀/\",\r\n\t\"count\" : 100,\r\n\t\"at\" : \"2022-11-15T02:17:27Z\"\r\n}\r\n",
        #"{"n\u0061me":"\u00e9\uD83D\ude00\/","count":100,"at":"2022-11-15T04:17:27\u002B02:00"}"#,
        #"{"at":"2022-11-15 02:17:27.000Z","count":1e2,"name":"é😀/"}"#,
        #"{"count":100.0,"other":[{}],"name":"é😀/","at":"2022-11-14t21:17:27-0500"}"#,
    ])
    func otherSpellingsGiveTheSameValue(text: String) throws {
        #expect(try coder.decode(Reply.self, text) == expected)
    }

    @Test func exactlyTheWellFormedSequencesOfUTF8AreAccepted() {
        let edges: [UInt8] = [0x41, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC2]
        for lead in UInt8(0x80)...0xFF {
            for second in edges {
                for rest: [UInt8] in [[], [0x80], [0x41], [0xBF, 0x80], [0x80, 0x41]] {
                    let bytes = [lead, second] + rest
                    let repaired = String(decoding: bytes, as: UTF8.self)
                    let value = try? coder.decode(String.self, from: Data([0x22] + bytes + [0x22]))
                    #expect(value == (Array(repaired.utf8) == bytes ? repaired : nil), "\(bytes)")
                }
            }
        }
    }

    @Test func latin1IsRefusedByName() throws {
        let text = try #require(#"{"skipped":"café"}"#.data(using: .isoLatin1))
        #expect(
            failure { try coder.decode(Captured.self, from: text) }?.message
                == "Invalid JSON at line 1, column 16: a string is not valid UTF-8.")
    }

    @Test(arguments: [#"\ud83d"#, #"\ude00x"#, #"\ud83d\u0041"#, #"\ud83d\ud83d\ude00"#])
    func halfASurrogatePairFailsOnlyWhereItIsRead(half: String) throws {
        #expect(
            try coder.decode(Reply.self, #"{"cut":"\#(half)","# + clean.dropFirst()) == expected)
        #expect(
            failure { try coder.decode([String].self, #"["\#(half)"]"#) }
                == Failure("dataCorrupted", "[0]", "The string holds half of a surrogate pair."))
        #expect(failure { try json(#"{"\#(half)":1}"#) }?.message.contains("surrogate") == true)
    }

    @Test func everyTruncationIsRefused() {
        let text = Data(#"{"a":[true,false,null,-1.5e+3,"é\n\ud83d\ude00"],"b":{}}"#.utf8)
        for length in 0..<text.count {
            #expect(failure { try JSON(parsing: text.prefix(length)) }?.kind == "dataCorrupted")
        }
    }
}
