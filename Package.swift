// swift-tools-version: 6.2
import PackageDescription

let settings: [SwiftSetting] = [
    // Lets a main-actor app hold a tag and call it.
    .enableUpcomingFeature("NonisolatedNonsendingByDefault")
]

func module(_ name: String, _ dependencies: [Target.Dependency] = []) -> Target {
    .target(name: name, dependencies: dependencies, swiftSettings: settings)
}

func library(_ name: String, trait: String) -> Target.Dependency {
    .target(name: name, condition: .when(traits: [trait]))
}

let package: Package = Package(
    name: "swift-ntag424",
    products: [.executable(name: "ntag424", targets: ["NTAG424CLI"])]
        + [
            "NTAG424", "NTAG424Bolt", "NTAG424Emulator", "NTAG424PCSC", "NTAG424Postgres", "NTAG424Server",
            "NTAG424Profile", "NTAG424Registry",
            "NTAG424Vectors",
        ].map {
            .library(name: $0, targets: [$0])
        },
    traits: [
        .trait(name: "Network", description: "Ask Bolt services for keys, with libcurl"),
        .trait(name: "Postgres", description: "Keep the registry in PostgreSQL, with libpq"),
        .trait(name: "Server", description: "Verify over HTTP, with libmicrohttpd"),
        .trait(name: "QR", description: "Show wipe codes, with libqrencode"),
    ],
    targets: [
        .systemLibrary(name: "CLibCrypto", pkgConfig: "libcrypto", providers: [.apt(["libssl-dev"])]),
        .systemLibrary(name: "CPCSC", pkgConfig: "libpcsclite", providers: [.apt(["libpcsclite-dev"])]),
        .systemLibrary(name: "CSQLite", pkgConfig: "sqlite3", providers: [.apt(["libsqlite3-dev"])]),
        .systemLibrary(name: "CAllocator"),
        .systemLibrary(name: "CCurl"),
        .systemLibrary(name: "CLibPQ"),
        .systemLibrary(name: "CMicroHTTPD"),
        .systemLibrary(name: "CQREncode"),
        module("NTAG424Core"),
        module("NTAG424Crypto", ["NTAG424Core", "CLibCrypto"]),
        module("NTAG424", ["NTAG424Crypto"]),
        module("NTAG424IO", ["NTAG424Core"]),
        module("NTAG424Emulator", ["NTAG424", "NTAG424IO"]),
        module("NTAG424PCSC", ["NTAG424", "NTAG424IO", "CPCSC"]),
        module("NTAG424Registry", ["NTAG424", "NTAG424IO", "CSQLite"]),
        module("NTAG424Profile", ["NTAG424", "NTAG424IO"]),
        module(
            "NTAG424Bolt",
            ["NTAG424", "NTAG424IO", library("CCurl", trait: "Network"), library("CQREncode", trait: "QR")]),
        module("NTAG424Backend", ["NTAG424", "NTAG424IO"]),
        module("NTAG424Postgres", ["NTAG424", library("CLibPQ", trait: "Postgres")]),
        module("NTAG424Server", ["NTAG424Backend", library("CMicroHTTPD", trait: "Server")]),
        module("NTAG424Vectors", ["NTAG424", "NTAG424Emulator", "NTAG424IO"]),
        .executableTarget(
            name: "NTAG424CLI",
            dependencies: [
                "CAllocator", "NTAG424Backend", "NTAG424Postgres", "NTAG424Server", "NTAG424Bolt", "NTAG424Emulator",
                "NTAG424PCSC",
                "NTAG424Profile", "NTAG424Registry", "NTAG424Vectors",
            ],
            swiftSettings: settings),
        .testTarget(name: "NTAG424Tests", dependencies: ["NTAG424CLI"], swiftSettings: settings),
    ],
    swiftLanguageModes: [.v6]
)
