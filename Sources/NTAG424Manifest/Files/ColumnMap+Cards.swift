package import NTAG424IO

extension ColumnMap {
    /// For a file of cards.
    package init(_ assignments: [String]) throws(NTAGError) {
        try self.init(
            assignments, fields: FieldNames.all, synonyms: FieldNames.synonyms,
            hint: "write it like --column uid=cid; fields are uid, label, url, link, k0 to k4 and those of an export")
    }
}
