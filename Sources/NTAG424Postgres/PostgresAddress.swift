#if Postgres
internal import CLibPQ
internal import NTAG424
internal import NTAG424IO

/// Where a PostgreSQL server is, and how to connect to it.
struct PostgresAddress {
    /// Whether TLS is demanded although nobody asked for it. libpq by itself would fall back to plain text.
    let imposesTLS: Bool
    private let text: String
    private let hasSeveralHosts: Bool

    init(_ text: String) throws(NTAGError) {
        // libpq's complaint about a bad address would repeat it, password and all.
        guard let stated = PQconninfoParse(text, nil).map(Self.take) else {
            throw NTAGError(
                .usage, "the PostgreSQL address cannot be parsed",
                hint: "write it as postgres://USER@HOST:PORT/DATABASE, and percent-encode a password")
        }
        // The environment and a service file can name hosts too, and only a connection gathers all three sources. With
        // an invalid setting, libpq stops before it looks up or calls any host.
        let trial = Self.open(["dbname": text, "gssencmode": "invalid"])
        defer { PQfinish(trial) }
        let effective = PQconninfo(trial).map(Self.take) ?? stated
        let hosts = Self.hosts(in: effective)
        let isTLSAskedFor = ["require", "verify-ca", "verify-full"].contains(effective["sslmode"])
        imposesTLS = stated["sslmode"] == nil && !isTLSAskedFor && !hosts.allSatisfy(Self.isOnThisMachine)
        hasSeveralHosts = hosts.count > 1
        self.text = text
    }

    /// The caller checks the connection's status, and finishes it.
    func connect(timeoutSeconds: Int32) -> OpaquePointer? {
        // The address comes last, so that its own settings win. libpq passes over a setting without a value.
        Self.open([
            "connect_timeout": String(timeoutSeconds), "keepalives_idle": "10", "tcp_user_timeout": "30000",
            "client_encoding": "UTF8", "fallback_application_name": "ntag424",
            "target_session_attrs": hasSeveralHosts ? "primary" : nil, "sslmode": imposesTLS ? "require" : nil,
            "dbname": text,
        ])
    }

    private static func open(_ settings: KeyValuePairs<String, String?>) -> OpaquePointer? {
        withCStrings(of: settings.map { Array($0.key.utf8) } + [nil]) { names in
            withCStrings(of: settings.map { $0.value.map { Array($0.utf8) } } + [nil]) {
                PQconnectdbParams(names, $0, 1)
            }
        }
    }

    /// Reads the settings that have a value, and frees libpq's list of them.
    private static func take(_ options: UnsafeMutablePointer<PQconninfoOption>) -> [String: String] {
        defer { PQconninfoFree(options) }
        var settings: [String: String] = [:]
        var option = options
        while let keyword = option.pointee.keyword {
            if let value = option.pointee.val, value.pointee != 0 {
                settings[String(cString: keyword)] = String(cString: value)
            }
            option += 1
        }
        return settings
    }

    /// The places that libpq would call. An entry of `hostaddr` takes the place of the same entry of `host`.
    private static func hosts(in settings: [String: String]) -> [Substring] {
        let names = (settings["host"] ?? "").split(separator: ",", omittingEmptySubsequences: false)
        let numbers = (settings["hostaddr"] ?? "").split(separator: ",", omittingEmptySubsequences: false)
        return (0..<max(names.count, numbers.count)).map { index in
            if index < numbers.count && !numbers[index].isEmpty { return numbers[index] }
            return index < names.count ? names[index] : ""
        }
    }

    /// Loopback, or a Unix socket: a directory, an abstract name, or no host at all.
    private static func isOnThisMachine(_ host: Substring) -> Bool {
        if host.isEmpty || host.hasPrefix("/") || host.hasPrefix("@") { return true }
        var number = in_addr()
        if inet_pton(AF_INET, String(host), &number) == 1 { return UInt32(bigEndian: number.s_addr) >> 24 == 127 }
        return host == "localhost" || host == "::1"
    }
}
#endif
