extension NTAGError {
    /// Whose move it is. The raw value is the command's exit status.
    public enum Category: Int32, Sendable {
        /// A tap or a card was refused or failed.
        case refused = 1
        /// An argument, the profile or an input file is wrong.
        case badInput = 2
        /// A reader, a registry or a service is out of reach.
        case unreachable = 3
    }

    /// A stable name for a kind of failure. Later releases add codes, so this is no enum.
    public struct Code: Hashable, Sendable, CustomStringConvertible {
        /// The `code` field of the command's JSON.
        public let name: String
        /// The broad kind of the failure.
        public let category: Category

        private init(_ name: String, _ category: Category) {
            self.name = name
            self.category = category
        }

        /// The `name`.
        public var description: String { name }

        /// The card left the field, or the transport failed.
        public static let cardLost: Code = Code("card_lost", .refused)
        /// The card answered with an error status.
        public static let commandRefused: Code = Code("command_refused", .refused)
        /// The card's reply has the wrong length, form or MAC.
        public static let badReply: Code = Code("bad_reply", .refused)
        /// The card rejected a key.
        public static let wrongKey: Code = Code("wrong_key", .refused)
        /// The card kept delaying authentication after earlier failures.
        public static let authenticationDelay: Code = Code("authentication_delay", .refused)
        /// The card has locked a key after too many failures.
        public static let keyLocked: Code = Code("key_locked", .refused)
        /// The session has ended, or another command is in flight.
        public static let sessionClosed: Code = Code("session_closed", .refused)
        /// The reader session was cancelled.
        public static let sessionCancelled: Code = Code("session_cancelled", .refused)
        /// The file's access rights forbid the command.
        public static let accessDenied: Code = Code("access_denied", .refused)
        /// The card is no NTAG 424 DNA.
        public static let unsupportedCard: Code = Code("unsupported_card", .refused)
        /// The card holds keys that are neither the factory's nor ours.
        public static let unknownKeys: Code = Code("unknown_keys", .refused)
        /// The keys or the order are for another card.
        public static let wrongCard: Code = Code("wrong_card", .refused)
        /// The card lacks NXP's originality signature, and one was required.
        public static let notGenuine: Code = Code("not_genuine", .refused)
        /// The card does not show what was written to it.
        public static let proofFailed: Code = Code("proof_failed", .refused)
        /// The card's NDEF data cannot be parsed.
        public static let badNDEF: Code = Code("bad_ndef", .refused)
        /// The registry has no such card.
        public static let unknownCard: Code = Code("unknown_card", .refused)
        /// The card's state in the registry does not allow this.
        public static let wrongState: Code = Code("wrong_state", .refused)
        /// The list has no row for the card.
        public static let noRow: Code = Code("no_row", .refused)
        /// A service answered, but with no keys that can be used, or has refused a card or its tap.
        public static let serviceRefused: Code = Code("service_refused", .refused)
        /// The card's taps are refused here, but the service that verifies them has not been told.
        public static let stillEnabled: Code = Code("still_enabled", .refused)
        /// The program that the vectors are run against has stopped answering them.
        public static let noAnswer: Code = Code("no_answer", .refused)
        /// A service gives a card's keys to anyone who names its UID.
        public static let keysExposed: Code = Code("keys_exposed", .badInput)
        /// The feature was left out of this build.
        public static let notBuilt: Code = Code("not_built", .badInput)
        /// The command line, or an argument of a call, is wrong.
        public static let usage: Code = Code("usage", .badInput)
        /// A key is not hex of the right length, or cannot be read.
        public static let badKey: Code = Code("bad_key", .badInput)
        /// A template is ill-formed or does not fit the card.
        public static let badTemplate: Code = Code("bad_template", .badInput)
        /// The tag would refuse these file settings.
        public static let badSettings: Code = Code("bad_settings", .badInput)
        /// The directory holds no profile.
        public static let noProfile: Code = Code("no_profile", .badInput)
        /// The directory already holds a profile or another key.
        public static let profileExists: Code = Code("profile_exists", .badInput)
        /// The profile is damaged or from a later release.
        public static let badProfile: Code = Code("bad_profile", .badInput)
        /// A key does not match the profile's check value.
        public static let wrongMasterKey: Code = Code("wrong_master_key", .badInput)
        /// The profile is a verifier's, and lacks the keys for this.
        public static let verifyOnly: Code = Code("verify_only", .badInput)
        /// Neither the profile nor the registry has a key set of that name.
        public static let unknownKeyset: Code = Code("unknown_keyset", .badInput)
        /// A file cannot be read, parsed or created.
        public static let badFile: Code = Code("bad_file", .badInput)
        /// A job's name is in use for another input or output, or by another process.
        public static let jobMismatch: Code = Code("job_mismatch", .badInput)
        /// Several cards have the label that was to name one.
        public static let ambiguousCard: Code = Code("ambiguous_card", .badInput)
        /// Several readers fit, and none was chosen.
        public static let ambiguousReader: Code = Code("ambiguous_reader", .badInput)
        /// The PC/SC daemon is not running.
        public static let noDaemon: Code = Code("no_daemon", .unreachable)
        /// The PC/SC daemon denies this user, or the app lacks the NFC entitlement.
        public static let readerDenied: Code = Code("reader_denied", .unreachable)
        /// No reader is attached, or none has that name.
        public static let noReader: Code = Code("no_reader", .unreachable)
        /// Another program or session holds the reader.
        public static let readerBusy: Code = Code("reader_busy", .unreachable)
        /// The reader failed in some other way.
        public static let readerFailed: Code = Code("reader_failed", .unreachable)
        /// No card arrived in time.
        public static let noCard: Code = Code("no_card", .unreachable)
        /// The reader session reached its time limit.
        public static let sessionTimeout: Code = Code("session_timeout", .unreachable)
        /// Neither card nor reader answered a command in time.
        public static let commandTimeout: Code = Code("command_timeout", .unreachable)
        /// The registry cannot be opened, read or written.
        public static let registryUnavailable: Code = Code("registry_unavailable", .unreachable)
        /// Too many calls wait for a `TapService` already.
        public static let overloaded: Code = Code("overloaded", .unreachable)
        /// The calling task was cancelled before its work began.
        public static let cancelled: Code = Code("cancelled", .refused)
        /// The registry was written by a later release.
        public static let registryTooNew: Code = Code("registry_too_new", .unreachable)
        /// A service cannot be reached, or has failed.
        public static let serviceUnreachable: Code = Code("service_unreachable", .unreachable)
        /// A request went out and no answer came, so the service may have acted on it.
        public static let requestUnanswered: Code = Code("request_unanswered", .unreachable)
        /// The command that prints a master key has failed.
        public static let keyCommandFailed: Code = Code("key_command_failed", .unreachable)
        /// The worker of a `BatchRun` has thrown an error of its own.
        public static let workerFailed: Code = Code("worker_failed", .unreachable)
        /// The server cannot take its address.
        public static let cannotListen: Code = Code("cannot_listen", .unreachable)
        /// Output cannot be written.
        public static let outputFailed: Code = Code("output_failed", .unreachable)
        /// libcrypto offers no AES or no random numbers.
        public static let cryptoUnavailable: Code = Code("crypto_unavailable", .unreachable)
    }
}
