import Errand

/// A model in a module with reflection metadata, for one without it to subclass.
open class Base: Reflection {
    var inherited: Int = 0
}
