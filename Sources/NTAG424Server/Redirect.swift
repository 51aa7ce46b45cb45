public import NTAG424
internal import NTAG424IO

#if canImport(FoundationEssentials)
internal import FoundationEssentials
#else
internal import Foundation
#endif

/// Sends a browser on to the product's own page, with the verdict in a JSON Web Token (RFC 7519).
public struct Redirect: Sendable {
    private static let lengthLimit: Int = 2000
    /// Servers and proxies refuse a long URL, and the tap is spent by then.
    private static let labelLimit: Int = 500
    /// In seconds.
    private static let lifetime: Int64 = 60

    /// What comes before the token and after it.
    private let parts: (lead: String, fragment: String)
    private let key: MasterKey

    /// - Parameters:
    ///   - url: The page, which gets the token in its parameter `tap`.
    ///   - key: Signs the token, with HS256.
    public init(to url: String, key: MasterKey) throws(NTAGError) {
        guard url.utf8.count <= Self.lengthLimit, url.utf8.allSatisfy({ (0x21...0x7E).contains($0) }),
            url.prefixMatch(of: /(?i)https?:\/\/[^\/?#]|\/(?![\/\\])/) != nil
        else {
            throw NTAGError(
                .usage, "the address to redirect to is no URL of up to \(Self.lengthLimit) characters",
                hint: "begin it with https:// or with /, and percent-encode spaces and all that is not ASCII")
        }
        let address = url.prefix { $0 != "#" }
        guard !address.contains("?tap="), !address.contains("&tap=") else {
            throw NTAGError(
                .usage, "the address to redirect to has a parameter tap", hint: "leave it out, since the server adds it"
            )
        }
        let separator = !address.contains("?") ? "?" : address.hasSuffix("?") || address.hasSuffix("&") ? "" : "&"
        parts = ("\(address)\(separator)tap=", String(url.dropFirst(address.count)))
        self.key = key
    }

    func reply(to verdict: Verdict) -> Reply {
        let now = Timestamp.now / 1000
        var claims = JSON([
            "status": TapAnswer(verdict.status).rawValue, "iat": now, "exp": now + Self.lifetime,
            "jti": SystemCrypto.randomBytes(16).hex,
        ]).members
        if verdict.status.isFresh {
            claims +=
                JSON([
                    "uid": verdict.uid.orNull, "counter": verdict.counter.orNull, "keyset": verdict.keyset.orNull,
                    "label": verdict.label.map { String($0.unicodeScalars.prefix(Self.labelLimit)) }.orNull,
                    "tamper": verdict.tap?.tamper,
                ]).members
        }
        let signed = [JSON(["alg": "HS256", "typ": "JWT"]), .object(claims)].map { Self.base64URL(Array($0.text.utf8)) }
            .joined(separator: ".")
        let token = "\(signed).\(Self.base64URL(key.sign(Array(signed.utf8))))"
        return Reply(
            status: 303,
            headers: [("Location", parts.lead + token + parts.fragment), ("Referrer-Policy", "no-referrer")])
    }

    private static func base64URL(_ bytes: [UInt8]) -> String {
        Data(bytes).base64EncodedString().replacing("+", with: "-").replacing("/", with: "_").replacing("=", with: "")
    }
}
