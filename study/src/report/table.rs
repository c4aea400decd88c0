//! A table, which is shown on the page with rounded numbers and written as CSV in full.

use maud::{Markup, html};

/// A longer table is cut short on the page.
const MOST_ROWS_SHOWN: usize = 120;

/// One cell.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Empty,
    Text(String),
    Number(f64),
    /// A p value.
    Chance(f64),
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
pub type Column<'a> = (&'a str, &'a str);

/// Rows under fixed columns.
pub struct Table<'a> {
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

impl Table<'_> {
    /// The table for the page, without the columns that are empty throughout.
    pub fn html(&self) -> Markup {
        let column = |index: usize| self.rows.iter().map(move |row| &row[index]);
        let filled =
            |&index: &usize| !self.columns[index].1.is_empty() && column(index).any(|v| *v != Value::Empty);
        let numeric = |index: usize| !column(index).any(|value| matches!(value, Value::Text(_)));
        let shown: Vec<_> =
            (0..self.columns.len()).filter(filled).map(|index| (index, numeric(index))).collect();
        html! {
            div.scroll { table {
                thead { tr { @for &(index, numeric) in &shown { th.number[numeric] { (self.columns[index].1) } } } }
                tbody { @for row in self.rows.iter().take(MOST_ROWS_SHOWN) { tr {
                    @for &(index, numeric) in &shown { td.number[numeric] { (row[index].html()) } }
                } } }
            } }
            @if self.rows.len() > MOST_ROWS_SHOWN {
                p.note { "These are the first " (MOST_ROWS_SHOWN) " of " (self.rows.len()) " rows; the CSV file has all." }
            }
        }
    }
}

impl Value {
    fn html(&self) -> Markup {
        html! {
            @match self {
                Self::Empty => {}
                Self::Text(text) => (text),
                Self::Number(number) => (rounded(*number)),
                Self::Chance(p) => @if *p < 0.05 { b { (chance(*p)) } } @else { (chance(*p)) },
            }
        }
    }

    /// Its text in a CSV file, where numbers keep every digit.
    pub fn exact(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text(text) => text.clone(),
            Self::Number(number) | Self::Chance(number) if *number != 0.0 && number.abs() < 1e-5 => {
                format!("{number:e}")
            }
            Self::Number(number) | Self::Chance(number) => number.to_string(),
        }
    }
}

/// A number for reading: a whole one as it is, any other to three significant digits.
pub fn rounded(number: f64) -> String {
    let decimals = if number.fract() == 0.0 {
        0.0
    } else {
        (2.0 - (1.0005 * number.abs()).log10().floor()).clamp(0.0, 6.0)
    };
    format!("{number:.*}", decimals as usize).replace('-', "−")
}

/// A p value as journals print it.
pub fn chance(p: f64) -> String {
    if p < 0.001 { "< .001".into() } else { format!("{p:.3}").trim_start_matches('0').into() }
}

/// A count with its noun, which takes an s for any count but one.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
