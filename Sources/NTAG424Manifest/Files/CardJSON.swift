package import NTAG424IO

extension CardRecord {
    /// The fields of `cards list`.
    package var json: JSON { .object(Self.shownFields.map { $0.member(of: self) }) }
}

extension CardEvent {
    /// The fields of `cards history`.
    package var json: JSON { .object(Self.fields.map { $0.member(of: self, named: Self.shownName(of: $0)) }) }

    /// Reads an event of a card in a JSON export, which does not repeat the card's UID.
    init(_ json: JSON, of uid: UID) throws(FormatFlaw) {
        self = .blank
        for field in Self.fields {
            let name = Self.shownName(of: field)
            let value: FieldValue =
                if field.kind == .uid {
                    .text(uid.description)
                } else if json[name] == nil {
                    .null
                } else {
                    try field.kind == .integer ? .integer(json.integer(name)) : .text(json.string(name))
                }
            guard field.assign(shown: value, to: &self) else {
                throw FormatFlaw("\"\(name)\" is missing or out of range")
            }
        }
    }

    private static func shownName(of field: Field<CardEvent>) -> String { field.name == "operator" ? "by" : field.name }
}

extension KnownKeys {
    /// `k0` to `k4`, in the clear. A missing one is null.
    package var exposedMembers: [JSON.Member] {
        KeySlot.allCases.map { JSON.Member($0.fieldName, self[$0]?.exposedHex().json ?? .null) }
    }
}

extension KeyRoles {
    /// `meta_slot` and `file_slot`, unless they are the usual ones.
    package var members: [JSON.Member] {
        self == .standard ? [] : JSON(["meta_slot": meta.index, "file_slot": file.index]).members
    }
}

extension CardKeys {
    /// `k0` to `k4`, in the clear.
    package var exposedMembers: [JSON.Member] { KnownKeys(self).exposedMembers }

    /// A row of the format `bolt-wipe`, with the keys in the clear.
    package func wipeJSON(uid: UID, adding others: [JSON.Member] = []) -> String {
        let end = JSON(["uid": uid, "version": 1]).members + roles.members + others
        return JSON.object(JSON(["action": "wipe"]).members + exposedMembers + end).text
    }
}

extension Card {
    /// Whether retiring its key set would stop it.
    var isActiveOnDerivedKeys: Bool { record.state == .active && issue.keys == .derived }
}

extension Field {
    /// The field as a member of a JSON object.
    fileprivate func member(of record: Record, named shownName: String? = nil) -> JSON.Member {
        let value: JSON =
            switch shownValue(in: record) {
            case .null: .null
            case .integer(let number): number.json
            case .text(let text): .string(text)
            case .blob(let bytes): .string(bytes.hex)
            }
        return JSON.Member(shownName ?? name, value)
    }
}
