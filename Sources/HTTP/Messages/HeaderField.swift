extension HTTPHeaders {
    /// One header line. The case of its name does not count when it is compared.
    public struct Field: Hashable, Sendable {
        /// The name, in the case that it was given.
        public var name: String
        /// The value.
        public var value: String
        /// Whether the bytes of the value are not UTF-8, so that each character stands for one.
        package var isLatin1: Bool {
            wasReadAsLatin1 && value.unicodeScalars.allSatisfy { $0.value <= 0xFF }
        }
        private var wasReadAsLatin1: Bool = false

        /// Makes a field.
        public init(name: String, value: String) {
            self.name = name
            self.value = value
        }

        /// Makes a field that gives back the same bytes, whatever their charset.
        @inlinable package init(name: String, bytes: some Collection<UInt8>) {
            self.init(name: name, value: String(wireBytes: bytes), byteCount: bytes.count)
        }

        @usableFromInline init(name: String, value: String, byteCount: Int) {
            self.init(name: name, value: value)
            wasReadAsLatin1 = value.utf8.count != byteCount
        }

        /// The bytes of the value.
        package var bytes: [UInt8] { value.wireBytes(isLatin1: isLatin1) }

        /// The same value under another name.
        package func renamed(_ name: String) -> Field {
            var copy = self
            copy.name = name
            return copy
        }

        public static func == (left: Field, right: Field) -> Bool {
            left.name.equalsIgnoringCase(right.name) && left.value == right.value
        }

        public func hash(into hasher: inout Hasher) {
            hasher.combine(name.asciiLowercased)
            hasher.combine(value)
        }
    }

    /// The values of a header that holds URLs. Bytes that are not UTF-8 are escaped as they came.
    package func references(in name: String) -> [String] {
        fields(named: name).map { field in
            guard field.isLatin1 else { return field.value }
            var text: [UInt8] = []
            for byte in field.bytes {
                if byte < 0x80 {
                    text.append(byte)
                } else {
                    PercentEncoding.component.append([byte], to: &text)
                }
            }
            return String(decoding: text, as: UTF8.self)
        }
    }
}

extension String {
    /// The bytes from which `init(wireBytes:)` made this text.
    package func wireBytes(isLatin1: Bool) -> [UInt8] {
        isLatin1 ? unicodeScalars.map { UInt8(truncatingIfNeeded: $0.value) } : Array(utf8)
    }
}
