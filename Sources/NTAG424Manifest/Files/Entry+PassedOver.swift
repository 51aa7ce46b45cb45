internal import NTAG424IO

extension Entry {
    /// Refuses an entry in which a UID or a URL would be passed over, and notes any other value that has a rival.
    func checkNothingIsPassedOver(noting remarks: inout Remarks) throws(FormatFlaw) {
        let urls = fields.filter { FieldNames.url.contains($0.name) || FieldNames.boltBase.contains($0.name) }
        if let other = urls.dropFirst().first(where: { $0.value.text.lowercased() != urls[0].value.text.lowercased() })
        {
            throw flaw("it has two different URLs, in the columns \(urls[0].name) and \(other.name); remove one")
        }
        let labels = FieldNames.label.compactMap { name in fields.first { $0.name == name } }
        for other in labels.dropFirst() where other.value != labels[0].value {
            remarks.note("the column \(other.name) is ignored, since \(labels[0].name) gives the label", at: place)
        }
        for (name, value) in fields where name == "id" || !FieldNames.all.contains(name) {
            guard case .string(let text) = value, text.resemblesUID else { continue }
            let column = "the column \"\(FieldNames.shown(name))\""
            guard let own = try uid() else {
                throw flaw("\(column) holds a UID; \(FieldNames.cure("uid")), or remove it")
            }
            if own != UID(text.asHexCell) { remarks.note("\(column) holds another UID, and is ignored", at: place) }
        }
    }
}
