internal import NTAG424IO

#if canImport(FoundationEssentials)
internal import FoundationEssentials
#else
internal import Foundation
#endif

/// A link from which a Bolt service hands out a card's keys. It is a secret, so it prints as its host alone.
public struct BoltLink: Sendable, CustomStringConvertible, CustomReflectable {
    enum Kind {
        /// An https link that answers a GET, often only once.
        case oneTime
        /// `boltcard://program?url=…`, which is told the card's UID.
        case program
        /// `boltcard://reset?url=…`, which is told the card's URL.
        case reset
    }

    let kind: Kind
    /// The http or https URL to ask. It is never normalized, because stored data holds its fingerprint.
    let address: String
    let host: String
    /// Whether it is reached without leaving this machine.
    let isLoopback: Bool

    /// Keys travel in the reply, so plain http is refused except for loopback and onion hosts.
    public init(_ text: String) throws(NTAGError) {
        let link = text.trimmed
        (kind, address) = link.lowercased().hasPrefix("boltcard:") ? try Self.unwrap(link) : (.oneTime, link)
        let isHTTPS = address.lowercased().hasPrefix("https://")
        guard isHTTPS || address.lowercased().hasPrefix("http://") else {
            let hint =
                link.hasPrefix("{") || Files.exists(link)
                ? "read keys with `BoltKeys`"
                : "a card's own lnurlw:// URL holds no keys; use the link behind the setup QR code"
            throw NTAGError(.usage, "the link is neither https:// nor boltcard://program or reset", hint: hint)
        }
        guard let host = Self.plainHost(of: address) else {
            throw NTAGError(
                .usage, "the link holds a space, a user name or a stray character", hint: "copy it again, whole")
        }
        self.host = host
        isLoopback = host.isLoopbackHost
        guard isHTTPS || isLoopback || isOnion else {
            throw NTAGError(
                .usage, "the link to \(host) is plain http, which would show the keys to the network",
                hint: "use https; http is allowed only for loopback and onion hosts")
        }
    }

    /// Whether only Tor can reach it. A name may end in the dot of the root.
    var isOnion: Bool { host.hasSuffix(".onion") || host.hasSuffix(".onion.") }

    /// The host.
    public var description: String { host }

    /// Hides the link from `dump` and from test reports.
    public var customMirror: Mirror { Mirror(self, children: ["host": host]) }

    /// Throws if libcurl cannot send its request.
    public func checkCanBeReached() throws(NTAGError) { try Curl.checkCanReach(self) }

    /// Throws unless the link is one for wiping, or one for programming, as asked.
    public func check(isForWiping: Bool) throws(NTAGError) {
        guard isForWiping != (kind == .reset) else { return }
        throw NTAGError(
            .usage, "that link is for \(isForWiping ? "programming" : "wiping") a card",
            hint: isForWiping
                ? "to wipe, give a boltcard://reset link, or the wipe JSON"
                : "to program, give a setup link")
    }

    private static func unwrap(_ link: String) throws(NTAGError) -> (Kind, String) {
        let action = String(link.dropFirst("boltcard:".count).prefix { $0 != "?" }).foldedName
        let query = link.drop { $0 != "?" }.dropFirst()
        let fields = query.split(separator: "&")
        guard action == "program" || action == "reset",
            let index = fields.firstIndex(where: { $0.lowercased().hasPrefix("url=") })
        else {
            throw NTAGError(
                .usage, "the deep link is not boltcard://program?url=… or boltcard://reset?url=…",
                hint: "copy it again, whole")
        }
        let value = fields[index].dropFirst(4)
        // Some services leave the URL unencoded, and then all that follows belongs to it.
        let address =
            String(value).resemblesLink
            ? String(query[value.startIndex...]) : String(utf8: ArraySlice(value.utf8).percentDecoded)
        return (action == "reset" ? .reset : .program, address)
    }

    /// The host in lower case. Nil if the address has a user name, an escape in its host or any unusual character,
    /// since libcurl might then read another host from it than `URLComponents` does.
    private static func plainHost(of address: String) -> String? {
        guard address.utf8.allSatisfy({ (0x21...0x7E).contains($0) }), let url = URLComponents(string: address),
            url.percentEncodedUser == nil, url.percentEncodedPassword == nil,
            let host = url.encodedHost, !host.isEmpty,
            host.allSatisfy({ $0.isLetter || $0.isNumber || ".-_:[]".contains($0) })
        else { return nil }
        return host.lowercased()
    }
}
