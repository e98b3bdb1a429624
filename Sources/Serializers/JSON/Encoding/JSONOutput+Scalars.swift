import ErrandCore
import Foundation

extension JSONOutput {
    @inline(__always)
    package func writeNull() {
        append(word: Literal.null, count: 4)
    }

    @inline(__always)
    func write(_ value: Bool) {
        append(word: value ? Literal.true : Literal.false, count: value ? 4 : 5)
    }

    @inline(__always)
    func write<Value: FixedWidthInteger>(integer value: Value) {
        guard Value.bitWidth <= 64 else { return write(number: String(value)) }
        reserve(NumberPrinting.room)
        cursor =
            Value.isSigned
            ? NumberPrinting.write(Int64(truncatingIfNeeded: value), at: cursor)
            : NumberPrinting.write(UInt64(truncatingIfNeeded: value), at: cursor)
    }

    @inline(__always)
    func write(_ value: Double) throws {
        guard value.isFinite else { throw notFinite(value) }
        reserve(NumberPrinting.room)
        cursor = NumberPrinting.write(value, at: cursor)
    }

    func write(_ value: Float) throws {
        guard value.isFinite else { throw notFinite(value) }
        // Widening would write 0.1 as 0.10000000149011612.
        let text: String = value.description
        write(number: text.hasSuffix(".0") ? String(text.dropLast(2)) : text)
    }

    func write(_ value: Decimal) throws {
        guard value.isFinite else { throw notFinite(value) }
        write(number: value.description)
    }

    @inline(never)
    private func notFinite(_ value: Any) -> any Error {
        invalid("JSON has no way to write the number \(value).", value: value)
    }

    /// `text` must be a valid JSON number.
    func write(number text: String) {
        var text: String = text
        text.withUTF8 { append($0.baseAddress.unsafelyUnwrapped, count: $0.count) }
    }

    func write(_ date: Date) throws {
        do {
            switch context.coder.dates.form {
            case .rfc3339:
                reserve(RFC3339.longestText + 2)
                let count: Int = try RFC3339.write(
                    date,
                    into: UnsafeMutableBufferPointer(start: cursor + 1, count: RFC3339.longestText))
                cursor[0] = ASCII.quote
                cursor[count + 1] = ASCII.quote
                cursor += count + 2
            case .epochSeconds, .epochMilliseconds:
                write(number: try context.coder.dates.parameterText(for: date))
            case .text:
                write(try context.coder.dates.parameterText(for: date))
            }
        } catch let problem as DateProblem {
            throw invalid(problem.description, value: date)
        } catch {
            throw invalid("The date style refused the value.", value: date, cause: error)
        }
    }

    func write(_ string: String) {
        var string: String = string
        string.withUTF8 { (text: UnsafeBufferPointer<UInt8>) in
            reserve(text.count &+ 2)
            cursor.pointee = ASCII.quote
            cursor += 1
            if let start: UnsafePointer<UInt8> = text.baseAddress {
                var done: Int = copyPlain(start, count: text.count)
                while done < text.count {
                    reserve(text.count &- done &+ 6)
                    ASCII.escape(start[done]) { append($0) }
                    done &+= 1
                    done &+= copyPlain(start + done, count: text.count &- done)
                }
            }
            cursor.pointee = ASCII.quote
            cursor += 1
        }
    }

    /// Copies up to the first byte that needs an escape, into room that is already reserved.
    @inline(__always)
    private func copyPlain(_ source: UnsafePointer<UInt8>, count: Int) -> Int {
        let target: UnsafeMutablePointer<UInt8> = cursor
        var done: Int = 0
        if count >= 8 {
            while done < count {
                // The last word overlaps the one before, so nothing past the end is read.
                done = min(done, count &- 8)
                let word: UInt64 = Word.load(source + done)
                let marks: UInt64 = Word.needingEscape(word)
                Word.store(word, at: target + done)
                if marks != 0 {
                    done &+= Word.firstMark(marks)
                    break
                }
                done &+= 8
            }
        } else {
            while done < count, !ASCII.needsEscape(source[done]) {
                target[done] = source[done]
                done &+= 1
            }
        }
        cursor = target + done
        return done
    }
}
