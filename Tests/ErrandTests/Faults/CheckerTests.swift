#if os(Linux)
import Errand
import ErrandFaults
import Foundation
import Testing

/// The fault suite is worth only as much as its checks can fail.
@Suite struct CheckerTests {
    let post = Trial(Order(0, .post))

    func violations(
        _ trial: Trial, _ results: Result<Data, any Error>..., finalEvents: Int = 1,
        arrivals: UInt8 = 1
    ) -> Int {
        let ledger = Ledger(calls: 1)
        ledger.begin(0)
        for result in results { ledger.end(trial, with: result) }
        for _ in 0..<finalEvents { ledger.noteFinalEvent(of: 0) }
        return ledger.violations(arrivals: [arrivals]).count
    }

    @Test func aCallMustEndOnceAndRightly() {
        let right = Result<Data, any Error>.success(post.order.value)
        #expect(violations(post, right) == 0)
        #expect(violations(post) == 1 && violations(post, right, right) == 1)
        #expect(violations(post, right, finalEvents: 0) == 1)
        #expect(violations(post, right, finalEvents: 2) == 1)
        #expect(violations(post, .success(Order(1).value)) == 1)
        let lost = ClientError(.connection, "", mayHaveBeenSent: true)
        for error in [Boom(), CancellationError(), lost] as [any Error] {
            #expect(violations(post, .failure(error)) == 1)
        }
    }

    @Test func arrivalsMustFitTheOutcome() {
        #expect(violations(post, .success(post.order.value), arrivals: 2) == 1)
        #expect(violations(post, .success(post.order.value), arrivals: 0) == 1)
        let cut = Trial(Order(0, .post, fault: FaultCase.index(of: "close before the head")))
        let unsent = ClientError(.connection, "", mayHaveBeenSent: false)
        #expect(violations(cut, .failure(unsent), arrivals: 0) == 0)
        #expect(violations(cut, .failure(unsent), arrivals: 1) == 1)
    }

    @Test func growthShowsAndASpikeDoesNot() {
        func findings(_ level: (Int) -> Int) -> Int {
            let samples = (0..<20).map(level).map {
                Usage(heap: $0 << 18, resident: $0 << 22, descriptors: $0 * 20, threads: $0)
            }
            return Usage.growth(in: samples, judgingMemory: true).count
        }
        #expect(findings { $0 } == 4)
        #expect(findings { $0 == 19 ? 100 : min($0, 5) } == 0)
    }
}
#endif
