internal import NTAG424Bolt

/// Takes card after card on one reader, and does with each what that reader's panel asks for.
struct ReaderLoop: Sendable {
    private static let pauseAfterFailure: Duration = .seconds(2)

    let desk: Desk
    let panel: Int
    let field: any TagField
    let setup: Desk.Setup

    /// Returns once its task is cancelled. A reader that fails is tried again, since it may only have been unplugged.
    func run() async {
        while !Task.isCancelled {
            do {
                let station = try setup.makeStation()
                try await ReaderSession.run(on: field, limits: setup.limits) { session in
                    while true { try await takeCard(in: session, at: station) }
                }
            } catch {
                guard !Task.isCancelled else { return }
                await desk.note(
                    NTAGError(wrapping: error, as: .readerFailed, hint: "plug it in again"), ofReader: panel)
                try? await Task.sleep(for: Self.pauseAfterFailure)
            }
        }
    }

    private func takeCard(in session: ReaderSession, at station: Station) async throws {
        do {
            var visit = CardVisit(station: station, setup: setup, reader: field.name)
            let result = try await session.withTag(timeout: .milliseconds(500)) { tag in
                await visit.perform(desk.beginCard(on: panel), on: tag)
            }
            await visit.taken?.report(on: field.name)
            await desk.finishCard(on: panel, with: result)
        } catch let error as NTAGError where error.code == .noCard {
            return await desk.noteNoCard(on: panel)
        } catch let error as NTAGError where error.code == .unsupportedCard || error.code == .readerBusy {
            await desk.finishCard(on: panel, with: .stopped(Trouble(error)))
        }
        while await !desk.wantsCardAgain(on: panel) {
            do {
                try await session.waitForRemoval(timeout: .zero)
                return await desk.noteNoCard(on: panel)
            } catch let error as NTAGError where error.code == .noCard {}
        }
    }
}
