//! A table, which is shown on the page with rounded numbers and written as CSV in full.

use maud::{Markup, html};

/// A longer table is cut short on the page.
const MOST_ROWS_SHOWN: usize = 120;

/// One cell.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Empty,
    Text(String),
    Number(f64),
    /// A p value.
    Probability(f64),
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        if text.is_empty() { Self::Empty } else { Self::Text(text.into()) }
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        if number.is_finite() { Self::Number(number + 0.0) } else { Self::Empty }
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// A column's name in the CSV file and its heading on the page. It is left out of either if that is empty.
pub(super) type Column<'a> = (&'a str, &'a str);

/// As a heading, this sets a column's values above their runs of rows instead of beside them.
pub(super) const BAND: &str = "(band)";

/// Rows under fixed columns.
pub(super) struct Table<'a> {
    /// Its file's name. Tables of one name share that file.
    pub name: &'static str,
    pub columns: Vec<Column<'a>>,
    pub rows: Vec<Vec<Value>>,
}

/// A row of anything that can be a [`Value`].
macro_rules! row {
    ($($value:expr),* $(,)?) => { vec![$($crate::report::table::Value::from($value)),*] };
}
pub(super) use row;

/// A column that is shown.
pub(super) struct Shown<'a> {
    pub index: usize,
    pub heading: &'a str,
    pub is_numeric: bool,
    pub has_fractions: bool,
}

impl Table<'_> {
    /// Its columns that have a heading, and are not empty throughout.
    pub(super) fn shown(&self) -> Vec<Shown<'_>> {
        let values = |index: usize| self.rows.iter().map(move |row| &row[index]);
        let columns = self.columns.iter().enumerate().map(|(index, &(_, heading))| Shown {
            index,
            heading,
            is_numeric: !values(index).any(|value| matches!(value, Value::Text(_))),
            has_fractions: values(index)
                .any(|value| matches!(value, Value::Number(number) if number.fract() != 0.0)),
        });
        columns
            .filter(|it| {
                !["", BAND].contains(&it.heading) && values(it.index).any(|value| *value != Value::Empty)
            })
            .collect()
    }

    /// The heading that stands above a row, if it begins a run.
    pub(super) fn band_above(&self, row: usize) -> Option<String> {
        let band = self.columns.iter().position(|&(_, heading)| heading == BAND)?;
        (row == 0 || self.rows[row - 1][band] != self.rows[row][band])
            .then(|| self.rows[row][band].printed(false))
    }

    /// The table for the page.
    pub(super) fn html(&self) -> Markup {
        let shown = self.shown();
        html! {
            (sideways_hint(shown.len()))
            div.scroll { table {
                thead { tr { @for column in &shown { th.number[column.is_numeric] { (column.heading) } } } }
                tbody { @for (at, row) in self.rows.iter().enumerate().take(MOST_ROWS_SHOWN) {
                    @if let Some(band) = self.band_above(at) { tr { th.band colspan=(shown.len()) { (band) } } }
                    tr { @for column in &shown { td.number[column.is_numeric] { (row[column.index].html(column.has_fractions)) } } }
                } }
            } }
            @if self.rows.len() > MOST_ROWS_SHOWN {
                p.note { "These are the first " (MOST_ROWS_SHOWN) " of " (self.rows.len()) " rows; the CSV file has all." }
            }
        }
    }
}

/// Tells the reader of a narrow screen that a table of this many columns goes on beyond its edge.
pub(super) fn sideways_hint(columns: usize) -> Markup {
    html! { @if columns > 3 { p.sideways { (columns) " columns: swipe the table sideways to see them all." } } }
}

impl Value {
    /// For reading. Among `fractions`, a whole number gets as many digits as they do.
    pub(super) fn printed(&self, fractions: bool) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text(text) => text.replace(" = ", "\u{a0}=\u{a0}"),
            Self::Number(number) if fractions => three_digits(*number),
            Self::Number(number) => rounded(*number),
            Self::Probability(p) => printed_p(*p),
        }
    }

    fn html(&self, fractions: bool) -> Markup {
        html! {
            @if matches!(self, Self::Probability(p) if *p < 0.05) { b { (self.printed(fractions)) } } @else { (self.printed(fractions)) }
        }
    }

    /// Its text in a CSV file, where numbers keep every digit.
    pub(super) fn exact(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text(text) => text.clone(),
            Self::Number(number) | Self::Probability(number) if *number != 0.0 && number.abs() < 1e-5 => {
                format!("{number:e}")
            }
            Self::Number(number) | Self::Probability(number) => number.to_string(),
        }
    }
}

/// A number for reading: a whole one as it is, any other to three significant digits.
pub(super) fn rounded(number: f64) -> String {
    if number.fract() == 0.0 { number.to_string().replace('-', "−") } else { three_digits(number) }
}

/// A number to three significant digits, or as a whole number if it has more.
pub(super) fn three_digits(number: f64) -> String {
    let decimals = if number == 0.0 { 0.0 } else { 2.0 - (1.0005 * number.abs()).log10().floor() };
    format!("{number:.*}", decimals.clamp(0.0, 6.0) as usize).replace('-', "−")
}

/// A p value as journals print it. One that is just under .05 is not rounded up to that.
pub(super) fn printed_p(p: f64) -> String {
    if p < 0.001 {
        "< .001".into()
    } else if (0.0495..0.05).contains(&p) {
        format!(".0{}", (p * 10_000.0).floor())
    } else {
        format!("{p:.3}").trim_start_matches('0').into()
    }
}

/// The same in a sentence, with its letter, and on one line.
pub(super) fn p_value(p: f64) -> String {
    format!("p {}{}", if p < 0.001 { "" } else { "= " }, printed_p(p)).replace(' ', "\u{a0}")
}

#[cfg(test)]
mod tests {
    use super::printed_p;

    #[test]
    fn a_significant_p_is_never_printed_as_05() {
        let printed = [0.0009, 0.0494, 0.0496, 0.049_999, 0.05, 0.0504].map(printed_p);
        assert_eq!(printed, ["< .001", ".049", ".0496", ".0499", ".050", ".050"]);
    }
}
