import ErrandHTTP
import ErrandSerializers

/// How one model type is read and written, property by property.
///
/// Invariant: its mappings do not retain it, nor it its cache. `PlanCache.withMapping` keeps both
/// alive while they are in use.
final class ModelPlan: @unchecked Sendable {
    private let type: Any.Type
    private let keys: KeyStyle
    private unowned(unsafe) let cache: PlanCache
    let record: JSONRecord

    init(type: Any.Type, keys: KeyStyle, cache: PlanCache) {
        self.type = type
        self.keys = keys
        self.cache = cache
        record = JSONRecord(typeName: "\(type)") {
            ReflectionError.locating($0, in: type, property: $1)
        }
    }

    /// `model` must be the plan's type.
    func mapping<Model: Reflectable>(for model: Model.Type) -> Mapping {
        let isClass = model is AnyClass
        let plan: Unmanaged<ModelPlan> = .passUnretained(self)
        let reader = JSONReader(of: model) { (node: JSONNode, slot: UnsafeMutableRawPointer) in
            try node.requireObject(for: model)
            let value = slot.initializeMemory(as: Model.self, to: Model())
            do {
                try plan._withUnsafeGuaranteedRef {
                    try $0.record.read(
                        node, into: isClass ? slot.load(as: UnsafeMutableRawPointer.self) : slot)
                }
                try value.pointee.didDecode()
            } catch {
                value.deinitialize(count: 1)
                throw error
            }
        }
        let writer = JSONWriter { (address: UnsafeRawPointer, output: JSONOutput) in
            try plan._withUnsafeGuaranteedRef {
                try isClass
                    ? $0.write(objectAt: address, to: output)
                    : $0.record.write(address, to: output)
            }
        }
        return Mapping(reader: reader, writer: writer)
    }

    /// `reference` is the address of a reference to this class, or to a subclass.
    private func write(objectAt reference: UnsafeRawPointer, to output: JSONOutput) throws {
        let storage = reference.load(as: UnsafeRawPointer.self)
        let actual: Any.Type = Swift.type(
            of: Unmanaged<AnyObject>.fromOpaque(storage).takeUnretainedValue())
        guard actual == type else {
            return try cache.withMapping(for: actual, keys: keys) {
                try $0.writer.write(reference, output)
            }
        }
        guard try record.writeUnlessCycle(object: storage, to: output) else {
            throw ReflectionError.cycle(to: type)
        }
    }
}
