import ErrandHTTP
import ErrandReflection
import Foundation
import Testing

private final class Endless<Content>: Reflection {
    var more: [Endless<[Content]>] = []
}

@Suite struct MisuseTests {
    let reflector = Reflector(keys: .snakeCase)

    private func expectRefusal<Model: Reflectable>(
        _ model: Model.Type, _ kind: ReflectionError.Kind, _ text: String,
        sourceLocation: SourceLocation = #_sourceLocation
    ) {
        for attempt in [
            { _ = try reflector.decode(model, "{}") }, { _ = try reflector.encode(model.init()) },
        ] {
            let error = #expect(throws: ReflectionError.self, sourceLocation: sourceLocation) {
                try attempt()
            }
            #expect(error?.kind == kind, sourceLocation: sourceLocation)
            #expect(
                error?.description.contains(text) == true, "\(error?.description ?? "")",
                sourceLocation: sourceLocation)
        }
    }

    @Test func unsupportedProperties() {
        struct Closure: Reflectable { var action: (() -> Void)? }
        struct Untyped: Reflectable { var values: [String: Any] = [:] }
        struct Outer: Reflectable { var inner: [Closure] = [] }
        struct Keyed: Reflectable { var people: [UUID: Person] = [:] }
        expectRefusal(Closure.self, .unsupportedType, "Cannot map Closure.action: ")
        expectRefusal(Untyped.self, .unsupportedType, "Untyped.values: Any is not Reflectable")
        expectRefusal(Outer.self, .unsupportedType, "Cannot map Closure.action: ")
        expectRefusal(Keyed.self, .unsupportedType, "Keyed.people: the keys of")
    }

    @Test func unsupportedModels() {
        enum Choice: Reflectable {
            case one(Int)
            init() { self = .one(1) }
        }
        expectRefusal(Choice.self, .unsupportedType, "neither a struct nor a class")
        expectRefusal(Reflection.self, .unsupportedType, "shows no properties")
        expectRefusal(Endless<Int>.self, .unsupportedType, "nested more than 64 deep")
    }

    @Test func twoPropertiesOnOneKey() {
        struct Styled: Reflectable {
            var userID = 0
            var userId = 0
        }
        final class Renamed: Person { var description = "" }
        expectRefusal(
            Styled.self, .duplicateKey,
            #"Styled.userId: its key "user_id" is also the key of userID"#)
        expectRefusal(Renamed.self, .duplicateKey, "Renamed.description")
    }

    @Test func wrongConfiguration() {
        struct Typo: Reflectable {
            var name = ""
            static func configure(_ properties: inout PropertyConfig) {
                properties["nmae"] = [.ignored]
            }
        }
        struct Constant: Reflectable {
            let id = 0
            static func configure(_ properties: inout PropertyConfig) {
                properties["id"] = [.nullable]
            }
        }
        struct Mismatch: Reflectable {
            var count: [Int] = []
            static func configure(_ properties: inout PropertyConfig) {
                properties["count"] = [.transformed(yesOrNo)]
            }
        }
        expectRefusal(
            Typo.self, .invalidConfiguration, "Typo.nmae: it is configured, but there is no such")
        expectRefusal(
            Constant.self, .invalidConfiguration, "Constant.id: it is configured, but let")
        expectRefusal(
            Mismatch.self, .invalidConfiguration,
            "Mismatch.count: its transformer makes Bool, not Int")
    }

    @Test func aCycleNamesThePropertyThatClosesItButSharingIsFine() throws {
        let (boss, other) = (Employee(), Employee())
        boss.reports = [other, other]
        #expect(
            try reflector.decode(Employee.self, from: reflector.encode(boss)).reports.count == 2)
        #expect(try boss.deepCopy().reports.count == 2)

        other.reports = [boss]
        defer { other.reports = [] }
        for attempt in [{ _ = try reflector.encode(boss) }, { _ = try boss.deepCopy() }] {
            let error = #expect(throws: ReflectionError.self) { try attempt() }
            #expect(
                error?.kind == .cycle && error?.type == Employee.self
                    && error?.property == "reports")
        }
    }

    @Test(arguments: [512, 8192])
    func deepModelsWorkOrThrowButNeverOverflow(kibibytes: Int) async {
        let outcomes: [String] = await withCheckedContinuation { continuation in
            let thread = Thread {
                let text =
                    String(repeating: #"{"value":1,"next":"#, count: 512) + "null"
                    + String(repeating: "}", count: 512)
                let head = Link()
                var last = head
                for _ in 1..<512 {
                    let link = Link()
                    last.next = link
                    last = link
                }
                continuation.resume(returning: [
                    problem { try Reflector().decode(Link.self, text) },
                    problem { try Reflector().encode(head) },
                    problem { try head.deepCopy() },
                    problem {
                        try Reflector().decode(
                            Link.self, fromDictionary: Reflector().dictionary(from: head))
                    },
                ])
            }
            thread.stackSize = kibibytes << 10
            thread.start()
        }
        for outcome in outcomes {
            #expect(
                outcome == "nothing was thrown"
                    || (kibibytes == 512 && outcome.contains("too deeply")))
        }
    }
}
