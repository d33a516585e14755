//! All that squared error needs to know of rows that are never in memory together.

use super::{Moments, Survey};
use crate::data::Data;
use crate::error::{Error, Result};
use crate::watch::Watch;

/// The moments of each fold of some rows. Batches of rows are added and summaries are merged, in any order, and the
/// fit is the one that all the rows together would give. It takes `8 * folds * columns^2` bytes.
///
/// ```
/// use riata::{Data, Matrix, Options, Run, Summary};
///
/// let mut summary = Summary::new(1, 1);
/// for (x, y) in [([1.0, 2.0], [2.0, 4.0]), ([3.0, 4.0], [6.0, 8.0])] {
///     summary.add(&Data::new(&Matrix::column_major(2, 1, &x)?, &y))?;
/// }
/// let fit = Run::on_summary(&summary, &Options { lambda: Some(0.0), ..Default::default() }).fit()?;
/// assert!((fit.model.coefficients()[0] - 2.0).abs() < 1e-12);
/// # Ok::<(), riata::Error>(())
/// ```
#[derive(Clone)]
pub struct Summary {
    pub(crate) folds: Vec<Moments>,
    pub(crate) rows: usize,
    pub(crate) weighted_rows: usize,
    pub(crate) has_offset: bool,
}

impl Summary {
    /// A summary of no rows, with at least one fold.
    pub fn new(columns: usize, folds: usize) -> Self {
        Self { folds: vec![Moments::empty(columns + 1, 0); folds.max(1)], rows: 0, weighted_rows: 0, has_offset: false }
    }

    /// The number of predictors.
    pub fn columns(&self) -> usize {
        self.folds[0].width() - 1
    }

    /// The number of rows so far.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Adds a batch. Its `folds` count from 0, and without them all rows go to the first. Inside a rayon pool the
    /// work is shared between its threads.
    pub fn add(&mut self, data: &Data) -> Result<()> {
        data.validate()?;
        data.x.check_finite()?;
        self.check_shape(data.x.columns(), self.folds.len())?;
        if let Some(row) = data.folds.unwrap_or_default().iter().position(|&fold| fold >= self.folds.len() as u64) {
            return Err(Error::Row {
                name: "folds",
                row,
                problem: format!("the fold must be below {}", self.folds.len()),
            });
        }
        let y: Vec<f64> =
            (0..data.y.len()).map(|row| data.y[row] - data.offset.map_or(0.0, |offset| offset[row])).collect();
        let weights = data.weights.map_or_else(|| vec![1.0; y.len()], <[f64]>::to_vec);
        let columns: Vec<usize> = (0..self.columns()).collect();
        let survey = Survey {
            matrix: data.x,
            columns: &columns,
            target: Some(&y),
            first: 0,
            weights: &weights,
            watch: &Watch::default(),
        };
        self.merge(&Self {
            folds: survey.by_fold(self.folds.len(), &|row| data.folds.map_or(0, |folds| folds[row] as usize)),
            rows: y.len(),
            weighted_rows: weights.iter().filter(|&&weight| weight > 0.0).count(),
            has_offset: data.offset.is_some(),
        })
    }

    /// Takes in the summary of other rows.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.check_shape(other.columns(), other.folds.len())?;
        self.folds.iter_mut().zip(&other.folds).for_each(|(ours, theirs)| ours.merge(theirs));
        self.rows += other.rows;
        self.weighted_rows += other.weighted_rows;
        self.has_offset |= other.has_offset;
        Ok(())
    }

    fn check_shape(&self, columns: usize, folds: usize) -> Result<()> {
        if columns != self.columns() {
            return Err(Error::input("x", format!("has {columns} columns where earlier rows have {}", self.columns())));
        }
        if folds != self.folds.len() {
            return Err(Error::input("folds", format!("are {folds} where earlier rows have {}", self.folds.len())));
        }
        Ok(())
    }

    /// The summary as plain numbers, for another process that runs the same version.
    pub fn to_numbers(&self) -> Vec<f64> {
        let counts = [self.columns(), self.folds.len(), self.rows, self.weighted_rows, self.has_offset.into()];
        let mut numbers = counts.map(|count| count as f64).to_vec();
        for fold in &self.folds {
            numbers.push(fold.weight);
            numbers.extend(fold.origin.iter().chain(&fold.shift));
            (0..fold.width()).for_each(|column| numbers.extend(&fold.products.column(column)[column..]));
        }
        numbers
    }

    /// The reverse of [`to_numbers`](Self::to_numbers).
    pub fn from_numbers(numbers: &[f64]) -> Result<Self> {
        let damaged = || Error::input("summary", "is damaged, or from another version");
        let (&[columns, folds, rows, weighted_rows, has_offset], rest) =
            numbers.split_first_chunk().ok_or_else(damaged)?;
        let counted = columns >= 0.0 && folds >= 1.0 && columns.fract() == 0.0 && folds.fract() == 0.0;
        if !counted || rest.len() as f64 != folds * (1.0 + (columns + 1.0) * (columns + 6.0) / 2.0) {
            return Err(damaged());
        }
        let mut summary = Self::new(columns as usize, folds as usize);
        (summary.rows, summary.weighted_rows, summary.has_offset) =
            (rows as usize, weighted_rows as usize, has_offset != 0.0);
        let mut rest = rest.iter();
        let mut read =
            |places: &mut [f64]| places.iter_mut().zip(&mut rest).for_each(|(place, &number)| *place = number);
        for fold in &mut summary.folds {
            read(std::slice::from_mut(&mut fold.weight));
            read(&mut fold.origin);
            read(&mut fold.shift);
            (0..fold.width()).for_each(|column| read(&mut fold.products.column_mut(column)[column..]));
        }
        Ok(summary)
    }
}
