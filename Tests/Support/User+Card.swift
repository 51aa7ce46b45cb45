import Testing

@testable import NTAG424Emulator

extension User {
    func verdict() async throws -> Child.Result { try await json("verify", tap()) }

    func memory() async throws -> TagMemory {
        var memory: TagMemory?
        try await eventually {
            memory = try? StoredTag(path: scratch["card"]).tag.memory
            return memory != nil
        }
        return memory!
    }
}
