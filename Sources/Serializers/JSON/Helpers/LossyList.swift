/// A list that drops the elements it cannot decode, and says which they were.
public struct LossyList<Element> {
    /// An element that was dropped.
    public struct Failure: Sendable {
        /// Its position in the list that was sent.
        public let index: Int

        /// Why it could not be decoded. After the first 100 failures, it says only that it was not.
        public let error: any Error
    }

    /// The elements that were decoded.
    public var elements: [Element]

    /// The elements that were dropped. They are neither encoded nor compared.
    public private(set) var failures: [Failure] = []

    /// Makes a list with no failures.
    public init(_ elements: [Element] = []) {
        self.elements = elements
    }
}

extension LossyList: RandomAccessCollection, ExpressibleByArrayLiteral {
    public init(arrayLiteral elements: Element...) { self.init(elements) }

    public var startIndex: Int { elements.startIndex }
    public var endIndex: Int { elements.endIndex }
    public subscript(position: Int) -> Element { elements[position] }
}

extension LossyList: Sendable where Element: Sendable {}

extension LossyList: Equatable where Element: Equatable {
    public static func == (left: LossyList, right: LossyList) -> Bool {
        left.elements == right.elements
    }
}

extension LossyList: Hashable where Element: Hashable {
    public func hash(into hasher: inout Hasher) { hasher.combine(elements) }
}

extension LossyList: Decodable where Element: Decodable {
    /// Never fails, so that the container moves on to the next element.
    private struct Attempt: Decodable {
        let result: Result<Element, any Error>

        init(from decoder: any Decoder) {
            result = Result { try decoder.singleValueContainer().decode(Element.self) }
        }
    }

    /// An error holds its whole coding path, which can be thousands of times the element's size.
    private static var mostErrorsKept: Int { 100 }
    private static var unkeptError: any Error { UnkeptError() }

    public init(from decoder: any Decoder) throws {
        var container = try decoder.unkeyedContainer()
        self.init()
        while !container.isAtEnd {
            let index = container.currentIndex
            switch try container.decode(Attempt.self).result {
            case .success(let element): elements.append(element)
            case .failure(let error):
                let kept = failures.count < Self.mostErrorsKept ? error : Self.unkeptError
                failures.append(Failure(index: index, error: kept))
            }
        }
    }
}

extension LossyList: Encodable where Element: Encodable {
    public func encode(to encoder: any Encoder) throws {
        var container = encoder.singleValueContainer()
        try container.encode(elements)
    }
}

private struct UnkeptError: Error, CustomStringConvertible {
    var description: String { "The element could not be decoded. Only the first reasons are kept." }
}
