import ErrandCore
import ErrandSerializers

/// How one model type is read and written, property by property.
///
/// Invariant: it changes only while its planner runs, before any other thread can see it. Its
/// mappings and its cache are unretained, and `PlanCache.withMapping` keeps both alive in use.
final class ModelPlan: @unchecked Sendable {
    private let type: Any.Type
    private let keys: KeyStyle
    private unowned(unsafe) let cache: PlanCache
    private var keyStorage: [JSONKeyStorage] = []
    @exclusivity(unchecked) private var fields: UnsafeMutableBufferPointer<FieldPlan> = .init(
        start: nil, count: 0)

    init(type: Any.Type, keys: KeyStyle, cache: PlanCache) {
        self.type = type
        self.keys = keys
        self.cache = cache
    }

    deinit {
        fields.deinitialize().deallocate()
    }

    func store(key name: String) -> JSONKey {
        let storage: JSONKeyStorage = JSONKeyStorage(name)
        keyStorage.append(storage)
        return storage.key
    }

    func finish(with planned: [FieldPlan]) {
        fields = .allocate(capacity: planned.count)
        _ = fields.initialize(fromContentsOf: planned)
    }

    /// `model` must be the plan's type.
    func mapping<Model: Reflectable>(for model: Model.Type) -> Mapping {
        let isClass: Bool = model is AnyClass
        let plan: Unmanaged<ModelPlan> = .passUnretained(self)
        let reader: JSONReader = JSONReader { (node: JSONNode, slot: UnsafeMutableRawPointer) in
            try node.requireObject(for: model)
            let value: UnsafeMutablePointer<Model> = slot.initializeMemory(
                as: Model.self, repeating: model.init(), count: 1)
            do {
                try plan._withUnsafeGuaranteedRef {
                    try $0.read(
                        node, into: isClass ? slot.load(as: UnsafeMutableRawPointer.self) : slot)
                }
                try value.pointee.didDecode()
            } catch {
                value.deinitialize(count: 1)
                throw error
            }
        }
        let writer: JSONWriter = JSONWriter { (address: UnsafeRawPointer, output: JSONOutput) in
            try plan._withUnsafeGuaranteedRef {
                try isClass
                    ? $0.write(objectAt: address, to: output) : $0.write(address, to: output)
            }
        }
        return Mapping(reader: reader, writer: writer)
    }

    private func read(_ object: JSONNode, into storage: UnsafeMutableRawPointer) throws {
        for index in 0..<fields.count {
            let field: UnsafeMutablePointer<FieldPlan> =
                fields.baseAddress.unsafelyUnwrapped + index
            guard let value: JSONNode = object.member(field.pointee.key) else {
                if field.pointee.isRequired { throw missing(field.pointee, in: object) }
                continue
            }
            if field.pointee.keepsDefaultOnNull, value.isNull { continue }
            try field.pointee.assign(value, storage + field.pointee.offset)
        }
    }

    @inline(never)
    private func missing(_ field: FieldPlan, in object: JSONNode) -> any Error {
        object.missing(
            VerbatimKey(stringValue: field.key.name), detail: " for \(type).\(field.name)")
    }

    private func write(_ storage: UnsafeRawPointer, to output: JSONOutput) throws {
        try output.beginObject()
        for index in 0..<fields.count {
            let field: UnsafeMutablePointer<FieldPlan> =
                fields.baseAddress.unsafelyUnwrapped + index
            let address: UnsafeRawPointer = storage + field.pointee.offset
            if field.pointee.isLeftOut?(address) == true { continue }
            output.writeKey(field.pointee.key)
            do {
                try field.pointee.write(address, output)
            } catch {
                throw ReflectionError.locating(error, in: type, property: field.pointee.name)
            }
        }
        output.endObject()
    }

    /// `reference` is the address of a reference to this class, or to a subclass.
    private func write(objectAt reference: UnsafeRawPointer, to output: JSONOutput) throws {
        let storage: UnsafeRawPointer = reference.load(as: UnsafeRawPointer.self)
        let actual: Any.Type = Swift.type(
            of: Unmanaged<AnyObject>.fromOpaque(storage).takeUnretainedValue())
        guard actual == type else {
            return try cache.withMapping(for: actual, keys: keys) {
                try $0.writer.write(reference, output)
            }
        }
        guard !output.ancestors.contains(storage) else { throw ReflectionError.cycle(to: type) }
        output.ancestors.append(storage)
        defer { output.ancestors.removeLast() }
        try write(storage, to: output)
    }
}
