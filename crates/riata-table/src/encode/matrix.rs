//! Writes the terms of batches into a dense or sparse matrix.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::values::{LevelIndex, Source, Values};
use super::{Encoder, Encoding, Factor, Feature, GAP, Term, VALUE};
use crate::batch::{Batch, Cells, Want};
use crate::error::{Error, Result, quote};
use crate::names::Names;
use crate::table::Table;

/// How a [`Matrix`] is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Storage {
    /// Every cell.
    Dense,
    /// Only the cells that are not zero.
    Sparse,
}

/// Finite numbers, with a column per term.
#[derive(Clone, Debug, PartialEq)]
pub enum Matrix {
    /// Column-major.
    Dense {
        /// The number of rows.
        rows: usize,
        /// The number of columns.
        columns: usize,
        /// Column `j` is `values[j * rows..][..rows]`.
        values: Vec<f64>,
    },
    /// Compressed sparse columns.
    Sparse {
        /// The number of rows.
        rows: usize,
        /// Column `j` is the entries in `starts[j]..starts[j + 1]`.
        starts: Vec<usize>,
        /// The row of each entry, rising within a column.
        indices: Vec<u32>,
        /// The value of each entry.
        values: Vec<f64>,
    },
}

impl Matrix {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        let (Self::Dense { rows, .. } | Self::Sparse { rows, .. }) = self;
        *rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        match self {
            Self::Dense { columns, .. } => *columns,
            Self::Sparse { starts, .. } => starts.len() - 1,
        }
    }

    /// A copy of one column, with its zeros.
    ///
    /// # Panics
    /// If there is no such column.
    pub fn column(&self, column: usize) -> Vec<f64> {
        match self {
            Self::Dense { rows, values, .. } => values[column * rows..][..*rows].to_vec(),
            Self::Sparse { rows, starts, indices, values } => {
                let mut dense = vec![0.0; *rows];
                (starts[column]..starts[column + 1]).for_each(|entry| dense[indices[entry] as usize] = values[entry]);
                dense
            }
        }
    }

    /// Each row times a coefficient per column.
    ///
    /// # Panics
    /// If there is not one coefficient per column.
    pub fn times(&self, coefficients: &[f64]) -> Vec<f64> {
        assert_eq!(coefficients.len(), self.columns(), "one coefficient per column");
        let mut sums = vec![0.0; self.rows()];
        for (column, coefficient) in coefficients.iter().enumerate() {
            match self {
                Self::Dense { rows, values, .. } => {
                    sums.iter_mut().zip(&values[column * rows..]).for_each(|(sum, value)| *sum += coefficient * value);
                }
                Self::Sparse { starts, indices, values, .. } => {
                    let entries = starts[column]..starts[column + 1];
                    entries.for_each(|entry| sums[indices[entry] as usize] += coefficient * values[entry]);
                }
            }
        }
        sums
    }
}

/// Some terms of an encoder, matched to the columns of one table.
pub(super) struct Plan<'a> {
    pub inputs: Vec<Input<'a>>,
    /// The output column of each product, and its factors, whose `feature` is an index into `inputs`.
    products: Vec<(usize, Factor, Factor)>,
    width: usize,
    storage: Storage,
}

pub(super) struct Input<'a> {
    pub feature: &'a Feature,
    pub source: Source<'a>,
    levels: LevelIndex<'a>,
    /// The output column of each slot, if it is wanted.
    outputs: Vec<Option<usize>>,
}

impl Input<'_> {
    /// What a missing number becomes.
    fn mean(&self) -> f64 {
        self.feature.scale().map_or(0.0, |scale| scale.mean)
    }
}

/// A batch's values for each input of a plan.
pub(super) struct Decoded<'a> {
    pub rows: usize,
    pub values: Vec<Values<'a>>,
}

impl<'a> Plan<'a> {
    pub fn new(encoder: &'a Encoder, terms: &[usize], table: &Table, names: &Names) -> Result<Self> {
        encoder.check_naming(table)?;
        let features = &encoder.saved.features;
        let mut plan =
            Self { inputs: Vec::new(), products: Vec::new(), width: terms.len(), storage: encoder.storage() };
        let mut input_of = vec![None; features.len()];
        let mut locate = |Factor { feature: index, slot }, inputs: &mut Vec<Input<'a>>| {
            if let Some(feature) = input_of[index] {
                return Ok::<_, Error>(Factor { feature, slot });
            }
            let feature = &features[index];
            let name = &*feature.column;
            let column = match names.find_exactly(name) {
                // LIBSVM leaves out zeros, so a column that the file never mentions is all zero.
                None if table.is_libsvm() && name.parse::<u32>().is_ok() => usize::MAX,
                _ => table.find(names, name, "which the model needs")?,
            };
            let levels = match &feature.encoding {
                Encoding::Category { levels, missing } => LevelIndex::new(levels, *missing),
                _ => LevelIndex::default(),
            };
            let outputs = vec![None; feature.slots().end.max(GAP + 1)];
            inputs.push(Input { feature, source: Source { column, name }, levels, outputs });
            input_of[index] = Some(inputs.len() - 1);
            Ok(Factor { feature: inputs.len() - 1, slot })
        };
        for (output, &term) in terms.iter().enumerate() {
            match *encoder.terms.get(term).ok_or_else(|| Error::usage(format!("the encoder has no term {term}")))? {
                Term::Main(factor) => {
                    let Factor { feature, slot } = locate(factor, &mut plan.inputs)?;
                    if plan.inputs[feature].outputs[slot].replace(output).is_some() {
                        return Err(Error::usage(format!("{} is asked for twice", quote(&encoder.term_names[term]))));
                    }
                }
                Term::Product(first, second) => {
                    plan.products.push((output, locate(first, &mut plan.inputs)?, locate(second, &mut plan.inputs)?));
                }
            }
        }
        Ok(plan)
    }

    /// What a pass must read of each of the table's columns.
    pub fn wants(&self, table: &Table) -> Vec<Want> {
        let mut wants = vec![Want::Nothing; table.column_names().len()];
        for input in &self.inputs {
            if let Some(want) = wants.get_mut(input.source.column) {
                *want = (*want).max(if input.feature.scale().is_some() { Want::Typed } else { Want::Text });
            }
        }
        wants
    }

    pub fn decode<'b>(&self, batch: &'b Batch, table: &Table) -> Result<Decoded<'b>> {
        let decode = |Input { feature, source, levels, .. }: &Input| {
            Ok(match (&feature.encoding, batch.cells(source.column)) {
                (Encoding::Number(_) | Encoding::Plain, Cells::Sparse(entries)) => Values::Sparse(entries),
                (Encoding::Plain, _) => {
                    let rule = "a number, as the model was fitted to a matrix and has no mean to put there";
                    Values::Numbers(source.numbers_that_are(batch, rule, |_| true)?.into())
                }
                (Encoding::Number(_), _) => Values::Numbers(source.numbers(batch)?),
                (Encoding::Date { order, .. }, _) => {
                    Values::Numbers(source.dates(batch, table.options.date_order.or(*order))?)
                }
                (Encoding::Category { .. }, _) => Values::Levels(levels.levels_of(*source, batch)),
            })
        };
        let decoded = Decoded { rows: batch.len(), values: self.inputs.iter().map(decode).collect::<Result<_>>()? };
        if !self.products.is_empty() {
            self.check_products_are_finite(&decoded, batch)?;
        }
        Ok(decoded)
    }

    fn check_products_are_finite(&self, decoded: &Decoded, batch: &Batch) -> Result<()> {
        let largest = f64::MAX.sqrt();
        for (feature, input) in self.inputs.iter().enumerate() {
            let is_huge = |&row: &usize| self.factor(decoded, Factor { feature, slot: VALUE }, row).abs() > largest;
            if let Some(row) = (0..decoded.rows).find(is_huge) {
                return Err(batch.error(
                    row,
                    input.source.name,
                    "the value is too large to multiply. Rescale the column.",
                ));
            }
        }
        Ok(())
    }

    /// One factor of a product, in one row.
    fn factor(&self, decoded: &Decoded, Factor { feature, slot }: Factor, row: usize) -> f64 {
        match &decoded.values[feature] {
            Values::Numbers(values) if values[row].is_nan() => self.inputs[feature].mean(),
            Values::Numbers(values) => values[row],
            Values::Sparse(entries) => {
                entries.binary_search_by_key(&row, |entry| entry.row as usize).map_or(0.0, |found| entries[found].value)
            }
            Values::Levels(levels) => f64::from(levels[row] as usize == slot),
        }
    }

    /// Calls `put(column, row, value)` for every cell that may not be zero, with rising rows in each column.
    #[inline]
    fn for_each_cell(&self, decoded: &Decoded, mut put: impl FnMut(usize, usize, f64)) {
        for (input @ Input { outputs, .. }, values) in self.inputs.iter().zip(&decoded.values) {
            match values {
                Values::Numbers(values) => {
                    let mean = input.mean();
                    if let Some(column) = outputs[VALUE] {
                        let filled = values.iter().map(|&value| if value.is_nan() { mean } else { value });
                        filled.enumerate().for_each(|(row, value)| put(column, row, value));
                    }
                    if let Some(column) = outputs[GAP] {
                        (0..values.len()).filter(|&row| values[row].is_nan()).for_each(|row| put(column, row, 1.0));
                    }
                }
                Values::Sparse(entries) => {
                    if let Some(column) = outputs[VALUE] {
                        entries.iter().for_each(|entry| put(column, entry.row as usize, entry.value));
                    }
                }
                Values::Levels(levels) => {
                    for (row, &level) in levels.iter().enumerate() {
                        if let Some(&Some(column)) = outputs.get(level as usize) {
                            put(column, row, 1.0);
                        }
                    }
                }
            }
        }
        for products in self.products.chunk_by(|a, b| a.1 == b.1) {
            let first = (0..decoded.rows).map(|row| (row, self.factor(decoded, products[0].1, row)));
            let nonzero: Vec<(usize, f64)> = first.filter(|&(_, value)| value != 0.0).collect();
            for &(column, _, second) in products {
                nonzero.iter().for_each(|&(row, first)| put(column, row, first * self.factor(decoded, second, row)));
            }
        }
    }

    /// The rows of the batches, one after another.
    pub fn matrix(&self, batches: &[Decoded]) -> Result<Matrix> {
        let rows = batches.iter().map(|batch| batch.rows).sum();
        match self.storage {
            Storage::Dense => Ok(self.dense(batches, rows)),
            Storage::Sparse if u32::try_from(rows).is_ok() => Ok(self.sparse(batches, rows)),
            Storage::Sparse => Err(Error::limit(format!("a sparse design in memory has at most {} rows", u32::MAX))),
        }
    }

    fn dense(&self, batches: &[Decoded], rows: usize) -> Matrix {
        let mut values = vec![0.0; rows * self.width];
        // Each batch gets its own stretch of every column, so that all can be written at once.
        let mut stretches: Vec<Vec<&mut [f64]>> = batches.iter().map(|_| Vec::with_capacity(self.width)).collect();
        for mut column in values.chunks_mut(rows.max(1)) {
            for (stretches, batch) in stretches.iter_mut().zip(batches) {
                stretches.extend(column.split_off_mut(..batch.rows));
            }
        }
        stretches.into_par_iter().zip(batches).for_each(|(mut stretches, batch)| {
            self.for_each_cell(batch, |column, row, value| stretches[column][row] = value);
        });
        Matrix::Dense { rows, columns: self.width, values }
    }

    fn sparse(&self, batches: &[Decoded], rows: usize) -> Matrix {
        let mut starts = vec![0; self.width + 1];
        for batch in batches {
            self.for_each_cell(batch, |column, _, value| starts[column + 1] += usize::from(value != 0.0));
        }
        (0..self.width).for_each(|column| starts[column + 1] += starts[column]);
        let (mut indices, mut values) = (vec![0; starts[self.width]], vec![0.0; starts[self.width]]);
        let (mut next, mut first_row) = (starts.clone(), 0);
        for batch in batches {
            self.for_each_cell(batch, |column, row, value| {
                if value != 0.0 {
                    (indices[next[column]], values[next[column]]) = ((first_row + row) as u32, value);
                    next[column] += 1;
                }
            });
            first_row += batch.rows;
        }
        Matrix::Sparse { rows, starts, indices, values }
    }
}
