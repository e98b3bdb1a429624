#if canImport(SwiftUI)
import ErrandCore
import ErrandFeatures
import SwiftUI

/// Shows an image, after its cached thumbnail if there is one.
public struct MediaImage<Content: View>: View {
    private let item: MediaItem
    private let loader: MediaLoader
    private let content: (Image?) -> Content

    /// Makes a view. `content` gets nil until there is an image, and if loading fails.
    public init(
        _ item: MediaItem, from loader: MediaLoader,
        @ViewBuilder content: @escaping (Image?) -> Content
    ) {
        self.item = item
        self.loader = loader
        self.content = content
    }

    public var body: some View {
        MediaReader(item: item, loader: loader) { media in content(media?.image) }
    }
}

/// Gives its content the latest version of an item, and never one of an earlier item.
private struct MediaReader<Content: View>: View {
    let item: MediaItem
    let loader: MediaLoader
    let content: (LoadedMedia?) -> Content
    @State private var loaded: (item: MediaItem, media: LoadedMedia)?

    init(
        item: MediaItem, loader: MediaLoader,
        @ViewBuilder content: @escaping (LoadedMedia?) -> Content
    ) {
        self.item = item
        self.loader = loader
        self.content = content
    }

    var body: some View {
        ZStack { content(loaded?.item == item ? loaded?.media : nil) }
            .task(id: item) {
                do {
                    for try await media: LoadedMedia in loader.versions(of: item)
                    where !Task.isCancelled {
                        loaded = (item, media)
                    }
                } catch {}
            }
    }
}

extension LoadedMedia {
    fileprivate var image: Image? {
        #if canImport(UIKit)
        data.flatMap(UIImage.init(data:)).map(Image.init(uiImage:))
        #else
        data.flatMap(NSImage.init(data:)).map(Image.init(nsImage:))
        #endif
    }
}

#if canImport(AVKit)
import AVKit

/// Plays a video once it has been downloaded, and shows its cached thumbnail until then.
public struct MediaVideo: View {
    private let item: MediaItem
    private let loader: MediaLoader

    /// Makes a view of an item whose kind is `video`.
    public init(_ item: MediaItem, from loader: MediaLoader) {
        self.item = item
        self.loader = loader
    }

    public var body: some View {
        MediaReader(item: item, loader: loader) { media in
            if let file: URL = media?.file {
                FilePlayer(file: file)
            } else {
                media?.image?.resizable().scaledToFit()
            }
        }
    }
}

private struct FilePlayer: View {
    let file: URL
    @State var player: AVPlayer?

    var body: some View {
        VideoPlayer(player: player).task(id: file) { player = AVPlayer(url: file) }
    }
}
#endif
#endif
