// swift-tools-version: 6.2
import PackageDescription

// A package of its own, so that users of the library never build it.
let package: Package = Package(
    name: "Benchmarks",
    platforms: [.macOS(.v14)],
    dependencies: [.package(name: "Errand", path: "..")],
    targets: [
        .target(name: "Allocations"),
        // Apart from the coder and its callers, as in an app, so nothing is specialized for them.
        .target(name: "Models", dependencies: [.product(name: "Errand", package: "Errand")]),
        .executableTarget(
            name: "bench",
            dependencies: ["Allocations", "Models", .product(name: "Errand", package: "Errand")]),
    ],
    swiftLanguageModes: [.v6]
)
