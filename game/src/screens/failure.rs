//! Why a game could not be joined or played, in the player's language.

use snapback_shared::client::Failure;
use snapback_shared::protocol::VERSION;
use snapback_shared::protocol::greeting::Refusal;

use crate::Error;
use crate::paint::Canvas;

/// One or two sentences. A cause that the system gave stays in its own words.
pub(crate) fn explain(canvas: &Canvas, error: &Error) -> String {
    let Error::Client(failure) = error else { return canvas.phrase("failure.start", &[("cause", error)]) };
    let key = match failure {
        Failure::Version(theirs) => {
            return canvas.phrase("failure.version", &[("theirs", theirs), ("ours", &VERSION)]);
        }
        Failure::NoAnswer(address) => return canvas.phrase("failure.no_answer", &[("address", address)]),
        Failure::Protocol(cause) => return canvas.phrase("failure.protocol", &[("cause", cause)]),
        Failure::Technique(cause) => return cause.clone(),
        Failure::ServerGone => "failure.server_gone",
        Failure::ScreenedOut => "farewell.screened_out_text",
        Failure::Blocked => "failure.blocked",
        Failure::Refused(Refusal::WrongCode) => "failure.wrong_code",
        Failure::Refused(Refusal::Full) => "failure.full",
        Failure::Refused(Refusal::Reserved | Refusal::Agent(_)) => "failure.reserved",
        Failure::Refused(Refusal::InUse) => "failure.in_use",
        Failure::Refused(Refusal::NeedsId) => "failure.needs_id",
        Failure::Refused(Refusal::OtherParty) => "failure.other_party",
        Failure::Refused(Refusal::OtherPlan) => "failure.other_plan",
        Failure::Refused(Refusal::Taken) => "failure.taken",
        Failure::Refused(Refusal::BadParticipant) => "failure.bad_participant",
        Failure::Refused(Refusal::Over) => "failure.over",
    };
    canvas.word(key).to_string()
}
