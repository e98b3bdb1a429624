import Errand
import Foundation
import Testing

/// Django REST Framework's serializers, paginators and parsers.
@Suite(.frameworks) struct DjangoDataTests {
    struct Product: Decodable, Sendable {
        var id: Int
        var unitPrice: NumberString<Decimal>
        var created: Date
    }

    struct Page: Decodable, Sendable {
        var next: String?
        var results: [Product]
    }

    struct Customer: Codable, Sendable {
        var id: Int?
        var fullName = "Zoë 天狗"
        var email = "zoe@example.com"
        var addressLine1: String?
        var avatarURL: URL? = URL(string: "https://example.com/zoe.png")
        var balance = NumberString(Decimal(123_456_780) / 100)
        var bornOn = DateOnly(year: 2000, month: 2, day: 29)
        var lastSeenAt = Samples.moment
    }

    struct Document: Decodable, Sendable {
        var id: Int
        var title: String
        var originalName: String
    }

    let client = Client.framework("DJANGO")
    let create = Endpoint<Customer>.post("api/customers/")

    private func ids(_ endpoint: Endpoint<Page>, _ paging: Paging<Page>) async throws -> [Int] {
        try await client.items(endpoint, at: \.results, paging: paging).upToAThousand().map(\.id)
    }

    @Test(arguments: ["products", "products-by-offset", "products-by-cursor"])
    func pagesByTheirNextURL(list: String) async throws {
        let expected = list == "products-by-cursor" ? Array((1...20).reversed()) : Array(1...20)
        #expect(try await ids(.get("api/\(list)/"), .nextURL(\.next)) == expected)
    }

    @Test func pagesByNumberEndAtThe404AfterTheLast() async throws {
        let paging = Paging<Page>.pageNumber("page", count: \.results.count)
        #expect(try await ids(.get("api/products/"), paging) == Array(1...20))
    }

    @Test func pagesByOffset() async throws {
        let paging = Paging<Page>.offset("offset", count: \.results.count)
        let list = Endpoint<Page>.get("api/products-by-offset/").query("limit", 7)
        #expect(try await ids(list, paging) == Array(1...20))
    }

    @Test func aSavedCursorGoesOn() async throws {
        let list = Endpoint<Page>.get("api/products-by-cursor/")
        let pages = try await client.pages(list, paging: .nextURL(\.next)).upToAThousand()
        let rest = client.items(list, at: \.results, paging: .nextURL(\.next), from: pages[2].next)
        #expect(try await rest.upToAThousand().map(\.id) == [5, 4, 3, 2, 1])
    }

    private func expectTheSampleValues(in customer: Customer) {
        let sample = Customer()
        #expect(customer.fullName == sample.fullName)
        #expect(customer.avatarURL == sample.avatarURL)
        #expect(customer.balance == sample.balance)
        #expect(customer.bornOn == sample.bornOn)
        #expect(customer.lastSeenAt.microseconds == sample.lastSeenAt.microseconds)
    }

    @Test func decimalsDaysAndMicrosecondsAreRead() async throws {
        expectTheSampleValues(in: try await client.send(Endpoint<Customer>.get("api/customers/1/")))
    }

    @Test(arguments: [BodyFormat.json, .urlEncoded, .multipart])
    func decimalsDaysAndMicrosecondsAreWritten(format: BodyFormat) async throws {
        expectTheSampleValues(in: try await client.send(create.body(Customer()).format(format)))
    }

    @Test func aKeyWithADigitIsRead() async throws {
        let customer = try await client.send(Endpoint<Customer>.get("api/customers/1/"))
        #expect(customer.addressLine1 == "1 Main Street")
    }

    @Test func aPatchClearsOneFieldAndADeleteHasNoBody() async throws {
        struct Change: Encodable, Sendable {
            var fullName: PatchValue<String> = .absent
            var avatarURL: PatchValue<URL> = .null
        }
        let id = try #require(try await client.send(create.body(Customer())).id)
        let path = "api/customers/\(id)/"
        let changed = try await client.send(Endpoint<Customer>(.patch, path).body(Change()))
        #expect(changed.avatarURL == nil)
        #expect(changed.fullName == Customer().fullName)
        try await client.send(Endpoint<Void>(.delete, path))
        #expect(try await client.send(Endpoint<Customer>.get(path).orNil(on: 404)) == nil)
    }

    @Test func fieldErrors() async throws {
        let invalid = Customer(fullName: "", email: "nobody")
        let error = try await clientError { _ = try await client.send(create.body(invalid)) }
        #expect(error.status == 400)
        #expect(
            try error.body(as: [String: [String]].self) == [
                "full_name": ["This field may not be blank."],
                "email": ["Enter a valid email address."],
            ])
    }

    /// Django answers with a 301, after which a POST is a GET of the list.
    @Test func aPostWithoutItsSlashGivesNoCustomer() async throws {
        let post = Endpoint<Customer>.post("api/customers").body(Customer())
        #expect(try await clientError { _ = try await client.send(post) }.kind == .decoding)
    }

    @Test func aGzippedPageIsRevalidatedByItsWeakTag() async throws {
        let wire = WireLog()
        let client = Client.framework("DJANGO") {
            ($0.cache, $0.networkInterceptors) = (HTTPCache(), [wire])
        }
        for status in [CacheStatus.miss, .revalidated] {
            let list = Endpoint<Page>.get("api/products-by-offset/").query("limit", 20)
            let response = try await client.response(for: list)
            #expect(response.cacheStatus == status)
            #expect(response.value.results.map(\.id) == Array(1...20))
        }
        #expect(wire.codings == ["gzip", nil])
    }

    @Test func jsonLinesThroughGzip() async throws {
        let products = try await client.elements(Endpoint<Product>.get("api/products/export/")) {
            try await $0.upToAThousand()
        }
        #expect(products.map(\.unitPrice.value) == (1...20).map { Decimal($0 * 11) / 10 })
    }

    private func content(of document: Document) -> Endpoint<Data> {
        Endpoint.get("api/documents/{id}/content/").path("id", document.id)
    }

    @Test(arguments: Samples.fileNames) func multipartUploads(name: String) async throws {
        let document = try await client.send(
            Endpoint<Document>.post("api/documents/").field("title", "é\r\n--x")
                .part("file", data: .noise(5000), filename: name))
        #expect(document.originalName == name)
        #expect(document.title == "é\r\n--x")
        #expect(try await client.send(content(of: document)) == .noise(5000))
    }

    @Test(arguments: Samples.fileNames) func rawUploads(name: String) async throws {
        let document = try await client.send(
            Endpoint<Document>(.put, "api/uploads/{name}").path("name", name).body(Data("text")))
        #expect(document.originalName == name)
        #expect(try await client.send(content(of: document)).text == "text")
    }

    /// It is larger than the 2.5 MB that Django keeps in memory.
    @Test func anArchiveComesBackAsItWasUploaded() async throws {
        let folder = try TemporaryFolder()
        defer { withExtendedLifetime(folder) {} }
        let archive = try Data.noise(3_000_000).gzipped()
        let document = try await client.upload(
            Endpoint<Document>.post("api/documents/")
                .part("file", file: folder.file("pkg.tar.gz", archive))
        ) { _ in }
        let copy = try folder.file("copy.tar.gz")
        try await client.download(content(of: document), to: copy)
        let isIntact = try Data(contentsOf: copy) == archive
        #expect(isIntact)
    }
}
