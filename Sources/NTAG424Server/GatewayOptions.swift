public import NTAG424

/// What a server offers beside verifying a tapped URL.
public struct GatewayOptions: Sendable {
    /// Opens the routes for backends. It is 16 to 64 bytes, and kept like a master key.
    public var token: MasterKey?
    /// Whether `GET /v1/auth` is served.
    public var forwardsAuth: Bool = false
    /// Where browsers are sent, with the verdict.
    public var redirect: Redirect?
    /// Gets a line of JSON for each verdict, and may block.
    public var log: (@Sendable ([UInt8]) throws -> Void)?
    private(set) var origins: [String] = []

    /// Offers nothing more.
    public init() {}

    /// Lets the scripts of a web origin, or of all for `*`, read the answers to taps.
    public mutating func allow(origin: String) throws(NTAGError) {
        let origin = origin.lowercased()
        // A browser sends it without a path, and would match nothing else.
        guard
            origin == "*"
                || origin.wholeMatch(of: /[a-z][a-z0-9+.-]*:\/\/(\[[0-9a-f:]+\]|[a-z0-9._-]+)(:[0-9]{1,5})?/) != nil
        else {
            throw NTAGError(
                .usage, "that is no origin",
                hint: "write it like https://wallet.example, without a path, or as * for all")
        }
        origins.append(
            origin.replacing(/^(?<rest>https:.*):443$/) { $0.rest }.replacing(/^(?<rest>http:.*):80$/) { $0.rest })
    }
}
