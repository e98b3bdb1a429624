#if canImport(UIKit) && !os(watchOS)
import ErrandCore
import ErrandFeatures
import UIKit

extension UIImageView {
    private static var slotKey: UInt8 = 0

    /// Shows an item, after its cached thumbnail if there is one. A reused view never shows the item
    /// that it had before, and nil only clears it.
    public func setMedia(_ item: MediaItem?, from loader: MediaLoader, placeholder: UIImage? = nil)
    {
        let slot: MediaSlot =
            objc_getAssociatedObject(self, &Self.slotKey) as? MediaSlot ?? MediaSlot()
        objc_setAssociatedObject(self, &Self.slotKey, slot, .OBJC_ASSOCIATION_RETAIN_NONATOMIC)
        image = placeholder
        guard let item else { return slot.clear() }
        slot.show(item, from: loader) { [weak self] result in
            if let data: Data = try? result.get().data, let image = UIImage(data: data) {
                self?.image = image
            }
        }
    }
}
#endif
