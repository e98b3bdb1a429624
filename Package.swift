// swift-tools-version: 6.2
import PackageDescription

let package: Package = Package(
    name: "Errand",
    platforms: [.macOS(.v14), .iOS(.v17), .tvOS(.v17), .watchOS(.v10), .visionOS(.v1)],
    products: [
        .library(name: "Errand", targets: ["ErrandCore", "ErrandSerializers"])
    ],
    targets: [
        .target(name: "ErrandCore", path: "Sources/Core"),
        .target(
            name: "ErrandSerializers", dependencies: ["ErrandCore"], path: "Sources/Serializers"),
        .testTarget(name: "JSONTests", dependencies: ["ErrandSerializers"]),
    ],
    swiftLanguageModes: [.v6]
)
