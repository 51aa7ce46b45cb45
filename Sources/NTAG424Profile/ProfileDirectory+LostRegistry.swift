internal import NTAG424IO

/// Version 0.1 made an empty registry in the place of a lost one, and left a marker file that stops enrolling. An empty
/// registry does not know which counters were spent, so a card that enrolled in it could replay its old URLs.
extension ProfileDirectory {
    static let lostRegistryMarkerName: String = "registry-was-lost"

    var lostRegistryMarkerPath: String { "\(path)/\(Self.lostRegistryMarkerName)" }

    /// Why no card may enroll in the profile's own registry; nil unless that is marked as replacing a lost one.
    package var refusalToEnroll: NTAGError? {
        guard Files.exists(lostRegistryMarkerPath) else { return nil }
        return NTAGError(
            .registryUnavailable,
            "the profile's registry replaces a lost one, so no card enrolls: that would accept spent URLs again",
            hint: "restore it with `ntag424 backup restore`; or accept that risk, and remove \(lostRegistryMarkerPath)")
    }

    /// Call it once the directory's own registry is restored. The marker is then as it was in the backup.
    ///
    /// - Returns: Whether a marker was removed, so that cards enroll again.
    package func restoreMarker(from files: Contents) throws(NTAGError) -> Bool {
        guard files[Self.lostRegistryMarkerName] != nil else { return unlink(lostRegistryMarkerPath) == 0 }
        try write(
            Array("While this file is here, no card enrolls.\n".utf8), to: lostRegistryMarkerPath, replacing: true)
        return false
    }
}
