import Errand
import Foundation

/// What one call asks of the ``FaultServer``. All of it travels in the path.
package struct Order: Sendable {
    package let number: Int
    package var faultIndex = 0
    /// Whether only the first request of the call meets the fault.
    package var isFleeting = false
    package var replySize = 100
    /// More than 0 makes it a POST.
    package var uploadSize = 0

    package init(_ number: Int, _ method: HTTPMethod = .get, fault: Int = 0) {
        self.number = number
        faultIndex = fault
        uploadSize = method == .post ? 50 : 0
    }

    package init?(path: some StringProtocol) {
        let parts = path.split(separator: "/").compactMap { Int($0) }
        guard parts.count == 5 else { return nil }
        (number, faultIndex, isFleeting) = (parts[0], parts[1], parts[2] == 1)
        (replySize, uploadSize) = (parts[3], parts[4])
    }

    var path: String { "\(number)/\(faultIndex)/\(isFleeting ? 1 : 0)/\(replySize)/\(uploadSize)" }

    package var fault: FaultCase { FaultCase.all[faultIndex] }
    package var method: HTTPMethod { uploadSize > 0 ? .post : .get }
    package var value: Data { text("value", replySize) }
    var upload: Data { text("upload", uploadSize) }

    /// Differs from call to call, so that a reply that reaches the wrong caller shows. Its period is
    /// prime, so that a lost or repeated buffer does too.
    private func text(_ label: String, _ size: Int) -> Data {
        let start = "\(number) is the number of this \(label), which goes on and on"
        var data = Data(start.utf8.prefix(43))
        while data.count < size { data += data }
        return data.prefix(size)
    }
}
