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

/// A C library for which Apple's platforms have a framework of their own.
func linuxLibrary(_ name: String) -> Target.Dependency {
    .target(name: name, condition: .when(platforms: [.linux]))
}

#if os(macOS)
// Apple's SDKs have SQLite, and pkg-config could only find a copy that is built for the host.
let sqlitePackage: String? = nil
#else
let sqlitePackage: String? = "sqlite3"
#endif

let package: Package = Package(
    name: "swift-ntag424",
    // The libraries need Swift's clocks. The command and the server, which are for macOS, also need Synchronization.
    platforms: [.iOS(.v16), .macOS(.v15)],
    products: [.executable(name: "ntag424", targets: ["NTAG424CLI"])]
        + [
            "NTAG424", "NTAG424Bolt", "NTAG424CoreNFC", "NTAG424Emulator", "NTAG424Manifest", "NTAG424PCSC",
            "NTAG424Postgres", "NTAG424Profile", "NTAG424Registry", "NTAG424SQLite", "NTAG424SelfTest",
            "NTAG424Server", "NTAG424Service", "NTAG424Vectors",
        ].map {
            .library(name: $0, targets: [$0])
        },
    traits: [
        .trait(name: "Network", description: "Ask Bolt services for keys, with libcurl"),
        .trait(name: "Postgres", description: "Keep the registry in PostgreSQL, with libpq"),
        .trait(name: "Server", description: "Verify over HTTP, with libmicrohttpd"),
        .trait(name: "QR", description: "Show wipe codes and links, with libqrencode"),
    ],
    targets: [
        .systemLibrary(name: "CLibCrypto", pkgConfig: "libcrypto", providers: [.apt(["libssl-dev"])]),
        .systemLibrary(name: "CPCSCLite", pkgConfig: "libpcsclite", providers: [.apt(["libpcsclite-dev"])]),
        .systemLibrary(name: "CSQLite", pkgConfig: sqlitePackage, providers: [.apt(["libsqlite3-dev"])]),
        .systemLibrary(name: "CAllocator"),
        .systemLibrary(name: "CCurl"),
        .systemLibrary(name: "CLibPQ"),
        .systemLibrary(name: "CMicroHTTPD"),
        .systemLibrary(name: "CQREncode"),
        .target(
            name: "CPCSC", dependencies: [linuxLibrary("CPCSCLite")],
            linkerSettings: [
                .linkedLibrary("pcsclite", .when(platforms: [.linux])),
                .linkedFramework("PCSC", .when(platforms: [.macOS])),
            ]),
        module("NTAG424Core"),
        module("NTAG424Crypto", ["NTAG424Core", linuxLibrary("CLibCrypto")]),
        module("NTAG424", ["NTAG424Crypto"]),
        module("NTAG424IO", ["NTAG424Core"]),
        module("NTAG424Emulator", ["NTAG424", "NTAG424IO"]),
        module("NTAG424PCSC", ["NTAG424", "NTAG424IO", "CPCSC"]),
        module("NTAG424CoreNFC", ["NTAG424"]),
        module("NTAG424SQLite", ["NTAG424", "NTAG424IO", "CSQLite"]),
        module("NTAG424Registry", ["NTAG424SQLite"]),
        module("NTAG424Manifest", ["NTAG424", "NTAG424IO"]),
        module("NTAG424Profile", ["NTAG424", "NTAG424IO"]),
        module(
            "NTAG424Bolt",
            ["NTAG424Manifest", library("CCurl", trait: "Network"), library("CQREncode", trait: "QR")]),
        module("NTAG424Backup", ["NTAG424Profile", "NTAG424SQLite"]),
        module("NTAG424Jobs", ["NTAG424", "NTAG424IO"]),
        module("NTAG424Postgres", ["NTAG424", "NTAG424IO", library("CLibPQ", trait: "Postgres")]),
        module("NTAG424Service", ["NTAG424Postgres", "NTAG424Profile", "NTAG424SQLite"]),
        module("NTAG424Server", ["NTAG424Jobs", "NTAG424Manifest", library("CMicroHTTPD", trait: "Server")]),
        module("NTAG424Vectors", ["NTAG424", "NTAG424Emulator", "NTAG424IO"]),
        module("NTAG424SelfTest", ["NTAG424Emulator", "NTAG424SQLite"]),
        .executableTarget(
            name: "NTAG424CLI",
            dependencies: [
                "CAllocator", "NTAG424Backup", "NTAG424Bolt", "NTAG424Emulator", "NTAG424Jobs", "NTAG424PCSC",
                "NTAG424SelfTest", "NTAG424Server", "NTAG424Service", "NTAG424Vectors",
            ],
            swiftSettings: settings),
        .executableTarget(name: "NTAG424Benchmark", dependencies: ["NTAG424Service"], swiftSettings: settings),
        .testTarget(name: "NTAG424Tests", dependencies: ["NTAG424CLI"], swiftSettings: settings),
        .testTarget(
            name: "NTAG424PublicAPITests",
            dependencies: ["NTAG424Bolt", "NTAG424Emulator", "NTAG424Registry", "NTAG424Service", "NTAG424Vectors"],
            packageAccess: false, swiftSettings: settings),
        .testTarget(
            name: "NTAG424FuzzTests",
            dependencies: ["NTAG424Backup", "NTAG424Bolt", "NTAG424Server", "NTAG424Vectors"],
            path: "Tests/Fuzz", exclude: ["Inputs"], swiftSettings: settings),
    ],
    swiftLanguageModes: [.v6]
)
