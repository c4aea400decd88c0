//! A participant's id in what other people wrote.

use snapback_shared::protocol::question::Form;
use snapback_study::entries::{Answer, comparable_id};
use snapback_study::plan::Flow;

/// Stands for the id in another player's free text.
pub(super) const ERASED_ID: &str = "(erased id)";

/// Whether an id is unlikely to be written with another meaning, as `2`, `100` and `p1` are.
pub(super) fn is_distinctive(id: &str) -> bool {
    let least_chars = if id.contains(char::is_alphabetic) { 3 } else { 5 };
    id.chars().count() >= least_chars
}

/// `text`, with `stand_in` wherever it has `id` as a word of its own.
pub(super) fn replaced(text: &str, id: &str, stand_in: &str) -> String {
    let mut done = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let is_id = rest.split_at_checked(id.len()).is_some_and(|(word, after)| {
            comparable_id(word) == comparable_id(id) && !after.starts_with(char::is_alphanumeric)
        });
        if is_id && !id.is_empty() && !done.ends_with(char::is_alphanumeric) {
            done += stand_in;
            rest = &rest[id.len()..];
        } else {
            done.push(first);
            rest = &rest[first.len_utf8()..];
        }
    }
    done
}

/// Another player's answer without `id`, if it is free text that has it.
pub(super) fn without_id(answer: &Answer, flow: &Flow, id: &str) -> Option<String> {
    let is_text = flow.question(&answer.question)?.form == Form::Text;
    if !is_text || !is_distinctive(id) || answer.participant == id {
        return None;
    }
    let text = answer.value.as_ref()?;
    Some(replaced(text, id, ERASED_ID)).filter(|new| new != text)
}
