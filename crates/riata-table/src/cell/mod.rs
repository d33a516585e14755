//! What the text of one cell means: missing, a number, a date or a level.

mod date;
mod number;

use std::borrow::Cow;
use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;

pub(crate) use date::{date_in_either_order, days_since_1970, format_date};
pub(crate) use number::{Marks, parse_number_with};

/// Case matters: "Na" is sodium and "Nan" is a name.
const MISSING: [&str; 14] =
    ["", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "-nan", "#N/A", "null", "NULL", "Null", "<NA>", "NaT"];

pub(crate) fn is_missing(cell: &str, also: &[String]) -> bool {
    let cell = cell.trim();
    MISSING.contains(&cell) || also.iter().any(|spelling| spelling == cell)
}

/// Removes the differences that a reader cannot see: outer spaces, control characters, and how accents are stored.
pub(crate) fn tidy(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return text.into();
    }
    let pieces: Vec<&str> = text.split(char::is_control).filter(|piece| !piece.is_empty()).collect();
    pieces.join(" ").trim().nfc().collect::<String>().into()
}

/// The level that a cell stands for. Programs write one boolean as true, True or TRUE, and one code as 12 or 12.0.
pub(crate) fn level(cell: &str) -> Cow<'_, str> {
    let cell = cell.trim();
    if let Some(boolean) = ["true", "false"].into_iter().find(|word| cell.eq_ignore_ascii_case(word)) {
        return boolean.into();
    }
    match cell.split_once('.') {
        Some((whole, zeros)) if (zeros == "0" || zeros == "00") && whole.parse::<i64>().is_ok() => whole.into(),
        _ => tidy(cell),
    }
}

/// Sorts levels: numbers by value, then text.
pub(crate) fn compare_levels(a: &str, b: &str) -> Ordering {
    let value = |level| Marks::Point.parse(level).unwrap_or(f64::INFINITY);
    value(a).total_cmp(&value(b)).then_with(|| a.cmp(b))
}
