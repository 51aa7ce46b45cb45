internal import NTAG424IO

/// Refuses a column that may say that a card is out of use, and is not read. The card would come in as active.
struct StateColumns {
    /// A name tells of a state if it holds one of these anywhere.
    private static let plainWords: [String] = [
        "status", "blocked", "blacklist", "locked", "frozen", "suspend", "revok", "revoc", "cancel", "delet", "removed",
        "archived", "stolen", "expired", "disabled", "deactivat", "inactiv", "banned", "retired", "terminated", "wiped",
    ]
    /// These count only at the start of a name, since `pin_enable` or `code_expiry` is about something else.
    private static let leadingWords: [String] = [
        "state", "active", "enable", "disable", "block", "valid", "invalid", "lost", "void", "closed", "expir",
    ]
    /// They may come before a leading word, as in `is_lost`.
    private static let openings: [String] = ["", "is", "was", "has", "card", "tag", "date"]
    /// Bounds what is remembered of the names in a JSON file.
    private static let nameLimit: Int = 1000

    /// The names that need no second look.
    private var harmless: Set<String> = []

    mutating func checkNoneIsUnknown(in entry: Entry) throws(FormatFlaw) {
        for name in entry.unknownNames where !harmless.contains(name) {
            guard Self.resemblesState(name) else {
                if harmless.count < Self.nameLimit { harmless.insert(name) }
                continue
            }
            // A Bolt service's reply has `"status":"OK"`, which is about the request.
            if let text = try? entry.text(name), text.isDatabaseNull || (name == "status" && text.uppercased() == "OK")
            {
                continue
            }
            throw entry.flaw(
                "the column \"\(FieldNames.shown(name))\" may say that a card is out of use; call it state, enable or "
                    + "revoked, or remove it")
        }
    }

    private static func resemblesState(_ name: String) -> Bool {
        name.hasSuffix("state") || plainWords.contains(where: name.contains)
            || openings.contains { opening in leadingWords.contains { name.hasPrefix(opening + $0) } }
    }
}

extension Entry {
    /// Other tools' words for a card whose taps are refused.
    private static let wordsForRevoked: [String] = ["disabled", "blocked", "lost"]

    /// What the field `state` says.
    func state() throws(FormatFlaw) -> CardState? {
        guard let word = try text("state")?.lowercased() else { return nil }
        guard let state = Self.wordsForRevoked.contains(word) ? .revoked : CardState(rawValue: word) else {
            let words = CardState.allCases.map(\.rawValue) + Self.wordsForRevoked
            throw flaw("its state is none of \(words.joined(separator: ", "))")
        }
        return state
    }

    /// Whether its service has stopped accepting the card. A column such as `deleted_at` says so with a time.
    func isDisabled() throws(FormatFlaw) -> Bool {
        guard layout.hasSwitches else { return false }
        for name in FieldNames.enabled {
            if try flag(name) == false { return true }
        }
        for name in FieldNames.disabled {
            guard let text = try text(name), !text.isDatabaseNull else { continue }
            // Go writes a time that was never set as the year 1, which is none here.
            if Timestamp.parse(String(text.prefix(10))).map({ $0 > 0 }) == true { return true }
            if try flag(name) == true { return true }
        }
        return false
    }
}
