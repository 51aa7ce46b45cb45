extension ReaderSession {
    /// Reads each tag once for each stay in the field, until `each` returns false or the session is cancelled.
    ///
    /// - Parameters:
    ///   - patience: How long to wait for the next tag before throwing `noCard`; nil for as long as the session lasts.
    ///   - each: Gets the message with the UID that the tag shows on the air, or why that tag could not be read.
    public nonisolated(nonsending) func watchTags(
        patience: Duration? = nil, each: (Result<(uid: UID?, message: NDEFMessage), NTAGError>) throws -> Bool
    ) async throws {
        do {
            while try await each(read(timeout: patience)) { try await waitForRemoval(timeout: patience) }
        } catch let error as NTAGError where error.code == .sessionCancelled {}
    }

    private nonisolated(nonsending) func read(timeout: Duration?) async throws -> Result<
        (uid: UID?, message: NDEFMessage), NTAGError
    > {
        do {
            return .success(try await withTag(timeout: timeout) { ($0.radioUID, try await $0.readNDEF()) })
        } catch let error as NTAGError where error.code.category == .refused || error.code == .readerBusy {
            if let ending = await ending { throw ending }
            return .failure(error)
        }
    }
}
