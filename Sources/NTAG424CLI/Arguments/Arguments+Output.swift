import NTAG424IO

extension Arguments {
    /// Lets `body` write to stdout, or to a file that appears only once it is whole.
    func writing<Value>(to path: String?, _ body: (([UInt8]) throws -> Void) throws -> Value) throws
        -> Value
    {
        guard let path else {
            return try body { text in
                guard Descriptor.standardOutput.isTerminal else { return try Descriptor.standardOutput.writeAll(text) }
                // In a file a label stays as it is, but on a terminal it must not steer.
                let lines = text.split(separator: 0x0A, omittingEmptySubsequences: false).map {
                    String(utf8: $0).printable
                }
                try Descriptor.standardOutput.writeAll(Array(lines.joined(separator: "\n").utf8))
            }
        }
        let output = try OutputFile(replacing: path, allowsDevice: true)
        let value = try body(output.file.writeAll)
        try output.finish()
        return value
    }
}
