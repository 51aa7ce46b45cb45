internal import NTAG424IO
internal import NTAG424Jobs

/// The routes that need the bearer token.
struct BackendRoutes {
    private static let unauthorized: Reply = .failure(
        401, "unauthorized", "the bearer token is missing or wrong",
        hint: "send the hex of the server's token; a server that was started without a token refuses every one"
    ).adding([("WWW-Authenticate", "Bearer")])

    let token: MasterKey?
    let recorder: Recorder
    /// Nil without a registry. The same request then gets the same answer anyway.
    let answers: KeptAnswers?

    func verify(_ request: HTTPRequest) -> RouteStep {
        guard request.method == "POST" else { return .wrongMethod(allowing: "POST") }
        guard isAuthorized(request) else { return .reply(Self.unauthorized) }
        guard let body = request.body else { return .readBody(of: request) }
        let json = try? JSON(parsing: body)
        guard let json, let urls = try? json.strings("urls").map(\.trimmed) else {
            return .reply(.failure(400, "usage", "the body is no list of URLs", hint: #"send {"urls":["…"]}"#))
        }
        // A slip here would spend taps that were only to be looked at.
        let isMisspelled = json.members.contains { $0.name != "dry_run" && $0.name.foldedName == "dryrun" }
        guard let isDryRun = json["dry_run"] == nil ? false : try? json.bool("dry_run"), !isMisspelled,
            !request.target.foldedName.contains("dryrun")
        else {
            return .reply(
                .failure(400, "usage", "that is not how to ask for a dry run", hint: #"put "dry_run":true in the body"#)
            )
        }
        let route: Recorder.Route? = isDryRun ? nil : .verify
        guard let answers, let key = request.header("Idempotency-Key") else {
            return recorder.ask(isDryRun ? TapRequest(previewing: urls) : TapRequest(urls: urls), as: route) {
                $0.map { Reply(status: 200, body: Self.results($0)) } ?? .unavailable
            }
        }
        guard (1...KeptAnswers.keyLimit).contains(key.utf8.count) else {
            return .reply(
                .failure(
                    400, "usage", "an Idempotency-Key has 1 to \(KeptAnswers.keyLimit) bytes", hint: "send a new UUID"))
        }
        var reply = Reply.unavailable
        let kept = TapRequest(urls: urls) { checker, group, checkIsWanted in
            let answer = try answers.answer(key: key, body: body, isDryRun: isDryRun, checker, group, checkIsWanted)
            reply = answer.reply
            return answer.verdicts
        }
        return recorder.ask(kept, as: route) { $0 == nil ? .unavailable : reply }
    }

    /// - Parameter path: The UID, and what to do with its card.
    func card(_ request: HTTPRequest, at path: String) -> RouteStep {
        let parts = path.split(separator: "/", omittingEmptySubsequences: false)
        let isRevoked = parts.count == 2 ? ["revoke": true, "restore": false][parts[1]] : nil
        guard parts.count == 1 || isRevoked != nil else { return .reply(.notFound) }
        let methods = isRevoked == nil ? ["GET", "HEAD"] : ["POST"]
        guard methods.contains(request.method) else { return .wrongMethod(allowing: methods.joined(separator: ", ")) }
        guard isAuthorized(request) else { return .reply(Self.unauthorized) }
        guard let body = request.body else { return .readBody(of: request) }
        guard let uid = UID(String(utf8: ArraySlice(parts[0].utf8).percentDecoded)) else {
            return .reply(.failure(404, "unknown_card", "that is no UID", hint: "a UID is 14 hex digits"))
        }
        guard let reason = isRevoked == nil ? "" : Self.reason(in: body) else {
            return .reply(
                .failure(
                    400, "usage", "the body is no reason of up to \(CardRecord.textLimit) characters",
                    hint: #"send {"reason":"…"}, or no body"#))
        }
        return .task { checker, checkIsWanted in
            do throws(NTAGError) {
                guard let registry = checker.registry else { throw .unknownCard(uid) }
                guard let isRevoked else { return .json(200, try registry.record(of: uid).json) }
                registry.reason = reason.isEmpty ? nil : reason
                defer { registry.reason = nil }
                guard isRevoked else {
                    return .json(200, try registry.restore([uid], beforeCommit: checkIsWanted)[0].json)
                }
                return .json(200, try registry.revoke([uid], beforeCommit: checkIsWanted)[0].json)
            } catch {
                guard error.code.category == .refused else { throw error }
                let wouldEnroll = isRevoked == true && checker.profile.sets.contains(where: \.enrolls)
                return switch error.code {
                case .unknownCard where wouldEnroll:
                    .failure(
                        404, error.code.name, error.message,
                        hint: "check the UID; a card that has never tapped would still enroll, so block it with "
                            + "`ntag424 cards revoke --enroll \(uid)`")
                case .unknownCard: .failure(404, error.code.name, error.message, hint: "check the UID")
                case .stillEnabled: .failure(409, error.code.name, error.message, hint: "disable it at that service")
                default: .failure(409, error.code.name, error.message, hint: "its taps are refused as it is")
                }
            }
        }
    }

    /// The body of an answer with these verdicts.
    static func results(_ verdicts: [Verdict]) -> [UInt8] {
        var text = VerdictText(.json)
        let lines = text.lines(verdicts, numbers: Array(1..<verdicts.count + 1)[...]).dropLast()
        return #"{"results":["#.utf8 + lines.map { $0 == 0x0A ? UInt8(ascii: ",") : $0 } + "]}".utf8
    }

    private func isAuthorized(_ request: HTTPRequest) -> Bool {
        let words = (request.header("Authorization") ?? "").split(separator: " ")
        guard let token, words.count == 2, words[0].lowercased() == "bearer" else { return false }
        return (try? MasterKey(hex: String(words[1]))) == token
    }

    /// Empty if the body gives none; nil if it holds something else.
    private static func reason(in body: [UInt8]) -> String? {
        guard !body.trimmed.isEmpty else { return "" }
        guard let json = try? JSON(parsing: body), case .object(let members) = json,
            members.allSatisfy({ $0.name == "reason" }),
            let text = json["reason"] == nil ? "" : try? json.string("reason")
        else { return nil }
        return text.count <= CardRecord.textLimit ? text.trimmed : nil
    }
}
