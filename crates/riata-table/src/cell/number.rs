//! Numbers as people write them: 1,234.5, 1 234,5, $12, (12), 12%.

use crate::options::Decimal;

/// What is known about the decimal mark of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Marks {
    Point,
    Comma,
    /// 1.234 has a decimal point, but 1,234 could be either and is refused.
    LikelyPoint,
    /// Both 1.234 and 1,234 are refused.
    Unknown,
}

impl From<Decimal> for Marks {
    fn from(decimal: Decimal) -> Self {
        match decimal {
            Decimal::Point => Self::Point,
            Decimal::Comma => Self::Comma,
        }
    }
}

impl Marks {
    /// The finite number in a cell, if it holds exactly one.
    pub fn parse(self, cell: &str) -> Option<f64> {
        let read = |decimal| parse_number_with(cell, decimal);
        match self {
            Self::Point => read(Decimal::Point),
            Self::Comma => read(Decimal::Comma),
            Self::LikelyPoint if !cell.contains(',') => read(Decimal::Point),
            Self::LikelyPoint | Self::Unknown => match (read(Decimal::Point), read(Decimal::Comma)) {
                (Some(point), Some(comma)) if point != comma => None,
                (point, comma) => point.or(comma),
            },
        }
    }

    /// Whether a point in a number can be taken as its decimal mark without a second look.
    pub fn trusts_points(self) -> bool {
        matches!(self, Self::Point | Self::LikelyPoint)
    }
}

pub(crate) fn parse_number_with(cell: &str, decimal: Decimal) -> Option<f64> {
    let cell = cell.trim();
    // Accountants put losses in brackets.
    let (cell, bracketed) = match cell.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')) {
        Some(inner) => (inner, true),
        None => (cell, false),
    };
    let (cell, sign_outside) = strip_sign(cell);
    let (cell, percent) = cell.strip_suffix('%').map_or((cell, false), |rest| (rest, true));
    let bare = cell.strip_prefix(is_currency).or_else(|| cell.strip_suffix(is_currency)).unwrap_or(cell);
    let (digits, sign_inside) = strip_sign(bare.trim());
    let sign = match (bracketed, sign_outside, sign_inside) {
        (true, None, None) => -1.0,
        (false, sign, None) | (false, None, sign) => sign.unwrap_or(1.0),
        _ => return None,
    };
    let value = parse_unsigned(digits, decimal)?;
    Some(sign * if percent { value / 100.0 } else { value }).filter(|value| value.is_finite())
}

fn is_currency(character: char) -> bool {
    matches!(character, '$' | '£' | '¥' | '\u{20a0}'..='\u{20c0}')
}

fn strip_sign(text: &str) -> (&str, Option<f64>) {
    match (text.strip_prefix(['-', '\u{2212}']), text.strip_prefix('+')) {
        (Some(rest), _) => (rest, Some(-1.0)),
        (_, Some(rest)) => (rest, Some(1.0)),
        _ => (text, None),
    }
}

fn parse_unsigned(text: &str, decimal: Decimal) -> Option<f64> {
    let (mark, other) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    if !text.starts_with(|first: char| first.is_ascii_digit() || first == mark) {
        return None;
    }
    let separates = |c: char| c == other || matches!(c, ' ' | '\'' | '\u{2019}' | '\u{a0}' | '\u{202f}' | '\u{2009}');
    let (whole, fraction) = text.split_at(text.find(mark).unwrap_or(text.len()));
    match whole.chars().find(|&c| separates(c)) {
        Some(separator) if !is_grouped(whole, separator) => return None,
        None if decimal == Decimal::Point => return fast_float2::parse(text).ok(),
        _ => {}
    }
    let mut plain = [0; 96];
    let mut length = 0;
    let fraction = fraction.chars().map(|c| if c == mark { '.' } else { c });
    for character in whole.chars().filter(|&c| !separates(c)).chain(fraction) {
        *plain.get_mut(length)? = u8::try_from(character).ok()?;
        length += 1;
    }
    fast_float2::parse(&plain[..length]).ok()
}

/// Whether digits are in thousands (1,234,567) or in lakhs (12,34,567).
fn is_grouped(whole: &str, separator: char) -> bool {
    let mut groups = whole.split(separator);
    let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else { return false };
    let in_groups_of = |size| first.len() <= size && groups.clone().all(|group| group.len() == size);
    whole.chars().all(|c| c.is_ascii_digit() || c == separator)
        && !first.starts_with('0')
        && last.len() == 3
        && (in_groups_of(3) || separator == ',' && in_groups_of(2))
}
