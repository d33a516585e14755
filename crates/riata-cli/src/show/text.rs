//! Numbers that are short, and text from a table that stays text wherever it is shown.

use std::borrow::Cow;

/// The columns of a terminal that prose keeps within.
pub const WIDTH: usize = 80;
const LONGEST_LABEL: usize = 40;

/// Whether a terminal would act on a character, or reorder the line for it, and not show it.
fn is_hazard(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str, needs_it: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_it) {
        return text.into();
    }
    text.chars().map(|c| if needs_it(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, is_hazard)
}

/// A name for a report. A long one loses its middle, as levels and products differ at their ends.
pub fn label(name: &str) -> String {
    let characters: Vec<char> = printable(name).chars().collect();
    if characters.len() <= LONGEST_LABEL {
        return characters.into_iter().collect();
    }
    let (start, end) = (&characters[..LONGEST_LABEL / 2], &characters[characters.len() + 1 - LONGEST_LABEL / 2..]);
    start.iter().chain(&['…']).chain(end).collect()
}

/// A cell of CSV. An apostrophe goes before text that a spreadsheet would run as a formula.
pub fn spreadsheet_safe(cell: &str) -> Cow<'_, str> {
    let cell = escape(cell, |c| c.is_control() && !matches!(c, '\t' | '\n' | '\r'));
    let is_number =
        || cell[1..].chars().all(|c| c.is_ascii_digit() || ".,".contains(c)) || cell.parse().is_ok_and(f64::is_finite);
    let is_formula = match cell.chars().next() {
        Some('+' | '-') => !is_number(),
        first => matches!(first, Some('=' | '@' | '\t' | '\r')),
    };
    if is_formula { format!("'{cell}").into() } else { cell }
}

/// At most this many significant digits, though whole numbers keep all of theirs.
pub fn number(value: f64, digits: usize) -> String {
    let trim = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
    };
    let scientific = format!("{value:.*e}", digits - 1);
    match scientific.split_once('e').and_then(|(mantissa, exponent)| Some((mantissa, exponent.parse::<i32>().ok()?))) {
        _ if value == 0.0 => "0".to_owned(),
        Some((_, exponent @ -4..=8)) => trim(&format!("{value:.*}", (digits as i32 - 1 - exponent).max(0) as usize)),
        Some((mantissa, exponent)) => format!("{}e{exponent}", trim(mantissa)),
        None => scientific,
    }
}

/// A share of 1. It reads as 100% only if it is.
pub fn percent(share: f64, decimals: usize) -> String {
    let step = 0.1_f64.powi(decimals as i32);
    let rounded = (100.0 * share / step).round() * step + 0.0;
    format!("{:.decimals$}%", if share < 1.0 - 1e-12 { rounded.min(100.0 - step) } else { rounded })
}

/// The first few names, and how many more there are.
pub fn some_of(names: &[String], shown: usize) -> String {
    match names.len().saturating_sub(shown) {
        0 | 1 => names.join(", "),
        more => format!("{} and {more} more", names[..shown].join(", ")),
    }
}

/// Lines break only at spaces, so that an option can be copied.
pub fn wrapping(width: usize) -> textwrap::Options<'static> {
    textwrap::Options::new(width).break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation)
}

pub fn paragraph(text: &str) -> String {
    textwrap::fill(text, wrapping(WIDTH)) + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_significant_digits() {
        let cases = [(0.979_063, "0.9791"), (-1500.4, "-1500"), (123_456.7, "123457"), (9.999_96, "10"), (-0.0, "0")];
        for (value, text) in cases.into_iter().chain([(1.5e-7, "1.5e-7"), (2e12, "2e12"), (f64::INFINITY, "inf")]) {
            assert_eq!(number(value, 4), text);
        }
    }

    #[test]
    fn only_all_is_a_hundred_percent() {
        assert_eq!([0.9999, 1.0, -1e-9, 0.256].map(|share| percent(share, 1)), ["99.9%", "100.0%", "0.0%", "25.6%"]);
    }

    #[test]
    fn long_labels_keep_both_ends() {
        let short = label(&format!("start{}end", "é".repeat(100)));
        assert!(short.starts_with("start") && short.ends_with("end") && short.chars().count() == LONGEST_LABEL);
    }
}
