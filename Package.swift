// swift-tools-version: 6.2
import PackageDescription

let settings: [SwiftSetting] = [
    // Lets a main-actor app hold a tag and call it.
    .enableUpcomingFeature("NonisolatedNonsendingByDefault")
]

/// Set by `scripts/test` alone: a folder of Tests, or `all`.
let testedLayer: String? = Context.environment["NTAG424_TEST_LAYER"]

/// A module in which unoptimised code would spend most of the tests' time. It keeps the assertions of a debug build.
func busyModule(_ name: String, _ dependencies: [Target.Dependency] = []) -> Target {
    let flags: [SwiftSetting] = testedLayer == nil ? [] : [.unsafeFlags(["-O", "-assert-config", "Debug"])]
    return .target(name: name, dependencies: dependencies, swiftSettings: settings + flags)
}

func module(_ name: String, _ dependencies: [Target.Dependency] = []) -> Target {
    .target(name: name, dependencies: dependencies, swiftSettings: settings)
}

func library(_ name: String, trait: String) -> Target.Dependency {
    .target(name: name, condition: .when(traits: [trait]))
}

/// The one module that calls `stat`, for which an iOS app must declare a reason.
let inputOutput: Target = busyModule("NTAG424IO", ["NTAG424Core"])

#if os(macOS)
// Apple's SDKs have SQLite, and pkg-config could only find a copy that is built for the host.
let sqlitePackage: String? = nil
inputOutput.resources = [.copy("PrivacyInfo.xcprivacy")]
#else
let sqlitePackage: String? = "sqlite3"
// A module with resources links all of Foundation.
inputOutput.exclude = ["PrivacyInfo.xcprivacy"]
#endif

/// The tests of one layer, which lie in Tests/LAYER.
func tests(of layer: String, _ dependencies: [Target.Dependency] = []) -> Target {
    .testTarget(
        name: "NTAG424\(layer)Tests", dependencies: ["NTAG424TestSupport"] + dependencies, path: "Tests/\(layer)",
        swiftSettings: settings)
}

let layerTests: [Target] = [
    tests(of: "Chip", ["NTAG424SelfTest", "NTAG424Vectors"]),
    tests(of: "SUN"),
    tests(of: "Records"),
    tests(of: "Programming", ["NTAG424Bolt"]),
    tests(of: "Registry", ["NTAG424CLI"]),
    tests(of: "Files", ["NTAG424CLI"]),
    tests(of: "Bolt", ["NTAG424CLI"]),
    tests(of: "Command", ["NTAG424CLI", "NTAG424RegistryTests"]),
    .testTarget(
        name: "NTAG424PublicAPITests",
        dependencies: ["NTAG424Bolt", "NTAG424Emulator", "NTAG424Service", "NTAG424Vectors"],
        path: "Tests/PublicAPI", packageAccess: false, swiftSettings: settings),
    .testTarget(
        name: "NTAG424FuzzTests", dependencies: ["NTAG424Bolt", "NTAG424Server", "NTAG424Service", "NTAG424Vectors"],
        path: "Tests/Fuzz", exclude: ["Inputs"], swiftSettings: settings),
]

/// SwiftPM links all test targets into one program, so only those of the chosen layer are listed.
let testTargets: [Target] =
    layerTests.filter { [nil, "all"].contains(testedLayer) || $0.name == "NTAG424\(testedLayer ?? "")Tests" } + [
        .testTarget(
            name: "NTAG424TestSupport",
            dependencies: ["NTAG424Emulator", "NTAG424Manifest", "NTAG424PCSC", "NTAG424Service"],
            path: "Tests/Support", swiftSettings: settings)
    ]

let package: Package = Package(
    name: "swift-ntag424",
    // The libraries need Swift's clocks. The command and the server, which are for macOS, also need Synchronization.
    platforms: [.iOS(.v16), .macOS(.v15)],
    products: [.executable(name: "ntag424", targets: ["NTAG424CLI"])]
        + [
            "NTAG424", "NTAG424Bolt", "NTAG424CoreNFC", "NTAG424Emulator", "NTAG424Jobs", "NTAG424Manifest",
            "NTAG424PCSC",
            "NTAG424Postgres", "NTAG424Profile", "NTAG424SQLite", "NTAG424SelfTest",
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
        .systemLibrary(name: "CSQLite", pkgConfig: sqlitePackage, providers: [.apt(["libsqlite3-dev"])]),
        .systemLibrary(name: "CAllocator"),
        .systemLibrary(name: "CCurl"),
        .systemLibrary(name: "CLibPQ", pkgConfig: "libpq", providers: [.apt(["libpq-dev"]), .brew(["libpq"])]),
        .systemLibrary(
            name: "CMicroHTTPD", pkgConfig: "libmicrohttpd",
            providers: [.apt(["libmicrohttpd-dev"]), .brew(["libmicrohttpd"])]),
        .systemLibrary(
            name: "CQREncode", pkgConfig: "libqrencode", providers: [.apt(["libqrencode-dev"]), .brew(["qrencode"])]),
        .target(name: "CPCSC", linkerSettings: [.linkedFramework("PCSC", .when(platforms: [.macOS]))]),
        busyModule("NTAG424Core"),
        // Apple's platforms have crypto frameworks of their own.
        busyModule("NTAG424Crypto", ["NTAG424IO", .target(name: "CLibCrypto", condition: .when(platforms: [.linux]))]),
        inputOutput,
        busyModule("NTAG424Tables", ["NTAG424IO"]),
        module("NTAG424Chip", ["NTAG424Crypto"]),
        module("NTAG424SUN", ["NTAG424Chip"]),
        module("NTAG424Records", ["NTAG424SUN"]),
        module("NTAG424Programming", ["NTAG424Records"]),
        module("NTAG424Registry", ["NTAG424Records", "NTAG424IO"]),
        module("NTAG424", ["NTAG424Programming", "NTAG424Registry"]),
        busyModule("NTAG424Emulator", ["NTAG424", "NTAG424IO"]),
        module("NTAG424PCSC", ["NTAG424", "NTAG424IO", "CPCSC"]),
        module("NTAG424CoreNFC", ["NTAG424"]),
        module("NTAG424SQLite", ["NTAG424", "NTAG424IO", "CSQLite"]),
        module("NTAG424Manifest", ["NTAG424", "NTAG424Tables"]),
        module("NTAG424Profile", ["NTAG424", "NTAG424IO"]),
        module(
            "NTAG424Bolt",
            ["NTAG424Manifest", library("CCurl", trait: "Network"), library("CQREncode", trait: "QR")]),
        module("NTAG424Jobs", ["NTAG424", "NTAG424Tables"]),
        module("NTAG424Postgres", ["NTAG424", "NTAG424IO", library("CLibPQ", trait: "Postgres")]),
        module("NTAG424Service", ["NTAG424Postgres", "NTAG424Profile", "NTAG424SQLite"]),
        module("NTAG424Server", ["NTAG424Bolt", "NTAG424Jobs", library("CMicroHTTPD", trait: "Server")]),
        .target(name: "CDeskPage", exclude: ["Page"]),
        module("NTAG424Desk", ["CDeskPage", "NTAG424Server"]),
        .target(name: "CFixtures"),
        module("NTAG424Vectors", ["CFixtures", "NTAG424", "NTAG424Emulator", "NTAG424IO"]),
        module("NTAG424SelfTest", ["NTAG424Emulator", "NTAG424SQLite"]),
        .executableTarget(
            name: "NTAG424CLI",
            dependencies: [
                "CAllocator", "NTAG424Bolt", "NTAG424Desk", "NTAG424Emulator", "NTAG424Jobs", "NTAG424PCSC",
                "NTAG424SelfTest", "NTAG424Server", "NTAG424Service", "NTAG424Vectors",
            ],
            swiftSettings: settings),
        .executableTarget(
            name: "NTAG424Benchmark", dependencies: ["NTAG424Service"], path: "Benchmarks/Service",
            packageAccess: false, swiftSettings: settings),
    ] + testTargets,
    swiftLanguageModes: [.v6]
)
