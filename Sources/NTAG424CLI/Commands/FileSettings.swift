import NTAG424
import NTAG424IO

extension Option {
    fileprivate static let mode: Option = Option(
        "mode", "MODE", choices: CommunicationMode.allCases.map(\.rawValue),
        help: "plain, mac or full, for access that a key grants")
    fileprivate static let read: Option = Option("read", "WHO", help: "Who may read")
    fileprivate static let write: Option = Option("write", "WHO", help: "Who may write")
    fileprivate static let readWrite: Option = Option("read-write", "WHO", help: "Who may both read and write")
    fileprivate static let change: Option = Option(
        "change", "WHO", help: "Who may change the settings; nobody needs --yes")
    fileprivate static let counterAccess: Option = Option(
        "counter-access", "WHO", help: "Who may ask for the read counter")
    fileprivate static let noReadLimit: Option = Option("no-read-limit", help: "Take the read limit off")
    fileprivate static let noMirroring: Option = Option("no-mirroring", help: "Switch mirroring off")
    fileprivate static let factory: Option = Option("factory", help: "Start from the settings at delivery")
    fileprivate static let raw: Option = Option("raw", "HEX", help: "Start from this data of ChangeFileSettings")
}

extension Command {
    static let fileSettings: Command = Command(
        name: "settings", operands: "NUMBER", summary: "Show or change a file's settings",
        discussion: "WHO is a key from 0 to 4, anyone or nobody. What is not given stays as it is.",
        options: [
            .mode, .read, .write, .readWrite, .change, .counterAccess, .readLimit, .noReadLimit, .noMirroring, .factory,
            .raw, .yes,
        ] + Option.editing,
        example: "ntag424 file settings 3 --mode mac --read anyone --write 3",
        action: .run { arguments in
            let file = try arguments.tagFile()
            let edit = try Edit(arguments)
            let locks = edit.change ?? edit.base?.access.change == .never
            if locks {
                try arguments.confirm("this locks the settings of file \(file.rawValue) for good, even against a wipe")
            }
            try await arguments.withEditor { editor in
                let before = try await editor.settings(of: file)
                try await editor.changeSettings(of: file, to: edit.applied(to: before), allowsLocking: locks)
                let after = try await editor.settings(of: file)
                let switchesMirroring = (before.mirroring == nil) != (after.mirroring == nil)
                if switchesMirroring && (before.mirroring ?? after.mirroring)?.mac != nil {
                    arguments.console.warn(
                        "the read counter restarts whenever mirroring is switched on, and new taps under the same key then "
                            + "count as replays; `ntag424 program` restores the usual settings, and catches the counter up"
                    )
                }
                if before.mirroring?.mac?.encryptedData != nil && after.mirroring?.mac?.encryptedData == nil {
                    arguments.console.warn(
                        "the plaintext of {enc} is no longer hidden: whoever may read the file can read it")
                }
                try arguments.console.emit(
                    JSON(["status": "ok", "uid": editor.uid.orNull, "changed": after != before]) + after.json(of: file),
                    Console.table(after.rows(of: file) + [("  as bytes", after.encoded.hex)]))
            }
        })
}

/// The options, read and checked before a card is touched.
private struct Edit {
    let base: FileSettings?
    let change: AccessCondition?
    private let mode: CommunicationMode?
    private let read: AccessCondition?
    private let write: AccessCondition?
    private let readWrite: AccessCondition?
    private let counterAccess: AccessCondition?
    private let limit: UInt32?
    private let dropsLimit: Bool
    private let dropsMirroring: Bool

    init(_ arguments: Arguments) throws {
        try arguments.checkExclusive(.factory, .raw)
        try arguments.checkExclusive(.readLimit, .noReadLimit)
        let file = try arguments.tagFile()
        base =
            try arguments.has(.factory)
            ? file.factorySettings : arguments.hex(.raw).map { try FileSettings(raw: $0, for: file) }
        mode = try arguments.choice(.mode)
        read = try arguments.condition(.read)
        write = try arguments.condition(.write)
        readWrite = try arguments.condition(.readWrite)
        change = try arguments.condition(.change)
        counterAccess = try arguments.condition(.counterAccess)
        limit = try arguments.readLimit()
        dropsLimit = arguments.has(.noReadLimit)
        dropsMirroring = arguments.has(.noMirroring)
    }

    func applied(to current: FileSettings) throws(NTAGError) -> FileSettings {
        var settings = base ?? current
        let old = settings.access
        settings.mode = mode ?? settings.mode
        settings.access = AccessRights(
            read: read ?? old.read, write: write ?? old.write, readWrite: readWrite ?? old.readWrite,
            change: change ?? old.change)
        if dropsMirroring { settings.mirroring = nil }
        guard counterAccess != nil || limit != nil || dropsLimit else { return settings }
        guard let mirroring = settings.mirroring, let counter = mirroring.counter else {
            throw NTAGError(
                .badSettings, "the file has no read counter", hint: "only file 2 has one, once the card is programmed")
        }
        settings.mirroring = try mirroring.with(
            Mirroring.Counter(access: counterAccess ?? counter.access, limit: dropsLimit ? nil : limit ?? counter.limit)
        )
        return settings
    }
}
