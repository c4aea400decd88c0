//! Tables as LaTeX, with the rounded numbers of the page.

use super::table::{Shown, Table, Value};

/// Begins each file.
pub(super) const OPENING: &str =
    "% Made by snapback report. It needs \\usepackage{booktabs,longtable,array}.\n";
/// A column of text is wrapped if a cell has more letters.
const LONGEST_LINE: usize = 28;
/// Wrapped columns share what this leaves them, where each other column takes `NARROW` of the line.
const NARROW: f64 = 0.085;
const LEAST_WRAPPED: f64 = 0.12;

/// Text that LaTeX prints as it is.
fn escaped(text: &str) -> String {
    let mut safe = String::new();
    for letter in text.chars() {
        match letter {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => safe.extend(['\\', letter]),
            // After the end of a row, these would be taken for its options.
            '[' | ']' | '*' => safe.extend(['{', letter, '}']),
            '\\' => safe += "\\textbackslash{}",
            '~' => safe += "\\textasciitilde{}",
            '^' => safe += "\\textasciicircum{}",
            '<' | '>' | '|' => safe.extend(['$', letter, '$']),
            '−' => safe += "$-$",
            '×' => safe += "$\\times$",
            'η' => safe += "$\\eta$",
            'α' => safe += "$\\alpha$",
            '²' => safe += "\\textsuperscript{2}",
            '₁' => safe += "\\textsubscript{1}",
            '₂' => safe += "\\textsubscript{2}",
            '\u{a0}' => safe.push('~'),
            '\n' => safe.push(' '),
            _ => safe.push(letter),
        }
    }
    safe
}

fn alignment(table: &Table, columns: &[Shown]) -> String {
    let is_long = |column: &Shown| {
        table
            .rows
            .iter()
            .any(|row| matches!(&row[column.index], Value::Text(text) if text.chars().count() > LONGEST_LINE))
    };
    let wrapped = columns.iter().filter(|column| is_long(column)).count();
    let share = ((0.95 - NARROW * (columns.len() - wrapped) as f64) / wrapped as f64).max(LEAST_WRAPPED);
    let of_column = |column: &Shown| match column {
        _ if is_long(column) => format!(">{{\\raggedright\\arraybackslash}}p{{{share:.2}\\linewidth}}"),
        Shown { is_numeric: true, .. } => "r".into(),
        _ => "l".into(),
    };
    columns.iter().map(of_column).collect()
}

/// A heading in lines of one word, so that it is no wider than the numbers under it need.
fn stacked(column: &Shown) -> String {
    let words: Vec<String> = column.heading.split(' ').map(escaped).collect();
    format!("\\shortstack[{}]{{{}}}", if column.is_numeric { 'r' } else { 'l' }, words.join("\\\\"))
}

pub(super) fn table(caption: &str, table: &Table) -> String {
    let columns = table.shown();
    let line = |cells: Vec<String>| format!("{} \\\\", cells.join(" & "));
    let mut lines = vec![
        "\n{\\small\\setlength{\\tabcolsep}{4pt}".into(),
        format!("\\begin{{longtable}}{{@{{}}{}@{{}}}}", alignment(table, &columns)),
        format!("\\caption{{{}}} \\\\", escaped(caption)),
        "\\toprule".into(),
        line(columns.iter().map(stacked).collect()),
        "\\midrule".into(),
    ];
    for (index, row) in table.rows.iter().enumerate() {
        if let Some(band) = table.band_above(index) {
            lines.push(format!(
                "\\multicolumn{{{}}}{{@{{}}l}}{{\\textit{{{}}}}} \\\\*",
                columns.len(),
                escaped(&band)
            ));
        }
        lines.push(line(
            columns.iter().map(|column| escaped(&row[column.index].printed(column.has_fractions))).collect(),
        ));
    }
    lines.extend(["\\bottomrule".into(), "\\end{longtable}}\n".into()]);
    lines.join("\n")
}
