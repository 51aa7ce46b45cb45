import NTAG424IO
import NTAG424Profile
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// The profile's file and the software tag's file.
@Suite(.timeLimit(.minutes(30))) struct StoredFileTests {
    private let scratch: Scratch = Scratch()
    private var directory: ProfileDirectory { ProfileDirectory(path: scratch["dir"]) }

    private func createProfile(roles: KeyRoles = .standard) throws {
        var profile = Profile(template: nil, keys: Keyring(try KeyDerivation(master: Bench.master)))
        profile.keys.roles = roles
        try directory.create(profile)
    }

    private func members(of file: String) throws -> [JSON.Member] { try JSON(parsing: scratch.read(file)).members }

    /// Sets a field to some JSON text, or removes it.
    private func edit(_ file: String, field: String, to value: String?) throws {
        let others = try members(of: file).filter { $0.name != field }.map { "\"\($0.name)\":\($0.value.text)" }
        let changed = value.map { ["\"\(field)\":\($0)"] } ?? []
        try scratch.write(file, "{\((others + changed).joined(separator: ","))}")
    }

    /// Every release refuses a key set that lacks one of these fields or has another.
    @Test func aProfileIsWrittenWithItsNullFields() throws {
        try createProfile()
        #expect(
            try JSON(parsing: scratch.read("dir/profile.json")).array("keysets")[0].members.map(\.name).sorted() == [
                "enroll", "file_key_check", "generation", "master_key_check", "meta_key_check", "mode", "name",
                "scheme", "suffix", "tamper_offset", "template",
            ])
    }

    @Test func unusualKeySlotsComeBack() throws {
        let roles = try KeyRoles(meta: .key3, file: .key4)
        try createProfile(roles: roles)
        #expect(try directory.load().keys.roles == roles)
    }

    @Test(
        arguments: [
            ("format", "3", "from a later release"), ("template", nil, #""template" is missing"#),
            ("scheme", "null", #""scheme" is missing"#), ("scheme", "7", #""scheme" is no string"#),
            ("enroll", #""hunter2""#, #""enroll" is neither true nor false"#),
            ("generation", "1.5", #""generation" is no whole number from 0 to 4294967295"#),
            ("generation", "4294967296", #""generation" is no whole number"#),
            ("tamper_offset", "111", #""tamper_offset" is no whole number from 0 to 110"#),
            ("master_key_check", #""hunter2""#, #""master_key_check" is not 16 hex digits"#),
            ("mode", #""hunter2""#, #""mode" is none of aes, lrp"#), ("meta_slot", "3", #""file_slot" is missing"#),
            ("meta_slot", "null", #""meta_slot" is missing"#), ("hunter2", "1", "does not know"),
        ] as [(String, String?, String)])
    func aFlawInAProfileNamesItsField(field: String, value: String?, cause: String) async throws {
        try createProfile()
        // A profile of format 1 is one key set without a name, and goes through the same reader.
        let set = try JSON(parsing: scratch.read("dir/profile.json")).array("keysets")[0].members
        try scratch.write(
            "dir/profile.json", JSON.object(set.filter { $0.name != "name" } + JSON(["format": 1]).members).text)
        try edit("dir/profile.json", field: field, to: value)
        let error = try #require(await expectError(.badProfile) { try directory.load() })
        #expect(error.message.contains(cause))
        #expect(!error.message.contains("hunter2"))
    }

    @Test(
        arguments: [
            ("uid", #""hunter2""#, #""uid" is no UID"#), ("random_id", nil, #""random_id" is missing"#),
            ("read_counter", "16777216", #""read_counter" is no whole number from 0 to 16777215"#),
            ("keys", #""hunter2""#, #""keys" is no list"#), ("keys", "[]", "five keys"),
            ("keys", #"["hunter2","","","",""]"#, #""key" is missing"#),
            ("tamper", #"{"access":14,"enabled":true}"#, #""loop_open" is missing"#),
        ] as [(String, String?, String)])
    func aFlawInATagNamesItsField(field: String, value: String?, cause: String) async throws {
        _ = try StoredTag(path: scratch["original"], chip: .tagTamper)
        try scratch.write("tag", scratch.read("original"))
        try edit("tag", field: field, to: value)
        let error = try #require(await expectError(.badFile) { try StoredTag(path: scratch["tag"]) })
        #expect(error.message.contains(cause))
        #expect(!error.message.contains("hunter2"))
    }

    @Test(arguments: [nil, "null"])
    func aTagMayLackItsFailureLimit(value: String?) throws {
        _ = try StoredTag(path: scratch["original"])
        try scratch.write("tag", scratch.read("original"))
        try edit("tag", field: "failure_limit", to: value)
        #expect(try StoredTag(path: scratch["tag"]).tag.memory.failureLimit == nil)
    }
}
