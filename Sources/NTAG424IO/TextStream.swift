/// Reads a file or pipe as UTF-8, a large piece at a time.
package struct TextStream {
    /// It holds more than the lines in which a table's header is looked for.
    private static let pieceSize: Int = 4 << 20

    private let path: String
    private let limit: Int
    private let input: Descriptor
    private var decoder: TextDecoder = TextDecoder()
    private var count: Int = 0
    private var isAtEnd: Bool = false

    /// - Parameter limit: The most bytes that the file may hold.
    package init(path: String, limit: Int) throws(NTAGError) {
        self.path = path
        self.limit = limit
        do throws(SystemError) {
            input = try Descriptor(path: path, flags: O_RDONLY)
            guard Files.size(of: path) ?? 0 <= limit else { throw SystemError(EFBIG) }
        } catch {
            throw .cannotRead(path, error, limit: limit)
        }
    }

    /// Nil at the end.
    package mutating func next() throws(NTAGError) -> [UInt8]? {
        var piece: [UInt8] = []
        do throws(SystemError) {
            while !isAtEnd && piece.count < Self.pieceSize {
                let chunk = try input.readAvailable(upTo: 1 << 20)
                isAtEnd = chunk.isEmpty
                count = count + chunk.count
                guard count <= limit else { throw SystemError(EFBIG) }
                piece += decoder.decode(chunk, isLast: isAtEnd)
            }
        } catch {
            throw .cannotRead(path, error, limit: limit)
        }
        return piece.isEmpty ? nil : piece
    }
}
