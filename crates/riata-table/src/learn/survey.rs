//! What one pass finds in each column. Surveys of batches merge, and none grows with the number of rows.

use std::collections::HashMap;

use crate::batch::{Batch, Cells, Text};
use crate::cell::{self, date_in_either_order};
use crate::error::quote;

/// A summary of some numbers, in the order of their rows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Numbers {
    pub count: u64,
    pub nonzero: u64,
    pub mean: f64,
    pub min: f64,
    pub max: f64,
    pub last: f64,
    /// Each is an integer, and greater than the one before.
    pub rising: bool,
}

impl Numbers {
    /// Summarises the values that are not NaN.
    fn of(values: &[f64]) -> Self {
        // A power of two keeps a sum of huge values finite, and costs no precision.
        const SHRINK: f64 = 1.0 / (1u64 << 32) as f64;
        const LANES: usize = 4;
        let present = || values.iter().copied().filter(|value| !value.is_nan());
        let Some((first, last)) = present().next().zip(present().next_back()) else { return Self::default() };
        // Separate lanes, and a gap taken as the first value, leave the loop with no branch and nothing to wait for.
        let (mut sums, mut mins, mut maxes) = ([0.0; LANES], [first; LANES], [first; LANES]);
        let (chunks, rest) = values.as_chunks::<LANES>();
        let padded = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(first));
        for chunks in [chunks, &[padded]] {
            for chunk in chunks {
                for (lane, &value) in chunk.iter().enumerate() {
                    let value = if value.is_nan() { first } else { value };
                    // Summing from the first value keeps the digits of a column with a large mean.
                    sums[lane] += value * SHRINK - first * SHRINK;
                    mins[lane] = if value < mins[lane] { value } else { mins[lane] };
                    maxes[lane] = if value > maxes[lane] { value } else { maxes[lane] };
                }
            }
        }
        let (min, max) = (mins.into_iter().fold(first, f64::min), maxes.into_iter().fold(first, f64::max));
        let count = present().count() as u64;
        Self {
            count,
            nonzero: values.iter().filter(|value| value.abs() > 0.0).count() as u64,
            mean: ((first * SHRINK + sums.iter().sum::<f64>() / count as f64) / SHRINK).clamp(min, max),
            min,
            max,
            last,
            rising: present().is_sorted_by(|a, b| a < b) && present().all(|value| value.fract() == 0.0),
        }
    }

    fn repeated(value: f64, count: u64) -> Self {
        let (nonzero, rising) = (if value == 0.0 { 0 } else { count }, count == 1 && value.fract() == 0.0);
        Self { count, nonzero, mean: value, min: value, max: value, last: value, rising }
    }

    fn merge(&mut self, later: Self) {
        if self.count == 0 {
            *self = later;
        } else if later.count > 0 {
            self.rising &= later.rising && later.min > self.last;
            self.count += later.count;
            self.nonzero += later.nonzero;
            (self.min, self.max, self.last) = (self.min.min(later.min), self.max.max(later.max), later.last);
            let share = later.count as f64 / self.count as f64;
            self.mean = (self.mean + (later.mean * share - self.mean * share)).clamp(self.min, self.max);
        }
    }
}

/// A cell to show in a message.
#[derive(Clone, Debug)]
pub(super) struct Example {
    pub place: String,
    pub text: String,
}

impl Example {
    pub fn describe(&self, column: &str) -> String {
        format!("{}, column {}: {}", self.place, quote(column), quote(&self.text))
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Survey {
    pub numbers: Numbers,
    /// Boxed, as a wide table of numbers has no use for it.
    pub other: Option<Box<Other>>,
}

/// What is known about cells that a reader did not give as numbers.
#[derive(Clone, Debug, Default)]
pub(super) struct Other {
    /// The cells that are not missing and not numbers.
    pub count: u64,
    /// Those that are dates with the day first, and with the month first.
    pub dates: [Numbers; 2],
    pub first_not_number: Option<Example>,
    pub first_not_date: [Option<Example>; 2],
    pub first_ambiguous_date: Option<Example>,
    /// The cells that were seen as text, and how many have each level. Emptied once past the cap.
    pub text_count: u64,
    pub levels: HashMap<String, u64>,
    pub too_many_levels: bool,
}

impl Survey {
    pub fn of(batch: &Batch, column: usize, as_levels: bool, level_cap: usize) -> Self {
        match batch.cells(column) {
            Cells::Text(text) => Self::of_text(text, batch, level_cap),
            _ if as_levels => Self::of_text(&batch.text(column), batch, level_cap),
            Cells::Numbers(values) => Self { numbers: Numbers::of(values), other: None },
            Cells::Sparse(entries) => {
                let mut numbers = Numbers::of(&Vec::from_iter(entries.iter().map(|entry| entry.value)));
                numbers.merge(Numbers::repeated(0.0, (batch.len() - entries.len()) as u64));
                Self { numbers, other: None }
            }
            Cells::Dates(days) => {
                let dates = Numbers::of(days);
                let example = |row| Example { place: batch.place(row), text: cell::format_date(days[row]) };
                let first_not_number = days.iter().position(|day| !day.is_nan()).map(example);
                let other = Other { count: dates.count, dates: [dates; 2], first_not_number, ..Other::default() };
                Self { numbers: Numbers::default(), other: Some(Box::new(other)) }
            }
        }
    }

    fn of_text(text: &Text, batch: &Batch, level_cap: usize) -> Self {
        struct Reading<'a> {
            cell: Option<&'a str>,
            number: Option<f64>,
            dates: [Option<f64>; 2],
            rows: u64,
        }
        let read = |cell| {
            let (number, dates) = match cell {
                Some(cell) => (batch.marks.parse(cell), date_in_either_order(cell)),
                None => (None, [None; 2]),
            };
            Reading { cell, number, dates, rows: 0 }
        };
        let mut readings: Vec<Reading> = text.distinct().map(read).collect();
        text.codes.iter().for_each(|&code| readings[code as usize].rows += 1);

        let by_row = || text.codes.iter().map(|&code| &readings[code as usize]);
        let present = || readings.iter().filter(|reading| reading.cell.is_some() && reading.rows > 0);
        let summarise = |value: &dyn Fn(&Reading) -> Option<f64>| match present().any(|found| value(found).is_some()) {
            true => Numbers::of(&Vec::from_iter(by_row().filter_map(value))),
            false => Numbers::default(),
        };
        let first = |test: &dyn Fn(&Reading) -> bool| {
            present().find(|reading| test(reading))?;
            let row = by_row().position(|reading| reading.cell.is_some() && test(reading))?;
            Some(Example { place: batch.place(row), text: text.get(row).to_owned() })
        };
        let numbers = summarise(&|reading| reading.number);
        let text_count: u64 = present().map(|reading| reading.rows).sum();
        let mut other = Other {
            count: text_count - numbers.count,
            dates: [0, 1].map(|order| summarise(&|reading| reading.dates[order])),
            first_not_number: first(&|reading| reading.number.is_none()),
            first_not_date: [0, 1].map(|order| first(&|reading| reading.dates[order].is_none())),
            first_ambiguous_date: first(&|reading| reading.dates[0] != reading.dates[1]),
            text_count,
            ..Other::default()
        };
        let levels = present().filter_map(|reading| Some((cell::level(reading.cell?).into_owned(), reading.rows)));
        other.add_levels(levels, level_cap);
        Self { numbers, other: Some(Box::new(other)) }
    }

    pub fn merge(&mut self, later: Self, level_cap: usize) {
        self.numbers.merge(later.numbers);
        let Some(later) = later.other else { return };
        let other = self.other.get_or_insert_default();
        other.count += later.count;
        other.text_count += later.text_count;
        other.first_not_number = other.first_not_number.take().or(later.first_not_number);
        other.first_ambiguous_date = other.first_ambiguous_date.take().or(later.first_ambiguous_date);
        for (order, example) in later.first_not_date.into_iter().enumerate() {
            other.dates[order].merge(later.dates[order]);
            other.first_not_date[order] = other.first_not_date[order].take().or(example);
        }
        other.too_many_levels |= later.too_many_levels;
        other.add_levels(later.levels.into_iter(), level_cap);
    }

    /// The cells that are not missing.
    pub fn present(&self) -> u64 {
        self.numbers.count + self.other.as_ref().map_or(0, |other| other.count)
    }

    /// Whether there are more levels than the cap, and no number or date among them.
    pub fn is_only_labels(&self) -> bool {
        let is_text = |other: &Other| other.too_many_levels && other.dates.iter().all(|dates| dates.count == 0);
        self.numbers.count == 0 && self.other.as_deref().is_some_and(is_text)
    }

    /// Whether this is mostly text, yet some batch held only numbers, whose own text the survey has not seen.
    pub fn needs_its_text(&self) -> bool {
        self.other.as_ref().is_some_and(|other| {
            let is_text = other.count >= self.numbers.count && !other.is_mostly_dates(self.present());
            is_text && other.text_count < self.present()
        })
    }
}

impl Other {
    fn add_levels(&mut self, mut levels: impl Iterator<Item = (String, u64)>, cap: usize) {
        while !self.too_many_levels
            && let Some((level, rows)) = levels.next()
        {
            *self.levels.entry(level).or_default() += rows;
            self.too_many_levels = self.levels.len() > cap;
        }
        if self.too_many_levels {
            self.levels = HashMap::new();
        }
    }

    pub fn is_mostly_dates(&self, present: u64) -> bool {
        self.dates.iter().any(|dates| 2 * dates.count > present)
    }

    pub fn sorted_levels(&self) -> Vec<String> {
        let mut levels: Vec<String> = self.levels.keys().cloned().collect();
        levels.sort_by(|a, b| cell::compare_levels(a, b));
        levels
    }
}
