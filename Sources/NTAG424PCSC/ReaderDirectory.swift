internal import NTAG424IO

/// A slot that the PC/SC daemon lists.
public struct ReaderSlot: Sendable {
    /// The name to give to ``Reader/open(_:)``.
    public let name: String
    /// Whether a card lies on it.
    public let hasCard: Bool
    /// Whether another program is connected to that card.
    public let isBusy: Bool

    /// A slot for a security module inside the reader, which never sees a contactless card.
    ///
    /// Only the interface's name, in brackets, tells: contactless readers may have "SAM" in the name of their product.
    public var isSAM: Bool {
        name.drop { $0 != "[" }.prefix { $0 != "]" }.split { !$0.isLetter }.contains("SAM")
    }
}

extension Reader {
    /// Every slot of every reader. It throws, with the likely cause, if there is none.
    public static func slots() async throws(NTAGError) -> [ReaderSlot] {
        let context = try PCSCContext()
        var slots: [ReaderSlot] = []
        do {
            for name in try await context.readerNames() {
                // A reader that was unplugged a moment ago has no state.
                guard let state = try? await context.state(of: name) else { continue }
                slots.append(ReaderSlot(name: name, hasCard: state.hasCard, isBusy: state.isBusy))
            }
        } catch {
            throw error.error
        }
        guard !slots.isEmpty else { throw noReaders(isKernelDriverLoaded: Files.exists("/sys/module/pn533_usb")) }
        return slots
    }

    static func noReaders(isKernelDriverLoaded: Bool) -> NTAGError {
        guard isKernelDriverLoaded else {
            return NTAGError(
                .noReader, "the PC/SC daemon is running but sees no reader",
                hint: cure(onLinux: "plug one in and check that libccid is installed", onMacOS: "plug one in")
                    + "; without a reader, use a `SoftwareField`")
        }
        return NTAGError(
            .noReader,
            "the PC/SC daemon sees no reader, and the kernel's pn533_usb driver is loaded, which takes an ACR122U",
            hint: "run `sudo modprobe -r pn533_usb`, add `blacklist pn533_usb` to a file in /etc/modprobe.d, and "
                + "restart pcscd")
    }

    /// The slot with exactly that name, else the only one whose name holds it, else the only one there is.
    static func choose(_ wanted: String?, among slots: [ReaderSlot]) throws(NTAGError) -> String {
        if let exact = slots.first(where: { $0.name == wanted }) { return exact.name }
        let matching = slots.filter { slot in
            wanted.map { slot.name.lowercased().contains($0.lowercased()) } ?? true
        }
        let usable = matching.filter { !$0.isSAM }.map(\.name)
        if usable.count == 1, let only = usable.first { return only }
        let list: ([String]) -> String = { $0.map { "\"\($0)\"" }.joined(separator: ", ") }
        guard usable.isEmpty else {
            throw NTAGError(
                .ambiguousReader, "several readers fit: \(list(usable))",
                hint: "choose one by its name")
        }
        throw NTAGError(
            .noReader, wanted.map { "no reader's name holds \"\($0)\"" } ?? "the reader has only SAM slots",
            hint: "plug a contactless reader in, or name one of \(list(slots.map(\.name)))")
    }
}
