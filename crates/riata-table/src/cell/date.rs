//! Dates, with or without a time, as days since 1970.

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::Offset;

use crate::options::DateOrder;

const SECONDS_PER_DAY: f64 = 86_400.0;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The day in a cell. Without an order, a date that depends on the order is refused.
pub(crate) fn days_since_1970(cell: &str, order: Option<DateOrder>) -> Option<f64> {
    match (order, date_in_either_order(cell)) {
        (Some(DateOrder::DayFirst), [day_first, _]) => day_first,
        (Some(DateOrder::MonthFirst), [_, month_first]) => month_first,
        (None, [Some(day_first), Some(month_first)]) if day_first != month_first => None,
        (None, [day_first, month_first]) => day_first.or(month_first),
    }
}

/// The day in a cell, read with the day first and with the month first.
pub(crate) fn date_in_either_order(cell: &str) -> [Option<f64>; 2] {
    let read = || {
        let cell = Some(cell.trim()).filter(|cell| (6..=48).contains(&cell.len()))?;
        let Some(colon) = cell.find(':') else { return Some((parse_date(cell)?, Time::midnight())) };
        let split = cell[..colon].rfind([' ', 'T'])?;
        Some((parse_date(&cell[..split])?, parse_time(&cell[split + 1..])?))
    };
    let Some((dates, time)) = read() else { return [None; 2] };
    // Only a time with a zone parses as a timestamp. Any other is taken as it stands, whatever the machine's zone.
    let zoned = cell.contains(':').then(|| cell.trim().parse::<Timestamp>().ok()).flatten();
    dates.map(|date| {
        let moment = zoned.or(Offset::UTC.to_timestamp(date?.to_datetime(time)).ok())?;
        Some(moment.as_duration().as_secs_f64() / SECONDS_PER_DAY)
    })
}

pub(crate) fn format_date(days: f64) -> String {
    Timestamp::from_second((days * SECONDS_PER_DAY) as i64)
        .map_or_else(|_| days.to_string(), |moment| Offset::UTC.to_datetime(moment).date().to_string())
}

fn parse_time(text: &str) -> Option<Time> {
    let text = text.trim_end_matches(" UTC").trim_end_matches('Z');
    let formats = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"];
    text.parse().ok().or_else(|| formats.iter().find_map(|format| Time::strptime(format, text).ok()))
}

fn parse_date(text: &str) -> Option<[Option<Date>; 2]> {
    let mut parts = text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let (Some(a), Some(b), Some(c), None) = (parts.next(), parts.next(), parts.next(), parts.next()) else {
        return None;
    };
    let small = |part: &str| part.parse::<i8>().ok().filter(|_| part.len() <= 2);
    let named = |part: &str| {
        let is_start = |month: &&str| month.get(..part.len()).is_some_and(|start| start.eq_ignore_ascii_case(part));
        MONTHS.iter().position(is_start).filter(|_| part.len() >= 3).map(|index| index as i8 + 1)
    };
    let month_is_named = named(a).or(named(b)).is_some();
    // A short year needs a slash or a month's name, or versions such as 1.2.10 would be dates.
    let year = |part: &str| match (part.len(), part.parse::<i16>().ok()?) {
        (4, year) => Some(year),
        (2, year) if month_is_named || text.contains('/') => Some(year + if year < 69 { 2000 } else { 1900 }),
        _ => None,
    };
    let date = |y, month: Option<i8>, day| Date::new(year(y)?, month?, small(day)?).ok();
    Some(if named(a).is_some() {
        [date(c, named(a), b); 2]
    } else if a.len() == 4 {
        [date(a, small(b).or(named(b)), c); 2]
    } else if month_is_named || text.contains('.') {
        [date(c, small(b).or(named(b)), a); 2]
    } else {
        [date(c, small(b), a), date(c, small(a), b)]
    })
}
