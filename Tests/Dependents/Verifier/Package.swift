// swift-tools-version: 6.2
import PackageDescription

// scripts/check-dependents sets the URL.
let package = Package(
    name: "Verifier",
    dependencies: [.package(url: Context.environment["NTAG424_URL"]!, from: "0.2.0")],
    targets: [
        .executableTarget(
            name: "Verifier",
            dependencies: [.product(name: "NTAG424", package: "swift-ntag424")])
    ]
)
