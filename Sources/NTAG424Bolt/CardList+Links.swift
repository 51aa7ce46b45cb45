extension CardList {
    /// Reads a file, or stdin for `-`.
    public init(path: String) throws(NTAGError) { try self.init(path: path, columns: .none) }

    package init(path: String, columns: ColumnMap) throws(NTAGError) {
        try self.init(path: path, columns: columns) { (text) throws(NTAGError) in
            let link = try BoltLink(text)
            try link.check(isForWiping: false)
            return Link(text: text, address: link.address, isOneTime: link.kind == .oneTime)
        }
    }
}
