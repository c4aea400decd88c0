//! Text that is being edited: its caret, its selection, and what can be undone.

use std::ops::Range;

/// How many changes can be undone.
const UNDO_DEPTH: usize = 200;

/// Places in it are in bytes.
#[derive(Clone)]
pub(super) struct EditedText {
    text: String,
    most_chars: usize,
    caret: usize,
    /// The selection's other end.
    anchor: usize,
    /// The text and the caret before each of the latest changes.
    earlier: Vec<(String, usize)>,
}

impl EditedText {
    pub(super) fn new(text: &str, most_chars: usize) -> Self {
        Self { text: text.into(), most_chars, caret: text.len(), anchor: text.len(), earlier: Vec::new() }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn caret(&self) -> usize {
        self.caret
    }

    pub(super) fn selection(&self) -> Range<usize> {
        self.caret.min(self.anchor)..self.caret.max(self.anchor)
    }

    /// Moves the caret, and the selection's other end with it unless that `selects`.
    pub(super) fn move_to(&mut self, place: usize, selects: bool) {
        self.caret = place;
        if !selects {
            self.anchor = place;
        }
    }

    /// The place a letter before the caret, or the start of the word there.
    pub(super) fn before(&self, by_word: bool) -> usize {
        let head = &self.text[..self.caret];
        if by_word {
            head.trim_end_matches(|it: char| !it.is_alphanumeric())
                .trim_end_matches(char::is_alphanumeric)
                .len()
        } else {
            self.caret - head.chars().next_back().map_or(0, char::len_utf8)
        }
    }

    /// The place a letter after it, or the end of the word there.
    pub(super) fn after(&self, by_word: bool) -> usize {
        let tail = &self.text[self.caret..];
        if by_word {
            let rest = tail
                .trim_start_matches(|it: char| !it.is_alphanumeric())
                .trim_start_matches(char::is_alphanumeric);
            self.text.len() - rest.len()
        } else {
            self.caret + tail.chars().next().map_or(0, char::len_utf8)
        }
    }

    /// Selects the word at the caret.
    pub(super) fn select_word(&mut self) {
        let (head, tail) = self.text.split_at(self.caret);
        self.anchor = head.trim_end_matches(char::is_alphanumeric).len();
        self.caret = self.text.len() - tail.trim_start_matches(char::is_alphanumeric).len();
    }

    /// Puts as many of these letters as there is room for in the place of the selection.
    pub(super) fn replace(&mut self, letters: impl IntoIterator<Item = char>) {
        let selection = self.selection();
        let kept = self.text.chars().count() - self.text[selection.clone()].chars().count();
        let new: String = letters.into_iter().take(self.most_chars.saturating_sub(kept)).collect();
        if new.is_empty() && selection.is_empty() {
            return;
        }
        if self.earlier.len() == UNDO_DEPTH {
            self.earlier.remove(0);
        }
        self.earlier.push((self.text.clone(), selection.end));
        self.text.replace_range(selection.clone(), &new);
        self.move_to(selection.start + new.len(), false);
    }

    /// Deletes the selection or, without one, all between the caret and `place`.
    pub(super) fn delete_to(&mut self, place: usize) {
        if self.selection().is_empty() {
            self.caret = place;
        }
        self.replace([]);
    }

    pub(super) fn undo(&mut self) {
        if let Some((text, caret)) = self.earlier.pop() {
            self.text = text;
            self.move_to(caret, false);
        }
    }
}
