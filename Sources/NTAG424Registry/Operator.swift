internal import NTAG424IO

/// Whoever runs this process, as the registry's events name them.
enum Operator {
    /// `$NTAG424_OPERATOR`, else user@host.
    static func name() -> String { environmentValue("NTAG424_OPERATOR") ?? account }

    private static let account: String = {
        var host = [CChar](repeating: 0, count: 256)
        gethostname(&host, 255)
        // A container may run under a user id that has no name.
        let user = getpwuid(geteuid()).map { String(cString: $0.pointee.pw_name) } ?? String(geteuid())
        return "\(user)@\(String(nulTerminated: host))"
    }()
}
