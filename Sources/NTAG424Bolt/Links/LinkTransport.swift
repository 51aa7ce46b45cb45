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
    private let link: BoltLink
    /// GET or POST.
    public let method: String
    /// Every header that the service needs.
    public let headers: [String: String]
    /// Nil for GET.
    public let body: [UInt8]?
    /// How long the service may take.
    public let timeout: Duration

    init(_ request: HTTPClient.Request) {
        link = request.link
        body = request.body.map { Array($0.utf8) }
        timeout = request.timeout
        method = body == nil ? "GET" : "POST"
        headers = ["Accept": "application/json", "Content-Type": body.map { _ in "application/json" }].compactMapValues
        { $0 }
    }

    /// The whole URL, which is a secret.
    public var url: String { link.address }

    /// The method and the host.
    public var description: String { "\(method) \(link)" }

    /// Hides the URL from `dump` and from test reports.
    public var customMirror: Mirror { Mirror(self, children: ["request": description]) }
}

extension LinkTransport {
    func outcome(of request: HTTPClient.Request) async -> HTTPClient.Outcome {
        do {
            let (status, body) = try await send(LinkRequest(request))
            guard body.count <= request.replyLimit else {
                return .unanswered("its reply is over \(request.replyLimit >> 20) MiB")
            }
            return .answered(status: status, body: body, retryAfter: nil)
        } catch let error as NTAGError where error.code == .serviceUnreachable {
            return .notSent(error.message)
        } catch {
            // The error of an HTTP client often holds the URL.
            return .unanswered("the transport has thrown \(type(of: error))")
        }
    }
}
