internal import NTAG424IO

/// The file that verdicts go to. It may hold the only record of an earlier run's taps, so it is never emptied without a
/// copy, and two runs never write it at once.
struct VerdictFile {
    let descriptor: Descriptor
    /// As it was given.
    let path: String
    /// Whether this run has made the file.
    let isNew: Bool

    /// Leaves what the file holds as it is.
    init(path: String) throws(NTAGError) {
        self.path = path
        let status = Files.status(of: path)
        isNew = status == nil
        // A pipe that is opened for reading too would never tell that its reader has gone.
        let access = status.map { $0.st_mode & S_IFMT != S_IFREG } == true ? O_WRONLY : O_RDWR
        descriptor = try Descriptor(path: path, flags: O_CREAT | access)
        guard !descriptor.isRegularFile || flock(descriptor.number, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK
        else {
            throw NTAGError(
                .jobMismatch, "another process is writing verdicts to \(path)",
                hint: "wait for that one, or stop it and run this again")
        }
    }

    /// Empties the file, after copying what it holds to a file beside it. The file itself stays, with its owner, its
    /// permissions and any links to it.
    ///
    /// - Returns: The path of the copy; nil if there was nothing to keep.
    func clear() throws(NTAGError) -> String? {
        guard descriptor.isRegularFile, descriptor.size > 0 else { return nil }
        let copyPath = "\(Files.resolved(path)).\(Timestamp.text(Timestamp.now).filter { !"-:".contains($0) })"
        do throws(NTAGError) {
            let copy = try OutputFile(replacing: copyPath)
            try copy.write(contentsOf: path)
            guard try copy.finish(overwrites: false) else { throw .cannotWrite(copyPath, EEXIST) }
        } catch var error {
            error.hint = "nothing was spent; that file was to keep what \(path) holds, so move \(path) away yourself"
            throw error
        }
        try cut(to: 0)
        return copyPath
    }

    /// Takes the file away if this run has made it and has written nothing. An empty file could pass for a result.
    func removeIfUnused() {
        if isNew && descriptor.size == 0 { unlink(Files.resolved(path)) }
    }

    /// Empty unless the file has all of them.
    func bytes(in range: Range<Int>) -> [UInt8] {
        var bytes: [UInt8] = .zeros(range.count)
        return pread(descriptor.number, &bytes, range.count, off_t(range.lowerBound)) == range.count ? bytes : []
    }

    /// Drops all after the first bytes, and goes on writing there.
    func cut(to size: Int) throws(NTAGError) {
        guard ftruncate(descriptor.number, off_t(size)) == 0, lseek(descriptor.number, 0, SEEK_END) >= 0 else {
            throw .cannotWrite(path)
        }
    }
}
