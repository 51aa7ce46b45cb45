/// Collects what has been passed over in a file. Each remark is made once, with its first place.
struct Remarks {
    private static let limit: Int = 20

    private var remarks: [(text: String, place: String, count: Int)] = []

    mutating func note(_ text: String, at place: String) {
        if let index = remarks.firstIndex(where: { $0.text == text }) {
            remarks[index].count += 1
        } else if remarks.count < Self.limit {
            remarks.append((text, place, 1))
        }
    }

    var texts: [String] {
        remarks.map { "\($0.place)\($0.count > 1 ? " and \($0.count - 1) more" : ""): \($0.text)" }
    }
}
