import Foundation

/// The requests of one download, from the first to the one that completes the file.
struct Download {
    let call: Call
    let destination: URL
    let file: PartialFile

    func run(_ progress: TransferProgress.Handler) async throws -> HTTPResponse.Head {
        var failures: Int = 0
        var hasRestarted: Bool = false
        func noteRestart() throws {
            guard !hasRestarted else {
                throw ClientError(.invalidResponse, "the server keeps refusing its own ranges")
            }
            hasRestarted = true
        }
        while true {
            guard let response: HTTPResponse = try await open() else {
                try noteRestart()
                continue
            }
            guard try isContent(response) else { return response.head }
            let before: Int64 = file.length
            guard
                let plan: Plan = try call.explaining(response.head, { try prepare(for: response) })
            else {
                try noteRestart()
                continue
            }
            do {
                try await save(response, by: plan, progress)
            } catch let error as ClientError where error.isLostConnection {
                failures += 1
                try await waitToRetry(after: error, number: failures)
                continue
            }
            // A server may send a range in several parts.
            if let total: Int64 = plan.total, file.length < total {
                guard file.length > before, file.record != nil else {
                    throw ClientError(.invalidResponse, "the server sent only part of the file")
                }
                continue
            }
            try call.explaining(response.head, file.commit)
            if plan.total == nil {
                progress(TransferProgress(completed: file.length, total: file.length))
            }
            return response.head
        }
    }

    private struct Plan {
        /// The file's length after this reply, and when it is complete.
        let end: Int64?
        let total: Int64?
    }

    /// A response that the endpoint accepts, such as a 204 or a 304, may still not be the file.
    private func isContent(_ response: HTTPResponse) throws -> Bool {
        guard response.status.isSuccess, try call.request.method != .head else { return false }
        switch response.status.code {
        case 200, 203, 206: return true
        case 204, 205: return false
        default: return response.body.length != 0
        }
    }

    private static func source(of request: HTTPRequest) -> String? {
        guard request.method == .get, request.body.length == 0, !request.headers.contains("Range")
        else { return nil }
        return Hashes.fingerprint([request.url.absoluteString])
    }

    /// Nil if what was saved turned out to be of no use, and has been dropped.
    private func open() async throws -> HTTPResponse? {
        let record: PartialFile.Record? = file.length > 0 ? file.record : nil
        // With every byte there, asking for the last again shows that the file has not changed.
        let offset: Int64 = max(min(file.length, (record?.total ?? .max) - 1), 0)
        do {
            return try await call.openStream { [destination] request in
                let stored = StoredCoding(for: request, savedTo: destination)
                request.options[StoredCodingKey.self] = stored
                if !request.headers.contains("Accept-Encoding") {
                    request.headers.add("Accept-Encoding", "identity")
                }
                guard let record, record.source == Self.source(of: request) else { return }
                request.headers.add("Range", "bytes=\(offset)-")
                request.headers["If-Range"] = record.validator
            }
        } catch let error as ClientError where error.status == 416 && record != nil {
            try file.restart(as: nil)
            return nil
        }
    }

    /// Gets the file ready for a reply's bytes. Nil means that the download must start again.
    private func prepare(for response: HTTPResponse) throws -> Plan? {
        let request = try call.request
        let source = Self.source(of: request)
        let isRange = response.status == 206 && source != nil
        let saved = isRange && file.length > 0 && file.record?.source == source ? file.record : nil
        let codings = response.headers.contentCodings
        let coding = codings.isEmpty ? nil : codings.joined(separator: ", ")
        let kept = StoredCoding(for: request, savedTo: destination)
            .count(in: response.headers, from: response.redirects.last?.target)
        // A range counts coded bytes, so it continues only bytes that were saved in that coding.
        if let saved, saved.coding != coding || kept < codings.count {
            try file.restart(as: nil)
            return nil
        }
        if response.body.length != 0 { try response.headers.checkDecompressed(keeping: kept) }
        func record(total: Int64?) -> PartialFile.Record? {
            guard let source, let validator = response.headers.rangeValidator else { return nil }
            return PartialFile.Record(
                source: source, validator: validator, total: total, coding: coding)
        }
        guard isRange else {
            try file.restart(as: record(total: response.body.length))
            return Plan(end: response.body.length, total: response.body.length)
        }
        guard
            let range: ContentRange = response.headers["Content-Range"].flatMap(ContentRange.init),
            range.bytes.lowerBound <= (saved == nil ? 0 : file.length)
        else {
            try file.restart(as: nil)
            throw ClientError(.invalidResponse, "the server sent another range than was asked for")
        }
        if let saved {
            guard saved.describes(response.headers, range) else {
                try file.restart(as: nil)
                throw ClientError(
                    .invalidResponse,
                    "the file changed on the server during the download; the part saved was dropped"
                )
            }
            try file.truncate(to: range.bytes.lowerBound)
        } else {
            try file.restart(as: record(total: range.total))
        }
        guard let total: Int64 = range.total ?? saved?.total else {
            // Nothing would show that this range is the last.
            try file.restart(as: nil)
            return nil
        }
        return Plan(end: range.bytes.upperBound + 1, total: total)
    }

    private func save(_ response: HTTPResponse, by plan: Plan, _ progress: TransferProgress.Handler)
        async throws
    {
        let limit: Int64 = call.plan.configuration.limits.downloadBytes ?? .max
        progress(TransferProgress(completed: file.length, total: plan.total))
        for try await chunk: Data in response.body {
            let length: Int64 = file.length + Int64(chunk.count)
            guard length <= plan.end ?? .max, max(length, plan.total ?? 0) <= limit else {
                try file.restart(as: nil)
                throw length > plan.end ?? .max
                    ? ClientError(
                        .invalidResponse, "the server sent more than the range that it named")
                    : ClientError.tooLarge(
                        "the download", limit: Int(clamping: limit), setting: "limits.downloadBytes"
                    )
            }
            try file.append(chunk)
            progress(TransferProgress(completed: length, total: plan.total))
        }
        guard file.length == plan.end ?? file.length else {
            throw ClientError(.connection, "the reply was cut short of the range that it named")
        }
    }

    private func waitToRetry(after error: ClientError, number: Int) async throws {
        // Unlike a server that has yet to answer, one that stalls in mid-file is worth asking again.
        let lost: ClientError = ClientError(.connection, error.message, mayHaveBeenSent: true)
        let attempt: RetryPolicy.Attempt = RetryPolicy.Attempt(
            number, of: try call.request, .failure(lost))
        guard call.plan.configuration.builtIns.retry != nil,
            let delay: Duration = Next(call: call).delay(after: attempt)
        else {
            throw error
        }
        try await call.pause(for: delay)
    }
}
