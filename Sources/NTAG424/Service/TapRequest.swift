/// What one caller asks of a `RequestQueue`.
package struct TapRequest {
    package typealias Finish = (TapChecker, TapChecker.Group, @escaping CancellationCheck) throws -> [Verdict]

    let urls: [String]
    /// Takes the place of the commit that requests share.
    let finish: Finish?
    /// Whether it reports a slow registry as down, instead of waiting for it.
    package var isGauge: Bool = false
    /// Whether nobody waits for the answer any more. Another thread asks, and only once the registry is slow.
    package var hasLeft: () -> Bool = { false }

    /// Whether the request has no `finish` of its own, and so joins the commit that requests share. `finish == nil`
    /// would need iOS 18, because that function's type names a typed error.
    var sharesCommit: Bool { if case .none = finish { true } else { false } }
    /// Whether it only asks if a commit would go through.
    var isProbe: Bool { urls.isEmpty && sharesCommit }

    package init(urls: [String] = [], finish: Finish? = nil) {
        self.urls = urls
        self.finish = finish
    }

    package init(previewing urls: [String]) {
        self.init(urls: urls) { checker, group, _ in try checker.settle(group, as: .dryRun()).all }
    }

    /// For other work on the registry than taps.
    package init(task: @escaping (TapChecker, CancellationCheck) throws -> Void) {
        self.init(urls: []) { checker, _, checkIsWanted in
            try task(checker, checkIsWanted)
            return []
        }
    }
}

/// Call it inside the transaction that does a request's work. It throws if the caller has been told meanwhile that
/// nothing was done.
package typealias CancellationCheck = () throws(NTAGError) -> Void
