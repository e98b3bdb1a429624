import Errand
import Foundation
import Testing

/// FastAPI and Pydantic, under uvicorn.
@Suite(.frameworks) struct FastAPITests {
    struct Parcel: Codable, Sendable, Equatable {
        var id: Int
        var weightKg: Double
        var label: String

        static let all = (1...20).map {
            Parcel(id: $0, weightKg: Double($0) / 4, label: "Parcel \($0)\n天")
        }
    }

    struct Shipment: Codable, Sendable {
        var trackingID = UUID(uuidString: "0b9d6a52-3c1e-4f7a-9d20-5e8f1a2b3c4d")
        var addressLine1: String?
        var declaredValue = NumberString(Decimal(1_234_567_890_123_456_780 as Int64) / 100)
        var shipsOn = DateOnly(year: 2024, month: 2, day: 29)
        var scannedAt = Samples.moment
        var parcels = [Parcel.all[0]]
    }

    struct Receipt: Decodable, Sendable, Equatable {
        var filename: String
        var contentType: String
        var text: String
        var note: String
    }

    let client = Client.framework("FASTAPI")
    let latest = Endpoint<Shipment>.get("shipments/latest")

    @Test func a401SignsInAgainAndTheTokenFollowsARedirect() async throws {
        let wire = WireLog()
        let client = Client.framework("FASTAPI") {
            $0.networkInterceptors = [wire]
            $0.authentication = .bearer(token: "expired") { client in
                try await client.send(
                    Endpoint<IssuedToken>.post("token").format(.urlEncoded)
                        .field("username", "zoë").field("password", "a+b c&d=é")
                ).accessToken
            }
        }
        #expect(try await client.send(Endpoint<Account>.get("me")).username == "zoë")
        #expect(wire.lines == ["GET /me 307", "GET /me/ 401", "POST /token 200", "GET /me/ 200"])
    }

    /// Python quotes such a value, and writes some of its characters in octal.
    @Test func aQuotedCookieGoesBackUntilItIsDeleted() async throws {
        let client = Client.framework("FASTAPI") { $0.cookies = CookieJar() }
        let (value, read) = ("a b;\"é\",", Endpoint<JSON>.get("preference"))
        try await client.send(Endpoint<Void>(.put, "preference").query("value", value))
        #expect(try await client.send(read)["preference"].string == value)
        try await client.send(Endpoint<Void>(.delete, "preference"))
        #expect(try await client.send(read) == ["preference": nil])
    }

    @Test(arguments: [Paging<[Parcel]>.linkHeader, .offset("skip"), .offset("skip", pageSize: 6)])
    func pages(paging: Paging<[Parcel]>) async throws {
        let list = Endpoint<[Parcel]>.get("parcels").query("limit", 6)
        #expect(try await client.items(list, paging: paging).upToAThousand() == Parcel.all)
    }

    private func expectTheSampleValues(in shipment: Shipment) {
        let sample = Shipment()
        #expect(shipment.trackingID == sample.trackingID)
        #expect(shipment.declaredValue == sample.declaredValue)
        #expect(shipment.shipsOn == sample.shipsOn)
        #expect(shipment.scannedAt.microseconds == sample.scannedAt.microseconds)
        #expect(shipment.parcels == sample.parcels)
    }

    @Test func decimalsDaysAndMicrosecondsAreRead() async throws {
        expectTheSampleValues(in: try await client.send(latest))
    }

    @Test func aPostKeepsItsValuesThroughTheRedirectThatAddsASlash() async throws {
        let response = try await client.response(
            for: Endpoint<Shipment>.post("shipments").body(Shipment()))
        #expect(response.redirects.map(\.status) == [307])
        expectTheSampleValues(in: response.value)
    }

    @Test func aKeyWithADigitIsRead() async throws {
        #expect(try await client.send(latest).addressLine1 == "1 Main Street")
    }

    @Test func aTimeWithoutAZoneIsReadOnlyWhenTheClientNamesOne() async throws {
        let opening = Endpoint<Date>.get("opening-time")
        let error = try await clientError { _ = try await client.send(opening) }
        #expect(error.kind == .decoding)
        #expect(error.message.contains("zone"))
        let zone = try #require(TimeZone(secondsFromGMT: 3600))
        let date = try await client.send(
            opening.configured { $0.dates = .formatted("yyyy-MM-dd'T'HH:mm:ss", timeZone: zone) })
        #expect(date.timeIntervalSince1970 == 1_709_214_310 - 3600)
    }

    @Test func aModelAsTheQuery() async throws {
        struct Filter: Codable, Sendable, Equatable {
            var text = "a+b c&d=é/%"
            var tags = ["x,y", "", "z"]
            var isFragile = true
            var since = Date(timeIntervalSince1970: 1_709_214_310.5)
        }
        #expect(try await client.send(Endpoint<Filter>.get("filter").query(Filter())) == Filter())
    }

    @Test func fieldErrors() async throws {
        struct Detail: Decodable, Equatable {
            var type: String
            var loc: [JSON]
        }
        struct Errors: Decodable { var detail: [Detail] }
        let invalid = Shipment(shipsOn: nil, parcels: [Parcel(id: 1, weightKg: 0, label: "a")])
        let error = try await clientError {
            try await client.send(Endpoint<Void>.post("shipments/").body(invalid))
        }
        #expect(error.status == 422)
        #expect(
            try error.body(as: Errors.self).detail == [
                Detail(type: "missing", loc: ["body", "ships_on"]),
                Detail(type: "greater_than", loc: ["body", "parcels", 0, "weight_kg"]),
            ])
    }

    /// A quote goes as browsers send it, which the server does not undo.
    @Test(arguments: Samples.fileNames.map { ($0, $0) } + [("a\"b.txt", "a%22b.txt")])
    func multipartUploads(name: String, received: String) async throws {
        let receipt = try await client.send(
            Endpoint<Receipt>.post("files").field("note", "é\r\n--x")
                .part("file", data: Data("a\r\n--\r\n"), filename: name, mediaType: "text/csv"))
        #expect(
            receipt
                == Receipt(
                    filename: received, contentType: "text/csv", text: "a\r\n--\r\n",
                    note: "é\r\n--x"))
    }

    @Test(arguments: Samples.fileNames) func aChunkedUploadIsDownloaded(name: String) async throws {
        let folder = try TemporaryFolder()
        defer { withExtendedLifetime(folder) {} }
        let chunks = [Data.noise(100_000), Data.noise(70_000, seed: 2)]
        try await client.send(
            Endpoint<Void>(.put, "files/{name}").path("name", name).body(HTTPBody.oneShot(chunks)))
        let copy = try folder.file("copy")
        try await client.download(Endpoint<Void>.get("files/{name}").path("name", name), to: copy)
        let isIntact = try Data(contentsOf: copy) == chunks[0] + chunks[1]
        #expect(isIntact)
    }

    @Test func aDownloadThatWasCutIsResumed() async throws {
        let folder = try TemporaryFolder()
        defer { withExtendedLifetime(folder) {} }
        let (path, data) = ("files/\(UUID().uuidString)", Data.noise(200_000))
        try await client.send(Endpoint<Void>(.put, path).body(data))
        let cut = ClosureInterceptor { request, next in
            var response = try await next(request)
            guard response.status == 200 else { return response }
            let start = try await response.body.collect(upTo: data.count).prefix(50_000)
            let stream = AsyncThrowingStream<Data, any Error> {
                $0.yield(start)
                $0.finish(throwing: ClientError(.connection, "cut", mayHaveBeenSent: true))
            }
            response.body = HTTPBody(stream, length: Int64(data.count))
            return response
        }
        let copy = try folder.file("copy")
        let head = try await client.download(
            Endpoint<Void>.get(path).networkInterceptor(cut), to: copy)
        #expect(head.headers["Content-Range"] == "bytes 50000-199999/200000")
        let isIntact = try Data(contentsOf: copy) == data
        #expect(isIntact)
    }

    @Test func eventsGoOnFromTheLastIDAfterEachEnd() async throws {
        let options = EventOptions(
            endMarker: .data("[DONE]"), reconnection: EventOptions.Reconnection())
        let events = try await client.events(
            Endpoint<Parcel>.get("parcels/events"), options: options
        ) { try await $0.upToAThousand() }
        #expect(events.map(\.value) == Parcel.all)
        #expect(events.map(\.id) == Parcel.all.map { String($0.id) })
        #expect(Set(events.map(\.name)) == ["scanned"])
    }

    @Test(arguments: ["parcels/lines", "parcels/?limit=20"])
    func jsonLinesAndArraysStreamThroughGzip(path: String) async throws {
        let wire = WireLog()
        let parcels = try await client.elements(Endpoint<Parcel>.get(path).networkInterceptor(wire))
        {
            try await $0.upToAThousand()
        }
        #expect(parcels == Parcel.all)
        #expect(wire.codings == ["gzip"])
    }
}
