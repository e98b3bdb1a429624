// The quoted strings of header values (RFC 9110 section 5.6.4).
extension ArraySlice<UInt8> {
    /// Takes a quoted string off the front, and returns what it stands for. One that is not closed
    /// runs to the end.
    package mutating func popQuotedString() -> String? {
        guard first == UInt8(ascii: "\"") else { return nil }
        removeFirst()
        var value: [UInt8] = []
        while let byte = popFirst(), byte != UInt8(ascii: "\"") {
            value.append(byte == UInt8(ascii: "\\") ? popFirst() ?? byte : byte)
        }
        return String(decoding: value, as: UTF8.self)
    }

    /// Takes off all before the first comma that is not in a quoted string, and that comma.
    package mutating func popListElement() -> ArraySlice<UInt8> {
        let whole = self
        while let byte = first, byte != UInt8(ascii: ",") {
            if popQuotedString() == nil { removeFirst() }
        }
        defer { self = dropFirst() }
        return whole.dropLast(count)
    }
}
