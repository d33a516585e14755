//! Fitted models, alone and along a path.

use crate::data::check_numbers;
use crate::design::Matrix;
use crate::error::{Error, Result};
use crate::options::Family;

/// A fitted model, in the units of the caller's columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// The kind of outcome.
    pub family: Family,
    /// The strength of the penalty, in the caller's convention.
    pub lambda: f64,
    /// The linear predictor of a row of zeros.
    pub intercept: f64,
    /// The columns whose coefficients are not zero, in rising order, with those coefficients.
    pub terms: Vec<(usize, f64)>,
    /// The number of columns that it was fitted to.
    pub columns: usize,
    /// The duality gap over the objective, against all columns. For terms without a penalty there is no dual bound,
    /// and this is at least the cosine of the angle between each of them and the residual.
    pub gap: f64,
    /// Whether `gap` is within the tolerance. A model that has not converged is not to be used.
    pub converged: bool,
    /// The weighted mean deviance on the training rows: for squared error, the mean squared error.
    pub deviance: f64,
    /// The share of the intercept-only model's deviance that this one removes.
    pub deviance_explained: f64,
    /// The two values of a binomial outcome, the event last.
    pub classes: Option<[f64; 2]>,
    /// Whether it was fitted with an offset, and so cannot predict without one.
    pub needs_offset: bool,
}

impl Model {
    /// A coefficient for every column.
    pub fn coefficients(&self) -> Vec<f64> {
        densify(&self.terms, self.columns)
    }

    /// The predicted mean of each row: for the binomial family, the probability of the event.
    pub fn predict(&self, x: &Matrix, offset: Option<&[f64]>) -> Result<Vec<f64>> {
        Ok(self.linear_predictor(x, offset)?.into_iter().map(|linear| self.family.mean(linear)).collect())
    }

    /// The intercept plus each row's terms and offset. Only columns that the model uses are read.
    pub fn linear_predictor(&self, x: &Matrix, offset: Option<&[f64]>) -> Result<Vec<f64>> {
        self.check(x.columns())?;
        let mut linear = vec![self.intercept; x.rows()];
        if let Some(offset) = offset {
            check_numbers("offset", offset, x.rows())?;
            linear.iter_mut().zip(offset).for_each(|(linear, offset)| *linear += offset);
        } else if self.needs_offset {
            return Err(Error::input("offset", "is needed to predict, because the model was fitted with one"));
        }
        let (columns, coefficients): (Vec<usize>, Vec<f64>) = self.terms.iter().copied().unzip();
        x.add_columns(&columns, &coefficients, &mut linear);
        if let Some(row) = linear.iter().position(|linear| !linear.is_finite()) {
            columns.iter().try_for_each(|&column| x.check_column(column))?;
            return Err(Error::Row { name: "x", row, problem: "its values are too large to predict from".to_owned() });
        }
        Ok(linear)
    }

    /// The fields are public, so a model may have been put together by hand.
    pub(crate) fn check(&self, columns: usize) -> Result<()> {
        if columns != self.columns {
            return Err(Error::input(
                "x",
                format!("has {columns} columns, but the model was fitted to {}", self.columns),
            ));
        }
        let sound = self.terms.iter().all(|&(column, value)| column < columns && value.is_finite());
        if sound && self.intercept.is_finite() && self.terms.is_sorted_by(|a, b| a.0 < b.0) {
            return Ok(());
        }
        Err(Error::input("model", "must have finite coefficients, for columns that exist, in rising order"))
    }
}

/// The models at a series of lambdas.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// In the order in which the lambdas were given; on the automatic grid, from the largest down.
    pub models: Vec<Model>,
    /// The mix of penalties.
    pub l1_ratio: f64,
    /// The smallest lambda at which no penalised term is in the model; infinite for ridge.
    pub lambda_max: f64,
    /// Each column's weighted mean; zero without an intercept.
    pub centres: Vec<f64>,
    /// Each column's weighted standard deviation. A coefficient times this is its standardised effect.
    pub scales: Vec<f64>,
}

impl Path {
    /// The lambda of each model.
    pub fn lambdas(&self) -> Vec<f64> {
        self.models.iter().map(|model| model.lambda).collect()
    }

    /// Whether every model has converged.
    pub fn converged(&self) -> bool {
        self.models.iter().all(|model| model.converged)
    }

    /// The model that is the best start for solving `lambda`; see [`Run::start_from`](crate::Run::start_from).
    pub fn nearest(&self, lambda: f64) -> Option<&Model> {
        let distance = |model: &Model| (model.lambda - lambda).abs();
        self.models.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }
}

/// A coefficient for each of `width` columns, from those that are not zero.
pub(crate) fn densify(terms: &[(usize, f64)], width: usize) -> Vec<f64> {
    let mut coefficients = vec![0.0; width];
    terms.iter().for_each(|&(column, value)| coefficients[column] = value);
    coefficients
}
