import NTAG424IO
import NTAG424Profile
import Testing

@Suite(.timeLimit(.minutes(30))) struct LostRegistryPolicyTests {
    private let scratch: Scratch = Scratch()
    private var directory: ProfileDirectory { ProfileDirectory(path: scratch.path) }
    private var policy: LostRegistryPolicy { try! LostRegistryPolicy(directory) }

    /// A stored profile without a registry.
    private func createProfile(enrolls: Bool) throws -> Profile {
        var profile = Profile(template: nil, keys: Keyring(try KeyDerivation(master: Bench.master)))
        profile.enrolls = enrolls
        try directory.create(profile)
        return profile
    }

    @Test func aProfileThatDoesNotEnrollGoesOn() throws {
        let profile = try createProfile(enrolls: false)
        try policy.requireExistingRegistry()
        try policy.allowEmptyRegistry()
        #expect(!Files.exists(scratch["registry-was-lost"]))
        #expect(try policy.profileForVerifying(profile, mustEnroll: false).warning == nil)
    }

    @Test func aProfileThatEnrollsNeedsItsRegistry() async throws {
        let profile = try createProfile(enrolls: true)
        await expectError(.registryUnavailable) { try policy.requireExistingRegistry() }
        await expectError(.registryUnavailable) { try policy.profileForVerifying(profile, mustEnroll: false) }
    }

    @Test func aReplacedRegistrySwitchesEnrollingOff() async throws {
        let profile = try createProfile(enrolls: true)
        try policy.allowEmptyRegistry()
        try scratch.write("registry.sqlite", "not empty")

        let allowed = try policy.profileForVerifying(profile, mustEnroll: false)
        #expect(!allowed.profile.enrolls)
        #expect(allowed.warning?.contains("registry-was-lost") == true)
        await expectError(.registryUnavailable) { try policy.profileForVerifying(profile, mustEnroll: true) }
    }

    @Test func anIntactRegistryKeepsEnrollingOn() throws {
        let profile = try createProfile(enrolls: true)
        try scratch.write("registry.sqlite", "not empty")
        try policy.allowEmptyRegistry()
        #expect(try policy.profileForVerifying(profile, mustEnroll: true).profile.enrolls)
    }
}
