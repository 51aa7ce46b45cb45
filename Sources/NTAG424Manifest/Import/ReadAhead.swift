internal import Dispatch

/// Reads the next page of an import on another thread while the last one is stored, which takes about as long.
///
/// Unchecked because only the queue touches the file and the page, until `next()` has waited for it.
final class ReadAhead: @unchecked Sendable {
    private let queue: DispatchQueue = DispatchQueue(label: "ntag424.import")
    private var file: ImportFile
    private var page: Result<[ImportedCard], NTAGError> = .success([])

    init(_ file: ImportFile) {
        self.file = file
        begin()
    }

    /// What has been passed over in the file. Ask after the last page.
    var remarks: [String] { queue.sync { file.remarks } }

    /// Empty after the last.
    func next() throws(NTAGError) -> [ImportedCard] {
        let cards = try queue.sync { page }.get()
        if !cards.isEmpty { begin() }
        return cards
    }

    private func begin() {
        queue.async { [self] in page = Result { () throws(NTAGError) in try file.nextPage() } }
    }
}
