//! The observations that a model is fitted to.

use crate::design::Matrix;
use crate::error::{Error, Result, spell};

/// Predictors and an outcome, with whatever else is known of each row. Everything is borrowed.
///
/// ```
/// let x = riata::Matrix::column_major(3, 1, &[1.0, 2.0, 4.0])?;
/// let data = riata::Data::new(&x, &[2.0, 3.0, 7.0]).weights(&[1.0, 2.0, 1.0]);
/// # Ok::<(), riata::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Data<'a> {
    /// The predictors.
    pub x: &'a Matrix<'a>,
    /// The outcome.
    pub y: &'a [f64],
    /// How much each row counts. A weight of 2 is the same as giving the row twice.
    pub weights: Option<&'a [f64]>,
    /// A known part of each row's linear predictor.
    pub offset: Option<&'a [f64]>,
    /// Rows with the same label share a fold or a subsample.
    pub groups: Option<&'a [u64]>,
    /// Each row's cross-validation fold, in place of random ones.
    pub folds: Option<&'a [u64]>,
}

impl<'a> Data<'a> {
    /// Unweighted observations.
    pub fn new(x: &'a Matrix<'a>, y: &'a [f64]) -> Self {
        Self { x, y, weights: None, offset: None, groups: None, folds: None }
    }

    /// Sets [`weights`](field@Self::weights).
    pub fn weights(self, weights: &'a [f64]) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Sets [`offset`](field@Self::offset).
    pub fn offset(self, offset: &'a [f64]) -> Self {
        Self { offset: Some(offset), ..self }
    }

    /// Sets [`groups`](field@Self::groups).
    pub fn groups(self, groups: &'a [u64]) -> Self {
        Self { groups: Some(groups), ..self }
    }

    /// Sets [`folds`](field@Self::folds).
    pub fn folds(self, folds: &'a [u64]) -> Self {
        Self { folds: Some(folds), ..self }
    }

    /// Checks everything but the matrix's values, which the first pass over them does.
    pub(crate) fn validate(&self) -> Result<()> {
        let rows = self.x.rows();
        for (name, values) in [("y", Some(self.y)), ("weights", self.weights), ("offset", self.offset)] {
            values.map_or(Ok(()), |values| check_numbers(name, values, rows))?;
        }
        for (name, labels) in [("groups", self.groups), ("folds", self.folds)] {
            labels.map_or(Ok(()), |labels| check_length(name, labels.len(), rows))?;
        }
        if self.groups.is_some() && self.folds.is_some() {
            return Err(Error::input("groups", "cannot be given together with a fold for each row: use one of them"));
        }
        let weights = self.weights.unwrap_or_default();
        match weights.iter().position(|&weight| weight < 0.0) {
            Some(row) => {
                let problem = format!("{} is negative, and weights must be 0 or more", weights[row]);
                Err(Error::Row { name: "weights", row, problem })
            }
            None => Ok(()),
        }
    }

    /// Weights that sum to 1, and what they summed to before.
    pub(crate) fn shares(&self) -> Result<(Vec<f64>, f64)> {
        let rows = self.x.rows();
        let total = self.weights.map_or(rows as f64, |weights| weights.iter().sum());
        check_extent(rows, self.x.columns(), total)?;
        let shares = match self.weights {
            Some(weights) => weights.iter().map(|weight| weight / total).collect(),
            None => vec![total.recip(); rows],
        };
        Ok((shares, total))
    }
}

pub(crate) fn check_extent(rows: usize, columns: usize, total_weight: f64) -> Result<()> {
    if rows == 0 {
        Err(Error::input("x", "has no rows"))
    } else if columns == 0 {
        Err(Error::input("x", "has no columns to predict from"))
    } else if total_weight == 0.0 {
        Err(Error::input("weights", "must not be all zero: give at least one row a positive weight"))
    } else if !total_weight.is_finite() {
        Err(Error::input("weights", "must have a finite sum: rescale them"))
    } else {
        Ok(())
    }
}

fn check_length(name: &'static str, length: usize, rows: usize) -> Result<()> {
    if length == rows {
        return Ok(());
    }
    Err(Error::input(name, format!("has {length} values for {rows} rows: give one for each row")))
}

pub(crate) fn check_numbers(name: &'static str, values: &[f64], rows: usize) -> Result<()> {
    check_length(name, values.len(), rows)?;
    match values.iter().position(|value| !value.is_finite()) {
        Some(row) => {
            let problem = format!("{} cannot be used: replace the value or leave the row out", spell(values[row]));
            Err(Error::Row { name, row, problem })
        }
        None => Ok(()),
    }
}
