/// Sends the requests of links with an HTTP client of the app's, such as `URLSession`, in place of libcurl.
///
/// A request may spend its link, so send it once, and follow no redirect. Its URL and its reply are secret.
public protocol LinkTransport: Sendable {
    /// Gives the service's answer, whatever its status.
    ///
    /// Any error counts as a request that the service may have acted on, unless it is an `NTAGError` with the code
    /// `serviceUnreachable`. Throw that one only if nothing was sent.
    func send(_ request: LinkRequest) async throws -> (status: Int, body: [UInt8])
}

/// One request to a Bolt service.
public struct LinkRequest: Sendable, CustomStringConvertible, CustomReflectable {
    /// What has become of a request.
    enum Outcome: Sendable {
        case answered(status: Int, body: [UInt8], retryAfter: Duration?)
        /// Nothing reached the service, so asking again costs nothing.
        case notSent(String)
        /// The service may have acted on the request.
        case unanswered(String)
    }

    let link: BoltLink
    /// GET or POST.
    public internal(set) var method: String
    /// Every header that the service needs.
    public internal(set) var headers: [String: String] = ["Accept": "application/json"]
    /// Nil for GET.
    public let body: [UInt8]?
    /// How long the service may take.
    public internal(set) var timeout: Duration = .seconds(30)
    var replyLimit: Int = 1 << 20

    init(_ link: BoltLink, json: String? = nil) {
        self.link = link
        body = json.map { Array($0.utf8) }
        method = json == nil ? "GET" : "POST"
        if json != nil { headers["Content-Type"] = "application/json" }
    }

    /// The whole URL, which is a secret.
    public var url: String { link.address }

    /// The method and the host.
    public var description: String { "\(method) \(link)" }

    /// Hides the URL from `dump` and from test reports.
    public var customMirror: Mirror { Mirror(self, children: ["request": description]) }
}
