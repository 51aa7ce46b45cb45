package import NTAG424IO

extension CardRecord {
    /// The fields of `cards list`.
    package var json: JSON {
        JSON([
            "uid": uid, "state": state.rawValue, "generation": generation, "counter": counter.orNull,
            "label": label.orNull, "keyset": keyset, "issued_at": issuedAt.map(Timestamp.text).orNull,
            "last_tap_at": usage.lastTapAt.map(Timestamp.text).orNull, "taps": usage.taps, "replays": usage.replays,
            "opened_at": openedAt.map(Timestamp.text).orNull,
        ])
    }
}

extension CardEvent {
    /// The fields of `cards history`.
    package var json: JSON {
        JSON([
            "time": Timestamp.text(time), "uid": uid, "event": kind.rawValue, "generation": generation,
            "label": label.orNull, "by": operatorName, "reason": reason.orNull, "reader": reader.orNull,
        ])
    }

    init(_ json: JSON, of uid: UID) throws(FormatFlaw) {
        guard let time = Timestamp.parse(try json.string("time")) else { throw FormatFlaw("\"time\" is no time") }
        let text = { (name: String) throws(FormatFlaw) in json[name] == nil ? nil : try json.string(name) }
        try self.init(
            json.choice("event"), uid: uid, generation: json.integer("generation"), label: text("label"), time: time,
            operatorName: json.string("by"), reader: text("reader"), reason: text("reason"))
    }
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
