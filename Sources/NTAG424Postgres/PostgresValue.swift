#if Postgres
internal import NTAG424

/// A parameter in PostgreSQL's binary format.
struct PostgresValue {
    /// The object id of its type; 0 leaves it to the server.
    let type: UInt32
    /// Nil for NULL.
    let bytes: [UInt8]?
}

extension PostgresValue {
    init(_ value: FieldValue) {
        var field = PostgresFields()
        field.append(value)
        self.init(type: value.types?.element ?? 0, bytes: value.types == nil ? nil : Array(field.bytes.dropFirst(4)))
    }
}

/// Collects values of one type into an array parameter.
struct PostgresArray {
    private var types: (element: UInt32, array: UInt32)?
    private var fields: PostgresFields = PostgresFields()
    private var count: Int32 = 0

    mutating func append(_ value: FieldValue) {
        if types == nil { types = value.types }
        fields.append(value)
        count += 1
    }

    /// Nil if it has nothing but NULL, and so no type.
    var value: PostgresValue? {
        guard let types else { return nil }
        var header = PostgresFields()
        // One dimension, which may hold NULL and counts from 1.
        for word in [1, 1, Int32(types.element), count, 1] { header.append(bigEndian: word) }
        return PostgresValue(type: types.array, bytes: Array(header.bytes) + fields.bytes)
    }
}

extension FieldValue {
    /// The object ids of bigint, text and bytea, and of their arrays.
    fileprivate var types: (element: UInt32, array: UInt32)? {
        switch self {
        case .null: nil
        case .integer: (20, 1016)
        case .text: (25, 1009)
        case .blob: (17, 1001)
        }
    }
}

/// Values one after another, each as its length, or -1 for NULL, and then its bytes.
struct PostgresFields {
    /// Writing in place is several times quicker than appending.
    private var buffer: [UInt8] = []
    private(set) var count: Int = 0

    var bytes: ArraySlice<UInt8> { buffer[..<count] }

    mutating func removeAll() { count = 0 }

    @inline(__always)
    mutating func append(bigEndian number: some FixedWidthInteger) {
        withUnsafeBytes(of: number.bigEndian) { append(raw: $0) }
    }

    @inline(__always)
    mutating func append(_ value: FieldValue) {
        switch value {
        case .null:
            append(bigEndian: Int32(-1))
        case .integer(let number):
            append(bigEndian: Int32(8))
            append(bigEndian: number)
        case .text(var text):
            text.withUTF8 { bytes in
                // PostgreSQL's text cannot hold a NUL.
                guard bytes.contains(0) else { return append(field: UnsafeRawBufferPointer(bytes)) }
                bytes.filter { $0 != 0 }.withUnsafeBytes { append(field: $0) }
            }
        case .blob(let bytes):
            bytes.withUnsafeBytes { append(field: $0) }
        }
    }

    @inline(__always)
    mutating func append(raw bytes: UnsafeRawBufferPointer) {
        if buffer.count - count < bytes.count { buffer += [UInt8].zeros(buffer.count + bytes.count) }
        let start = count
        buffer.withUnsafeMutableBytes { UnsafeMutableRawBufferPointer(rebasing: $0[start...]).copyMemory(from: bytes) }
        count += bytes.count
    }

    private mutating func append(field bytes: UnsafeRawBufferPointer) {
        append(bigEndian: Int32(clamping: bytes.count))
        append(raw: bytes)
    }
}

/// Lends libpq a copy of each value. Each ends in a NUL, so that it serves as a C string as well as in binary.
func withCStrings<Result>(of values: [[UInt8]?], _ body: ([UnsafePointer<CChar>?]) -> Result) -> Result {
    let copies = values.map { bytes in
        bytes.map { bytes in
            let copy = UnsafeMutableRawBufferPointer.allocate(byteCount: bytes.count + 1, alignment: 1)
            bytes.withUnsafeBytes(copy.copyMemory)
            copy[bytes.count] = 0
            return copy
        }
    }
    defer { for copy in copies { copy?.deallocate() } }
    return body(copies.map { UnsafePointer($0?.baseAddress?.assumingMemoryBound(to: CChar.self)) })
}
#endif
