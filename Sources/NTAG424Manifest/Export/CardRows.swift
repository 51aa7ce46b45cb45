package import NTAG424IO

extension CardRecord {
    /// The fields of `cards list`.
    package var json: JSON {
        JSON([
            "uid": uid, "state": state.rawValue, "generation": generation, "counter": counter.orNull,
            "label": label.orNull, "keyset": keyset,
        ])
    }
}

extension CardKeys {
    /// `k0` to `k4`, in the clear.
    package var exposedMembers: [JSON.Member] {
        KeySlot.allCases.map { JSON.Member("k\($0.rawValue)", self[$0].exposedHex().json) }
    }

    /// A row of the format `bolt-wipe`, with the keys in the clear.
    package func wipeJSON(uid: UID) -> String {
        JSON.object(JSON(["action": "wipe"]).members + exposedMembers + JSON(["uid": uid, "version": 1]).members).text
    }
}
