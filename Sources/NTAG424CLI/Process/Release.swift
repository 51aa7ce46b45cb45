/// This build of the command.
enum Release {
    static let version: String = "0.2.0"
}
