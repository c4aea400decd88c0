//! The code or address that each way of ending gives, and whether everyone must bring an id.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use snapback_shared::document::{Node, Problem};
use snapback_shared::protocol::step::Exit;

use super::Plan;
use super::declaration::{Key, Takes, names};

const MAX_CHARS: usize = 300;
/// Stands for the id that the participant gave.
const PARTICIPANT: &str = "{participant}";
/// What an address cannot hold as it is.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// A key for each way of ending.
pub(super) fn keys() -> Vec<Key> {
    let help = |exit| match exit {
        Exit::Finished => "For someone who played every round, and answered the closing questions.",
        Exit::Inattentive => {
            "For someone who finished, but failed more attention checks than max_failed_checks allows."
        }
        Exit::Released => "For someone whose session ended early, through no act of theirs.",
        Exit::Declined => "For someone who did not consent.",
        Exit::Stopped => "For someone who chose to stop.",
        Exit::Dismissed => "For someone who was away or idle for too long, or whose seat you freed.",
        Exit::ScreenedOut => "For someone whose network, computer or answers ruled them out.",
        Exit::Unpaired => "For someone who left the waiting room, waited too long, or found the study full.",
    };
    Exit::ALL.map(|exit| Key::new(exit.name(), Takes::Text, help(exit))).to_vec()
}

fn code_or_address(text: &str) -> Result<String, String> {
    let text = text.trim();
    let is_plain = !text.contains(|letter: char| letter.is_whitespace() || letter.is_control());
    let is_safe =
        !text.contains(':') || ["https://", "http://"].iter().any(|scheme| text.starts_with(scheme));
    if is_plain && is_safe && (1..=MAX_CHARS).contains(&text.chars().count()) {
        return Ok(text.into());
    }
    Err(format!("must be a code or an https:// address, of up to {MAX_CHARS} characters and no spaces"))
}

/// A part of a code or an address that some other program was meant to fill in: `{{%PROLIFIC_PID%}}`, `[id]`, or SONA's
/// `%SURVEY_CODE%` and `XXXX`.
fn foreign_placeholder(text: &str) -> Option<String> {
    let text = text.replace(PARTICIPANT, "");
    let escaped = "%7bparticipant%7d";
    let is_name = |word: &str| word.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '_');
    let is_placeholder = |part: &&str| {
        let between_percents = part.strip_prefix('%').and_then(|rest| rest.strip_suffix('%'));
        part.contains(['{', '}', '<', '>']) && text.contains("://")
            || part.contains(['{', '}'])
            || part.starts_with('[') && part.ends_with(']') && is_name(&part[1..part.len() - 1])
            || part.to_lowercase().contains(escaped)
            || between_percents.is_some_and(is_name)
            || part.len() >= 3 && part.chars().all(|letter| letter == 'X') && text.contains("://")
    };
    text.split(['?', '&', '=']).find(is_placeholder).map(String::from)
}

impl Plan {
    /// Reads `[completion]` and `require_id`.
    pub(super) fn take_completion(&mut self, root: &Node) -> Result<(), Problem> {
        let has_visits = self.arrangement.visit_count() > 1;
        self.require_id = root.flag_or("require_id", has_visits)?;
        if has_visits && !self.require_id {
            return Err(root
                .need("require_id")?
                .complaint("must be true with `visits`, since only their id tells who has come back"));
        }
        let Some(table) = root.get("completion") else { return Ok(()) };
        table.only(&names(&keys()))?;
        for exit in Exit::ALL {
            let Some(node) = table.get(exit.name()) else { continue };
            let text = node.read(code_or_address)?;
            if let Some(placeholder) = foreign_placeholder(&text) {
                self.flaw.get_or_insert(node.complaint(format!(
                    "has `{placeholder}`, which nothing would fill in; write {PARTICIPANT} where the participant's id belongs"
                )));
            }
            if exit == Exit::Inattentive && root.get("max_failed_checks").is_none() {
                return Err(node.complaint("is given to nobody unless the plan has `max_failed_checks`"));
            }
            self.completion.insert(exit, text);
        }
        // Without an id, their address would credit nobody.
        self.require_id |=
            root.get("require_id").is_none() && self.completion.values().any(|it| it.contains(PARTICIPANT));
        Ok(())
    }

    /// What is written for a way of ending. Someone inattentive has finished too, and gets that code if they have none of their own.
    fn written_completion(&self, exit: Exit) -> Option<&String> {
        let key = if exit == Exit::Inattentive && !self.completion.contains_key(&exit) {
            Exit::Finished
        } else {
            exit
        };
        self.completion.get(&key)
    }

    /// Whether a way of ending gives a code or an address.
    pub fn has_completion(&self, exit: Exit) -> bool {
        self.written_completion(exit).is_some()
    }

    /// That code or address, for someone who gave this id.
    pub fn completion_for(&self, exit: Exit, id: Option<&str>) -> Option<String> {
        let written = self.written_completion(exit)?;
        let id = id.unwrap_or_default();
        let filling =
            if written.contains("://") { utf8_percent_encode(id, ESCAPED).to_string() } else { id.into() };
        Some(written.replace(PARTICIPANT, &filling))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_programs_placeholders_are_found_and_escapes_are_none() {
        for value in [
            "{{%PROLIFIC_PID%}}",
            "%SURVEY_CODE%",
            "XXXX",
            "${e://Field/id}",
            "{Participant}",
            "%7Bparticipant%7D",
            "[id]",
            "<id>",
        ] {
            let address = format!("https://example.org/done?a={{participant}}&survey_code={value}");
            assert_eq!(foreign_placeholder(&address).as_deref(), Some(value));
        }
        for text in [
            "https://example.org/?next=%2Fa%2F&cc=C1XXXX&id={participant}",
            "XXXX",
            "<b>C0DE",
            "OK-{participant}",
        ] {
            assert_eq!(foreign_placeholder(text), None, "{text}");
        }
    }
}
