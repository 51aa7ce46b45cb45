// swift-tools-version: 6.2
import PackageDescription

let package: Package = Package(
    name: "Wallet",
    platforms: [.macOS(.v15)],
    dependencies: [.package(name: "swift-ntag424", path: "../..")],
    targets: [
        .executableTarget(
            name: "Wallet",
            dependencies: [
                .product(name: "NTAG424", package: "swift-ntag424"),
                // Stands in for the phone's reader and a card. An app takes NTAG424CoreNFC.
                .product(name: "NTAG424Emulator", package: "swift-ntag424"),
            ])
    ]
)
