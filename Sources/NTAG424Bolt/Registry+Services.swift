extension Registry {
    /// What to tell whoever has revoked or wiped a card here, if its keys or its URL came from a service.
    package func serviceWarning(for uid: UID, generation: UInt32) throws(NTAGError) -> String? {
        guard let issue = try issue(of: uid, generation: generation),
            issue.sealedKeys != nil || issue.template?.contains(Manifest.lnbitsPath) == true
        else { return nil }
        return Self.serviceWarning(for: uid)
    }

    static func serviceWarning(for uid: UID) -> String {
        "card \(uid) got its keys or its URL from elsewhere; if LNbits or another service verifies its taps, it is "
            + "still enabled there until you disable it there too"
    }
}
