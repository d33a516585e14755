//! Encodes new rows for prediction, and notices cells unlike those that the encoder learned from.

use std::collections::BTreeMap;
use std::fmt;

use super::matrix::{Input, Matrix, Plan};
use super::training::{Offsets, Origin, locate};
use super::values::{NO_LEVEL, Values};
use super::{Encoder, Encoding, Scale};
use crate::batch::{Batch, Text, Want};
use crate::cell;
use crate::error::{Error, Result, counted, quote};
use crate::names::Names;
use crate::table::Table;

/// A batch of rows to predict.
#[derive(Clone, Debug)]
pub struct NewRows {
    /// A column for each term that was asked for, in that order.
    pub x: Matrix,
    /// The offset plus the logarithm of the exposure, or zeros if the encoder has neither.
    pub offset: Vec<f64>,
    /// The text of each column that was asked for, in that order.
    pub kept: Vec<Text>,
    /// Where each row came from.
    pub origins: Vec<Origin>,
}

/// How cells differ from those that the encoder learned from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SurpriseKind {
    /// A new level. All of its column's terms are zero.
    UnseenLevel,
    /// Missing, in a column that had no gaps. A number becomes the mean, and a category has no level.
    Missing,
    /// Further outside the training range than that range is wide. It is used as it is.
    FarOutside,
}

/// Cells of one column that make their predictions less sure. `Display` gives a sentence for the report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Surprise {
    /// The name of the column.
    pub column: String,
    /// How its cells differ.
    pub kind: SurpriseKind,
    /// How many do.
    pub rows: u64,
    /// The first of them.
    pub first: Origin,
    /// Its value.
    pub example: String,
}

impl fmt::Display for Surprise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (column, rows, example) = (quote(&self.column), counted(self.rows, "row"), quote(&self.example));
        match self.kind {
            SurpriseKind::UnseenLevel => write!(f, "{column}: a level not seen in training in {rows}, first {example}"),
            SurpriseKind::Missing => write!(f, "{column}: never missing in training, but missing in {rows}, first"),
            SurpriseKind::FarOutside => {
                write!(f, "{column}: far outside the training range in {rows}, first {example}")
            }
        }?;
        write!(f, " in row {}", self.first.row)
    }
}

impl Encoder {
    /// Encodes every row of a table, in order, a batch at a time and in bounded memory.
    ///
    /// `terms` index [`term_names`](Self::term_names). The table needs only their columns, the offset and exposure, and
    /// the columns in `keep`, in any order.
    pub fn apply<E: From<Error>>(
        &self,
        table: &Table,
        terms: &[usize],
        keep: &[String],
        mut each: impl FnMut(NewRows) -> Result<(), E>,
    ) -> Result<Vec<Surprise>, E> {
        let names = Names::new(table.column_names());
        let plan = Plan::new(self, terms, table, &names)?;
        let offsets = Offsets::new(self, table, &names)?;
        let keep = keep.iter().map(|name| locate(table, &names, name, "keep")).collect::<Result<Vec<_>>>()?;
        let mut wants = plan.wants(table);
        offsets.sources().for_each(|source| wants[source.column] = wants[source.column].max(Want::Typed));
        keep.iter().for_each(|source| wants[source.column] = Want::Text);

        let encode = |batch: Batch| {
            let decoded = plan.decode(&batch, table)?;
            let inputs = plan.inputs.iter().zip(&decoded.values);
            let surprises: Vec<_> = inputs.flat_map(|(input, values)| find_surprises(input, values, &batch)).collect();
            let rows = NewRows {
                x: plan.matrix(&[decoded])?,
                offset: offsets.read(&batch)?,
                kept: keep.iter().map(|source| batch.text(source.column).into_owned()).collect(),
                origins: Origin::of_each_row(&batch).collect(),
            };
            Ok((rows, surprises))
        };
        let mut all: BTreeMap<_, Surprise> = BTreeMap::new();
        table.scan(&Want::cells(&wants), &self.saved.missing, encode, |(rows, surprises)| {
            for found in surprises {
                let entry = all.entry((found.column.clone(), found.kind));
                entry.and_modify(|earlier| earlier.rows += found.rows).or_insert(found);
            }
            if rows.origins.is_empty() { Ok(()) } else { each(rows) }
        })?;
        Ok(all.into_values().collect())
    }
}

fn find_surprises(input: &Input, values: &Values, batch: &Batch) -> Vec<Surprise> {
    let mut found: Vec<Surprise> = Vec::new();
    let mut note =
        |kind, row: usize, example: &dyn Fn() -> String| match found.iter_mut().find(|seen| seen.kind == kind) {
            Some(seen) => seen.rows += 1,
            None => {
                let first = Origin { file: batch.file, row: batch.rows[row] };
                found.push(Surprise { column: input.source.name.to_owned(), kind, rows: 1, first, example: example() });
            }
        };
    let mut check = |row, value: f64| match (input.feature.scale(), &input.feature.encoding) {
        (Some(scale), _) if value.is_nan() && !scale.missing => note(SurpriseKind::Missing, row, &String::new),
        (Some(scale), Encoding::Date { .. }) if is_far(scale, value) => {
            note(SurpriseKind::FarOutside, row, &|| cell::format_date(value));
        }
        (Some(scale), _) if is_far(scale, value) => note(SurpriseKind::FarOutside, row, &|| format!("{value:?}")),
        _ => {}
    };
    match values {
        Values::Numbers(values) => values.iter().enumerate().for_each(|(row, &value)| check(row, value)),
        Values::Sparse(entries) => entries.iter().for_each(|entry| check(entry.row as usize, entry.value)),
        Values::Levels(levels) => {
            let text = batch.text(input.source.column);
            for row in (0..levels.len()).filter(|&row| levels[row] == NO_LEVEL) {
                let is_present = text.value(text.codes[row]).is_some();
                let kind = if is_present { SurpriseKind::UnseenLevel } else { SurpriseKind::Missing };
                note(kind, row, &|| text.get(row).to_owned());
            }
        }
    }
    found
}

fn is_far(&Scale { min, max, .. }: &Scale, value: f64) -> bool {
    value < min - (max - min) || value > max + (max - min)
}
