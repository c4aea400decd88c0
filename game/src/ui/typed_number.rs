//! A whole number that is typed with no field to show it, as the point of a scale is.

use std::ops::Range;

/// A digit that follows another within this time continues its number.
const CONTINUES_S: f64 = 1.5;

#[derive(Default)]
pub(crate) struct TypedNumber {
    text: String,
    last_s: f64,
}

impl TypedNumber {
    /// What has been typed, if it is a sign that waits for its digit.
    pub(crate) fn is_only_a_sign(&self) -> bool {
        self.text == "-"
    }

    /// Takes a digit, a minus sign or a decimal mark, and returns the number so far if it is among `allowed`.
    pub(crate) fn push(&mut self, numeral: char, time_s: f64, allowed: Range<i64>) -> Option<i64> {
        let longer = format!("{}{numeral}", self.text);
        // A sign waits for its digit, so that -2 can never be taken for 2; nor is 2.5 taken for 5.
        let begins_one = allowed.clone().any(|number| number.to_string().starts_with(&longer));
        let continues = self.is_only_a_sign()
            || time_s - self.last_s < CONTINUES_S && (begins_one || longer.contains(['.', ',']));
        self.text = if continues && numeral != '-' { longer } else { numeral.into() };
        self.last_s = time_s;
        self.text.parse().ok().filter(|number| allowed.contains(number))
    }
}
