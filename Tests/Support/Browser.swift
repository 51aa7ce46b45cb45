import Foundation
import NTAG424IO
import Testing

/// Headless Chromium, driven through WebDriver. It runs only in the private network of scripts/with-virtual-reader.
struct Browser {
    struct Refused: Error {
        let answer: String
    }

    /// Where screenshots go, for whoever wants to look at them.
    private static let screenshots = ProcessInfo.processInfo.environment["NTAG424_TEST_SCREENSHOTS"]

    private let driver: Served
    private var session = ""

    /// Runs a browser for the length of the block.
    static func running(_ body: (Browser) async throws -> Void) async throws {
        let child = try Child(["chromedriver", "--port=0"])
        var port: UInt16?
        try await eventually {
            port = child.outputSoFar.firstMatch(of: /successfully on port (\d+)/).flatMap { UInt16($0.1) }
            return port != nil
        }
        var browser = Browser(driver: Served(child: child, port: port!))
        // The tests are root in their namespace, where Chromium does not start with its sandbox.
        let flags = [
            "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
            "--autoplay-policy=no-user-gesture-required",
        ]
        let wanted = JSON([
            "goog:chromeOptions": JSON(["args": flags]), "goog:loggingPrefs": JSON(["browser": "SEVERE"]),
        ])
        var failure: (any Error)?
        do {
            browser.session =
                try "/" + browser.ask("", JSON(["capabilities": JSON(["alwaysMatch": wanted])])).string("sessionId")
            try browser.resize(1280, 800)
            try await body(browser)
        } catch {
            failure = error
        }
        _ = try? browser.ask("", method: "DELETE")
        await child.stop()
        if let failure { throw failure }
    }

    @discardableResult
    func ask(_ path: String, _ body: JSON = JSON([:]), method: String = "POST") throws -> JSON {
        let request = driver.text(method, "/session\(session)\(path)", body: method == "POST" ? body.text : "")
        let socket = try driver.begin(request.replacing("Host: x", with: "Host: 127.0.0.1"))
        // The driver keeps the connection open.
        var head = ""
        while !head.hasSuffix("\r\n\r\n"), let byte = try socket.readFully(count: 1).first {
            head += String(utf8: [byte])
        }
        let size = head.lowercased().firstMatch(of: /content-length: *(\d+)/).flatMap { Int($0.1) } ?? 0
        let answer = try socket.readFully(count: size)
        guard head.contains(" 200 ") else { throw Refused(answer: String(utf8: answer.prefix(400))) }
        return try JSON(parsing: answer)["value"] ?? .null
    }

    func open(_ url: String) throws { try ask("/url", JSON(["url": url])) }

    func reload() throws { try ask("/refresh") }

    func resize(_ width: Int, _ height: Int) throws {
        let metrics = JSON(["width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 500])
        try ask("/goog/cdp/execute", JSON(["cmd": "Emulation.setDeviceMetricsOverride", "params": metrics]))
    }

    @discardableResult
    func evaluate(_ expression: String) throws -> JSON {
        try ask("/execute/sync", JSON(["script": "return \(expression)", "args": JSON.array([])]))
    }

    /// The text that the first matching element shows.
    func text(_ selector: String = "body") throws -> String {
        try JSON(["text": evaluate("document.querySelector(\(selector.json.text))?.innerText ?? ''")]).string("text")
    }

    /// Waits until an element shows each of these texts.
    func expect(_ selector: String, shows texts: String..., sourceLocation: SourceLocation = #_sourceLocation)
        async throws
    {
        for _ in 0..<2000 {
            if try texts.allSatisfy(text(selector).contains) { return }
            try await Task.sleep(for: .milliseconds(20))
        }
        let whole = try text()
        try #require(Bool(false), "\(selector) lacks \(texts) in: \(whole)", sourceLocation: sourceLocation)
    }

    /// Presses the button or the choice whose caption begins so, by the keyboard.
    func press(_ caption: String, in selector: String = "body", sourceLocation: SourceLocation = #_sourceLocation)
        async throws
    {
        try await expect(selector, shows: caption, sourceLocation: sourceLocation)
        let controls = "[...document.querySelector(\(selector.json.text)).querySelectorAll('button, label')]"
        try evaluate(
            "(c => (c.control ?? c).focus())(\(controls).find(c => c.innerText.startsWith(\(caption.json.text))))")
        try type(" ")
    }

    func type(_ text: String) throws {
        let strokes = text.flatMap { key in ["keyDown", "keyUp"].map { JSON(["type": $0, "value": String(key)]) } }
        try ask("/actions", JSON(["actions": [JSON(["type": "key", "id": "keys", "actions": strokes])]]))
    }

    /// Exceptions, and anything that the page's policy has blocked. Requests that a test has made fail are left out.
    func errors() throws -> [String] {
        try ask("/se/log", JSON(["type": "browser"])).items.filter { $0.field("source") != "network" }.compactMap {
            $0.field("message")
        }
    }

    func saveScreenshot(_ name: String) throws {
        guard let folder = Self.screenshots else { return }
        try FileManager.default.createDirectory(atPath: folder, withIntermediateDirectories: true)
        try file(from: ask("/screenshot", method: "GET")).write(to: URL(fileURLWithPath: "\(folder)/\(name).png"))
    }

    /// The page as a PDF, on paper of this size in centimetres.
    func printed(width: Double, height: Double) throws -> [UInt8] {
        let paper = JSON(["width": JSON.fraction(width), "height": JSON.fraction(height)])
        return Array(try file(from: ask("/print", JSON(["page": paper, "shrinkToFit": false]))))
    }

    private func file(from answer: JSON) throws -> Data {
        try #require(Data(base64Encoded: JSON(["file": answer]).string("file")))
    }
}
