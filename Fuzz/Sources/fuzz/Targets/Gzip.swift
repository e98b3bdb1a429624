import Foundation

@testable import ErrandCore
@testable import ErrandHTTP

extension Target {
    static let gzip: Target = Target(
        "gzip", seeds: [],
        binarySeeds: [
            sample, sample + sample + [0, 0], Data(sample.dropFirst(10).dropLast(8)),
            Data([0x78, 0x9C, 0x4B, 0x04, 0x00, 0x00, 0x62, 0x00, 0x62]),
            sample + [0x0D, 0x0A], compressed(Data(count: 300_000)),
        ]
    ) { (input: Input) in
        try wait {
            let isGzip = input.bytes.first == 0x1F
            var results: [Data?] = []
            for chunks in input.splits { results.append(try await inflated(chunks, isGzip)) }
            for result in results { expectEqual(result, results[0]) }

            guard input.number % 4 == 0 else { return }
            let packed = compressed(input.data)
            expectEqual(try await inflated([packed, packed], true), input.data + input.data)
            expectEqual(try await inflated([packed, Data([0x0A])], true), input.data)
            let cut = packed.prefix(1 + input.number / 4 % (packed.count - 1))
            expectEqual(try await inflated([cut], true), nil)
        }
    }
}

private let sample: Data = compressed(Data("to be or not to be, to be or not".utf8))

private func compressed(_ data: Data) -> Data {
    guard let packed = try? HTTPBody(data).gzipped().data else { fail("not compressed") }
    return packed
}

/// Nil if the stream is refused, or inflates to more than 256 KiB.
private func inflated(_ chunks: [Data], _ isGzip: Bool) async throws -> Data? {
    let source = InflatingSource(try Chunks.body(chunks).open(), isGzip: isGzip)
    var output = Data()
    do {
        while let chunk = try await source.read() {
            expect(chunk.count <= 64 << 10, "one chunk has \(chunk.count) bytes")
            output.append(chunk)
            if output.count > 256 << 10 { return nil }
        }
    } catch let error as ClientError where error.kind == .compression {
        return nil
    }
    return output
}
