import Errand
import Foundation

extension Target {
    static let jsonLines: Target = Target(
        "json-lines", seeds: ["\u{FEFF}{\"a\":1}\r\n\n \t\n\u{1E}[2]\n\"last\""], words: ["\u{1E}"]
    ) { (input: Input) in
        let wanted = input.bytes.split(separator: 0x0A).compactMap { line in
            var line = line
            for prefix in ["\u{FEFF}", "\u{1E}"] where line.starts(with: prefix.utf8) {
                line = line.dropFirst(prefix.utf8.count)
            }
            if line.last == 0x0D { line.removeLast() }
            return line.allSatisfy { $0 == 0x20 || $0 == 0x09 } ? nil : Data(line)
        }
        expectEqual(frames(of: input, JSONLinesFraming()), wanted)
    }

    static let jsonArray: Target = Target(
        "json-array",
        seeds: [
            #" [1, "a\"]", {"b":[{}]}, [], -2e3,null] "#, "[1 ,22,333]", "[0,1\0]", "[\u{FEFF}1]",
            #"{"x":"}","a":[1,{"a":2}],"a":[3]}"#, #"{"\u0061":{"x":[[]],"b":[true]},"z":1}"#,
        ], words: jsonWords + ["\"a\":", "\"b\":"]
    ) { (input: Input) in
        let isWide = input.bytes.prefix(2).contains { $0 == 0 || $0 >= 0xFE }
        let whole = isWide ? nil : try? JSON(parsing: input.data)
        for keys in [[], ["a"], ["a", "b"]] {
            let elements = try? frames(of: input, JSONArrayFraming(at: keys))?
                .map { try JSON(parsing: $0) }
            if let whole {
                expectEqual(elements, keys.reduce(whole) { $0[$1] }.array)
            } else if keys.isEmpty, input.bytes.count(where: { $0 | 0x20 == 0x7B }) <= 512 {
                // Members beside the array are not validated, and an element's depth starts anew.
                expectEqual(elements, nil)
            }
        }
    }
}

/// The frames, or nil if the stream is refused. Every split of it must give the same.
private func frames(of input: Input, _ start: some Framing) -> [Data]? {
    let results = input.splits.map { (chunks: [Data]) in
        var framing: any Framing = start
        var buffer = Data()
        var frames: [Data?] = []
        do {
            for chunk in chunks + [Data()] {
                buffer.append(chunk)
                while let frame = try framing.nextFrame(from: &buffer, isAtEnd: chunk.isEmpty) {
                    frames.append(frame)
                }
            }
        } catch {
            return frames + [nil]
        }
        return buffer.isEmpty ? frames : frames + [nil]
    }
    for result in results { expectEqual(result, results[0]) }
    return results[0].contains(nil) ? nil : results[0].compactMap { $0 }
}
