//! Reads a column of a batch as the type that the encoder says it has, whatever the batch looks like.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::batch::{Batch, Cells, Entry, Text, densify};
use crate::cell::{self, Marks};
use crate::error::{Result, option, quote};
use crate::options::DateOrder;

/// The level of a cell that matches none.
pub(super) const NO_LEVEL: u32 = u32::MAX;

/// A column of a table, by position and by the name that messages use.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub column: usize,
    pub name: &'a str,
}

pub(super) enum Values<'a> {
    /// NaN is a missing cell.
    Numbers(Cow<'a, [f64]>),
    Sparse(&'a [Entry]),
    Levels(Vec<u32>),
}

impl Source<'_> {
    /// NaN is a missing cell.
    pub fn numbers<'b>(&self, batch: &'b Batch) -> Result<Cow<'b, [f64]>> {
        match batch.cells(self.column) {
            Cells::Numbers(values) => Ok(values.into()),
            Cells::Sparse(entries) => Ok(densify(entries, batch.len()).into()),
            Cells::Dates(days) => self.all_missing(batch, days, "a date is here, but the column must hold numbers"),
            Cells::Text(text) => self.parse(
                batch,
                text,
                |cell| batch.marks.parse(cell),
                |cell| match Marks::Point.parse(cell).or(Marks::Comma.parse(cell)) {
                    Some(_) => format!("leaves the decimal mark in doubt. Give {}.", option("decimal")),
                    None => format!("is not a number. Fix it, or give it to {} if it marks a gap.", option("missing")),
                },
            ),
        }
    }

    /// Numbers in every row, each of which passes a test. `rule` completes "must be".
    pub fn numbers_that_are(&self, batch: &Batch, rule: &str, test: impl Fn(f64) -> bool) -> Result<Vec<f64>> {
        let values = self.numbers(batch)?.into_owned();
        let Some(row) = values.iter().position(|&value| value.is_nan() || !test(value)) else { return Ok(values) };
        let found = if values[row].is_nan() { "missing".to_owned() } else { values[row].to_string() };
        Err(batch.error(row, self.name, &format!("the value is {found}, but must be {rule}. Fix or remove the row.")))
    }

    /// Days since 1970. NaN is a missing cell.
    pub fn dates<'b>(&self, batch: &'b Batch, order: Option<DateOrder>) -> Result<Cow<'b, [f64]>> {
        const PLAIN: &str = "a plain number is here, but the column must hold dates, such as 2024-01-31";
        match batch.cells(self.column) {
            Cells::Dates(days) => Ok(days.into()),
            Cells::Numbers(values) => self.all_missing(batch, values, PLAIN),
            Cells::Sparse(_) => Err(batch.error(0, self.name, PLAIN)),
            Cells::Text(text) => self.parse(
                batch,
                text,
                |cell| cell::days_since_1970(cell, order),
                |cell| match cell::date_in_either_order(cell) {
                    [None, None] => "is not a date. Write it like 2024-01-31.".to_owned(),
                    _ => format!("leaves the order of day and month in doubt. Give {}.", option("date_order")),
                },
            ),
        }
    }

    fn all_missing<'b>(&self, batch: &Batch, values: &'b [f64], problem: &str) -> Result<Cow<'b, [f64]>> {
        match values.iter().position(|value| !value.is_nan()) {
            Some(row) => Err(batch.error(row, self.name, problem)),
            None => Ok(values.into()),
        }
    }

    fn parse(
        &self,
        batch: &Batch,
        text: &Text,
        read: impl Fn(&str) -> Option<f64>,
        explain: impl Fn(&str) -> String,
    ) -> Result<Cow<'static, [f64]>> {
        let distinct: Vec<Option<f64>> = text.distinct().map(|cell| cell.map_or(Some(f64::NAN), &read)).collect();
        let refuse = |row| batch.error(row, self.name, &format!("{} {}", quote(text.get(row)), explain(text.get(row))));
        text.codes.iter().enumerate().map(|(row, &code)| distinct[code as usize].ok_or_else(|| refuse(row))).collect()
    }

    /// What `interpret` makes of each row's level, which is `None` where the cell is missing.
    pub fn map_levels<T: Copy>(&self, batch: &Batch, interpret: impl Fn(Option<&str>) -> T) -> Vec<T> {
        let text = batch.text(self.column);
        let distinct: Vec<T> = text.distinct().map(|cell| interpret(cell.map(cell::level).as_deref())).collect();
        text.codes.iter().map(|&code| distinct[code as usize]).collect()
    }
}

/// The position of each level of a category.
#[derive(Default)]
pub(super) struct LevelIndex<'a>(HashMap<Option<&'a str>, u32>);

impl<'a> LevelIndex<'a> {
    pub fn new(levels: &'a [String], missing: bool) -> Self {
        Self(levels.iter().map(|level| Some(&**level)).chain(missing.then_some(None)).zip(0..).collect())
    }

    pub fn levels_of(&self, source: Source, batch: &Batch) -> Vec<u32> {
        source.map_levels(batch, |level| self.0.get(&level).copied().unwrap_or(NO_LEVEL))
    }
}
