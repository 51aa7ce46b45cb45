// swift-tools-version: 6.2
import PackageDescription

// scripts/check-dependents sets the URL.
let package = Package(
    name: "Workbench",
    dependencies: [.package(url: Context.environment["NTAG424_URL"]!, from: "0.2.0")],
    targets: [
        .executableTarget(
            name: "Workbench",
            dependencies: ["NTAG424Emulator", "NTAG424SQLite"].map { .product(name: $0, package: "swift-ntag424") })
    ]
)
