package import NTAG424IO

extension KnownKeys {
    /// `k0` to `k4`, in the clear. A missing one is null.
    package var exposedJSON: JSON {
        .object(KeySlot.allCases.map { JSON.Member($0.fieldName, self[$0]?.exposedHex().json ?? .null) })
    }
}

extension KeyRoles {
    /// `meta_slot` and `file_slot`, unless they are the usual ones.
    package var json: JSON { self == .standard ? JSON([:]) : JSON(["meta_slot": meta.index, "file_slot": file.index]) }
}

extension CardKeys {
    /// `k0` to `k4`, in the clear.
    package var exposedJSON: JSON { KnownKeys(self).exposedJSON }

    /// A row of the format `bolt-wipe`, with the keys in the clear.
    package func wipeJSON(uid: UID) -> JSON {
        JSON(["action": "wipe"]) + exposedJSON + JSON(["uid": uid, "version": 1]) + roles.json
    }
}

extension Card {
    /// The wallets at LNbits that its issues have paid from, in order of id.
    var walletIDs: [String] { Set(issues.compactMap(\.verifier.walletID)).sorted() }

    /// Whether retiring its key set would stop it.
    var isActiveOnDerivedKeys: Bool { record.state == .active && issue.keys == .derived }
}

extension CardIssue {
    var isPartial: Bool { if case .partial = keys { true } else { false } }
}
