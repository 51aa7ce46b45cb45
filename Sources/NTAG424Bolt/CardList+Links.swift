package import NTAG424IO

extension CardList {
    /// Reads a file, or stdin for `-`.
    public init(path: String) throws(NTAGError) { try self.init(path: path, columns: .none, needsLibcurl: false) }

    /// - Parameter needsLibcurl: Whether a link that libcurl cannot reach is refused at once.
    package init(path: String, columns: ColumnMap, needsLibcurl: Bool = true) throws(NTAGError) {
        try self.init(path: path, columns: columns) { (text) throws(NTAGError) in
            let link = try BoltLink(text)
            if needsLibcurl { try link.checkCanBeReached() }
            try link.check(isForWiping: false)
            return Link(text: text, address: link.address, isOneTime: link.kind == .oneTime)
        }
    }
}
