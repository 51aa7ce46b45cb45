internal import NTAG424IO
internal import NTAG424Jobs

/// The routes of `serve`. OpenAPI.swift describes each of them.
struct Router: Routes {
    private static let cardsPath: String = "/v1/cards/"

    private let recorder: Recorder
    private let taps: TapRoutes
    private let backend: BackendRoutes

    init(_ options: GatewayOptions, hasRegistry: Bool, recorder: Recorder) {
        self.recorder = recorder
        taps = TapRoutes(options: options, recorder: recorder)
        backend = BackendRoutes(token: options.token, recorder: recorder, answers: hasRegistry ? KeptAnswers() : nil)
    }

    func route(_ request: HTTPRequest) -> RouteStep {
        let path = String(utf8: request.target.utf8.prefix { $0 != UInt8(ascii: "?") })
        switch path {
        case "/v1/verify": return backend.verify(request)
        case "/v1/auth": return taps.authorize(request)
        case "/healthz":
            return reading(request, .ask(TapRequest()) { (try? $0.get()) == nil ? .unavailable : .healthy })
        case "/metrics":
            var probe = TapRequest()
            probe.isGauge = true
            return reading(request, .ask(probe) { [recorder] in recorder.metrics(isUp: (try? $0.get()) != nil) })
        case "/openapi.json": return reading(request, .reply(.json(200, OpenAPI.document)))
        case _ where path.utf8.starts(with: Self.cardsPath.utf8):
            return backend.card(request, at: String(utf8: path.utf8.dropFirst(Self.cardsPath.utf8.count)))
        default: return taps.tap(request)
        }
    }

    private func reading(_ request: HTTPRequest, _ step: RouteStep) -> RouteStep {
        request.method == "GET" || request.method == "HEAD" ? step : .wrongMethod(allowing: "GET, HEAD")
    }
}
