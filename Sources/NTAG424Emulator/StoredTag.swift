internal import NTAG424IO

/// A software tag that lives in a file. Like a card, it keeps each change before it answers, and lies on one reader at
/// a time. The file holds the tag's keys in the clear, and is for its owner alone.
public final class StoredTag: TagTransport {
    /// The tag itself. Changes made directly to it are saved with the next command.
    public let tag: SoftwareTag
    private let path: String
    private var saved: TagMemory?
    private var lock: Descriptor

    /// Opens the tag in `path`, or makes a blank one of this `chip` there. Throws `readerBusy` if it is open elsewhere.
    ///
    /// A new tag gets `uid`, or a random one. A tag that is there already is refused if it has another.
    public init(path: String, chip: SoftwareTag.Chip = .standard, uid: UID? = nil) throws(NTAGError) {
        self.path = path
        lock = try Self.lock(path)
        do {
            var stream = try TextStream(lock, limit: 1 << 20)
            saved = try stream.next(atLeast: .max).map(TagMemory.init(fileText:))
        } catch {
            throw NTAGError(
                .badFile, "\(path) is no software tag: \(error)",
                hint: "it was not changed; name a file that does not exist yet to get a blank tag")
        }
        tag = saved.map(SoftwareTag.init(memory:)) ?? SoftwareTag(uid: uid, chip: chip)
        guard uid ?? tag.uid == tag.uid else {
            throw NTAGError(
                .usage, "the tag in \(path) has the UID \(tag.uid), and a UID never changes",
                hint: "it was not changed; name a new file, or leave the UID out")
        }
        try save()
    }

    /// Reads the UID without locking the file. Nil if the file holds no tag.
    static func uid(inFile path: String) -> UID? {
        try? JSON(parsing: Files.readText(path, limit: 1 << 20)).uid("uid")
    }

    /// Answers one APDU, after saving what it changed.
    public func transmit(_ command: [UInt8]) throws(NTAGError) -> [UInt8] {
        let reply = tag.transmit(command)
        try save()
        return reply
    }

    /// Writes the tag to its file. Each command that changes the tag does so by itself.
    public func save() throws(NTAGError) {
        guard tag.memory != saved else { return }
        do {
            lock = try Files.save(tag.memory.fileText, to: path, overwrites: true) ?? lock
            saved = tag.memory
        } catch {
            throw Self.unreachable(error)
        }
    }

    private static func lock(_ path: String) throws(NTAGError) -> Descriptor {
        let file: Descriptor
        do {
            file = try Descriptor(path: path, flags: O_RDWR | O_CREAT | O_NONBLOCK)
            guard file.isRegularFile else { throw NTAGError.cannotWrite(path, EINVAL) }
        } catch {
            throw unreachable(error)
        }
        // Saving replaces the file, so a lock counts only if the path still leads to it.
        guard flock(file.number, LOCK_EX | LOCK_NB) == 0, file.isFile(at: path) else {
            throw NTAGError(
                .readerBusy, "another process is using the software tag \(path)",
                hint: "stop that one, which may be `ntag424 emulate`, and try again")
        }
        return file
    }

    private static func unreachable(_ error: any Error) -> NTAGError {
        NTAGError(
            .readerFailed, "cannot keep the software tag: \(error)",
            hint: "name an ordinary file in a directory that exists and that you may write to")
    }
}
