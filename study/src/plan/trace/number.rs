//! Numbers as spreadsheets and logging scripts write them, with a decimal point or a decimal comma.

use snapback_shared::document::Problem;

use super::stated::Source;

/// A value, and the line that it is on.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub line: usize,
    pub text: &'a str,
}

/// What stands before the decimals. The other may part thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Point,
    Comma,
}

impl Mark {
    fn letter(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    /// The number in a text, if this is its decimal mark.
    pub(super) fn number(self, text: &str) -> Option<f64> {
        let thousands = [self.other().letter(), ' ', '\u{a0}', '\u{202f}', '\'', '’'];
        let (whole, decimals) = text.split_at(text.find(self.letter()).unwrap_or(text.len()));
        // A comma with nothing before it follows an empty cell.
        if text.starts_with(',') || whole.contains(thousands) && !is_in_thousands(whole, &thousands) {
            return None;
        }
        let plain = whole.replace(thousands, "") + &decimals.replacen(self.letter(), ".", 1);
        plain.replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite())
    }
}

fn is_in_thousands(text: &str, marks: &[char]) -> bool {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = text.split(marks);
    let first = groups.next().unwrap_or_default();
    let leads = (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0');
    leads && groups.all(|group| group.len() == 3 && is_digits(group))
}

pub(super) fn is_number(text: &str) -> bool {
    Mark::Point.number(text).or(Mark::Comma.number(text)).is_some()
}

/// The decimal mark of a column, in which no number is above `most`. `separator` parts it from others, if it has any.
pub(super) fn decimal_mark(
    source: &Source,
    cells: &[Cell],
    separator: Option<u8>,
    most: f64,
) -> Result<Mark, Problem> {
    let only = |mark: Mark| {
        cells.iter().find(|cell| mark.number(cell.text).is_some() && mark.other().number(cell.text).is_none())
    };
    let own = match (only(Mark::Point), only(Mark::Comma)) {
        (Some(point), Some(comma)) => {
            let cause = "some numbers have a decimal comma and some a point; write all with a point, and name any \
                         columns in a first line such as `time_s,rtt_ms`";
            return Err(source.problem_at(point.line.max(comma.line), cause));
        }
        (Some(point), None) => Some((Mark::Point, point)),
        (None, Some(comma)) => Some((Mark::Comma, comma)),
        (None, None) => None,
    };
    match (own, source.stated.decimal) {
        (Some((own, cell)), Some(planned)) if own != planned => {
            Err(source.refuse_key("decimal", format!("line {} has `{}`", cell.line, short(cell.text))))
        }
        (Some((mark, _)), _) | (None, Some(mark)) => Ok(mark),
        (None, None) => mark_before_three_digits(source, cells, separator, most),
    }
}

/// The decimal mark of a column in which three digits follow every mark, as in `1.300`.
fn mark_before_three_digits(
    source: &Source,
    cells: &[Cell],
    separator: Option<u8>,
    most: f64,
) -> Result<Mark, Problem> {
    let numbers =
        cells.iter().filter(|cell| Mark::Point.number(cell.text).is_some_and(|number| number > 0.0));
    let (marked, whole): (Vec<&Cell>, Vec<&Cell>) = numbers.partition(|cell| cell.text.contains(['.', ',']));
    let Some(first) = marked.first() else { return Ok(Mark::Point) };
    let mark = if first.text.contains('.') { Mark::Point } else { Mark::Comma };
    let too_large_as_thousands = marked.iter().any(|cell| mark.other().number(cell.text) > Some(most));
    let is_decimal = match (mark, separator) {
        _ if marked.iter().any(|cell| cell.text.contains(mark.other().letter())) => false,
        // Where points part thousands, commas do not part columns.
        (Mark::Point, Some(b',')) => true,
        // Whoever writes three decimals writes them for every number.
        _ if !whole.is_empty() => false,
        (Mark::Comma, _) | (Mark::Point, Some(b';')) => too_large_as_thousands,
        (Mark::Point, _) => true,
    };
    if is_decimal {
        return Ok(mark);
    }
    let text = short(first.text);
    let thousands = text.replace(mark.letter(), "");
    let line = format!(
        "decimal = \"{}\"    # if it is {thousands}; or \"{}\" if it has decimals",
        mark.other().letter(),
        mark.letter()
    );
    Err(source.ask(
        first.line,
        format!("`{text}` is ambiguous: its mark may part thousands or decimals"),
        &[&line],
    ))
}

/// Whether a line or a cell is a spreadsheet's error, such as `#DIV/0!`, `#NAME?` or `#N/A`, in any language.
pub(super) fn is_spreadsheet_error(text: &str) -> bool {
    let first = text.trim().split([',', ';', '\t']).next().unwrap_or_default().trim_matches('"');
    let Some(name) = first.strip_prefix('#') else { return false };
    let capitals =
        name.contains(char::is_alphabetic) && !name.contains(|c: char| c.is_lowercase() || c == ' ');
    let not_available = name == "NV" || (name.contains('/') && name.chars().count() <= 4);
    capitals && (name.ends_with(['!', '?']) || not_available)
}

/// The digits at the start of a text, with their decimals, and what follows.
pub(super) fn leading_number(text: &str) -> Option<(f64, &str)> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let whole = Some(digits(text)).filter(|&whole| whole > 0)?;
    let decimals = text[whole..].strip_prefix(['.', ',']).map_or(0, digits);
    let end = if decimals > 0 { whole + 1 + decimals } else { whole };
    Some((Mark::Point.number(&text[..end].replace(',', "."))?, &text[end..]))
}

/// As much of a text as a message has room for.
pub(super) fn short(text: &str) -> String {
    text.trim().chars().take(40).collect()
}
