//! Numbers with no more digits than the page can show, which keeps it small.

use std::io;

use serde::Serialize;

const DIGITS: i32 = 6;

/// To six significant digits.
pub(crate) fn round(value: f64) -> f64 {
    to_digits(value, DIGITS)
}

/// To at least six significant digits, and more where `value` is far from zero compared with the `spread` of its kind.
pub(crate) fn round_within(value: f64, spread: f64) -> f64 {
    to_digits(value, DIGITS + (value.abs() / spread).log10().clamp(0.0, 10.0) as i32)
}

fn to_digits(value: f64, digits: i32) -> f64 {
    format!("{value:.*e}", digits as usize - 1).parse().unwrap_or(value)
}

/// A rounded value for each stop of the slider, or a single one that holds at all of them.
#[derive(Serialize)]
pub(crate) struct Series(Vec<f64>);

impl FromIterator<f64> for Series {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut values: Vec<f64> = values.into_iter().map(round).collect();
        if values.windows(2).all(|pair| pair[0] == pair[1]) {
            values.truncate(1);
        }
        Self(values)
    }
}

/// Writes each number of a JSON document in its shortest form, so that the page's size does not depend on units.
pub(crate) struct Shortest;

impl serde_json::ser::Formatter for Shortest {
    fn write_f64<W: ?Sized + io::Write>(&mut self, writer: &mut W, value: f64) -> io::Result<()> {
        let shorter = std::cmp::min_by_key(format!("{value}"), format!("{value:e}"), String::len);
        writer.write_all(shorter.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_keeps_what_tells_values_apart() {
        assert_eq!(round(-0.123456789), -0.123457);
        assert_eq!(round(1e-300), 1e-300);
        assert_eq!(round_within(1e8 + 0.123456789, 1.0), 1e8 + 0.12346);
        assert_eq!(round_within(0.0, 0.0), 0.0);
    }
}
