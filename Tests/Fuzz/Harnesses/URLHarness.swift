import NTAG424IO
import NTAG424Jobs

/// A byte of choices and a template, which may be empty, on the first line; then a URL on each line.
private struct Job {
    let template: URLTemplate?
    let keys: Keyring
    let cipher: CipherMode
    let tamperOffset: Int?
    let urls: [[UInt8]]

    init?(_ bytes: [UInt8]) {
        var input = ByteReader(bytes)
        let flags = input.flags()
        let lines = input.rest.split(separator: 0x0A, maxSplits: 8, omittingEmptySubsequences: false)
        template = try? URLTemplate(String(utf8: lines[0]))
        guard template != nil || lines[0].isEmpty else { return nil }
        keys = flags[0] ? Props.derived : Props.factory
        cipher = flags[1] ? .lrp : .aes
        tamperOffset = flags[2] ? flags[3] ? 15 : 14 : nil
        urls = lines.dropFirst().map(Array.init)
    }

    func checker() -> TapChecker {
        TapChecker(
            verifier: TapVerifier(template: template, keys: keys, cipher: cipher, tamperOffset: tamperOffset),
            registry: nil)
    }
}

extension TapChecker {
    /// The URL has an allocation to itself, so that AddressSanitizer sees a read past its end.
    fileprivate func verdict(_ url: [UInt8]) throws -> Verdict {
        try settle(authenticate([url.indices], of: url)).all[0]
    }
}

@Sendable func fuzzURL(_ bytes: [UInt8]) async throws -> Bool {
    guard let job = Job(bytes) else { return false }
    let primed = job.checker()
    let verdicts = try job.urls.map { url in
        let (fresh, again) = (try job.checker().verdict(url), try primed.verdict(url))
        try require(
            (fresh.status, fresh.reason, fresh.tap?.summary) == (again.status, again.reason, again.tap?.summary),
            "an earlier URL changed the verdict from \(fresh.status) to \(again.status)")
        return fresh
    }

    let numbers = job.urls.map { Int(bigEndianBytes: $0.suffix($0.count % 8)) }
    var (json, text) = (VerdictText(.json), VerdictText(.text))
    for (verdict, number) in zip(verdicts, numbers) {
        let object = try JSON(parsing: json.lines([verdict], numbers: [number]))
        let expected = JSON([
            "counter": verdict.counter, "file_data": verdict.tap?.fileData?.hex, "line": number,
            "reason": verdict.reason, "replay_checked": false, "status": verdict.status.rawValue,
            "tamper": verdict.tap?.tamper, "uid": verdict.uid,
        ])
        try require(object.members.filter { $0.value != .null } == expected.members, "\(object.text) is misspelt")
    }
    let controls = text.lines(verdicts, numbers: numbers[...]).filter { $0 < 0x20 }
    try require(controls == verdicts.map { _ in 0x0A }, "a verdict is not one printable line")
    return verdicts.contains { $0.status == .valid }
}

/// Apart from `fuzzURL`, since the search for a cure would take nearly all of its time.
@Sendable func fuzzExplain(_ bytes: [UInt8]) async throws -> Bool {
    guard let job = Job(bytes), let url = job.urls.first.map(String.init(utf8:)) else { return false }
    let explanation = TapExplainer(template: job.template, keys: job.keys, cipher: job.cipher).explain(url)
    let status = try job.checker().check([url])[0].status
    try require(explanation.status == status, "explain says \(explanation.status), and verify \(status)")
    try require(
        [status == .valid, explanation.cure != nil, explanation.advice != nil].count { $0 } == 1,
        "a refusal needs either a cure or advice")
    if let cure = explanation.cure {
        try require(!cure.causes.isEmpty, "a cure names no cause")
    }
    return status == .valid || !explanation.causes.isEmpty
}
