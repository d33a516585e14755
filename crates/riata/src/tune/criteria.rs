//! Choosing lambda by AIC or BIC.

use super::cross_validation::{cross_validate, least};
use super::freedom::degrees_of_freedom;
use crate::error::Result;
use crate::grid::{Lambdas, follow};
use crate::model::Path;
use crate::options::{Family, Metric, Options, Select};
use crate::problem::Problem;
use crate::solve::{Point, empty_model, refit_all};
use crate::study::Study;

/// A path, with an information criterion for each of its models.
#[derive(Clone, Debug, PartialEq)]
pub struct Criterion {
    /// The models. The values below are in the same order.
    pub path: Path,
    /// The deviance over `variance`, plus the degrees of freedom times 2 (AIC) or the logarithm of the rows (BIC).
    pub values: Vec<f64>,
    /// The rank of each model's columns or, with ridge, their effective number; the intercept counts too.
    pub degrees_of_freedom: Vec<f64>,
    /// The noise variance for squared error, and 1 for the other families.
    pub variance: f64,
    /// The position of the least value.
    pub index: usize,
}

/// Whether least squares would leave too few rows to estimate the noise, so that cross-validation has to.
pub fn needs_folds(options: &Options, rows: usize, columns: usize) -> bool {
    options.family == Family::Gaussian && 2 * columns > rows
}

pub fn criterion(study: &Study, whole: &mut Problem) -> Result<Criterion> {
    let rows = study.rows as f64;
    let variance = if !whole.is_quadratic() {
        1.0
    } else if needs_folds(study.options, study.rows, study.columns) {
        let cv = cross_validate(study, whole, Metric::Deviance)?;
        cv.mean_loss[cv.index_min]
    } else {
        let full = refit_all(whole, &Point::null(whole))?;
        2.0 * full.loss * rows / (rows - degrees_of_freedom(whole, std::slice::from_ref(&full), false)?[0]).max(1.0)
    };
    // A perfect fit leaves no noise to divide by.
    let variance = variance.max(1e-14 * whole.unit().powi(2)).max(f64::MIN_POSITIVE);

    let start = empty_model(whole)?;
    let lambdas = Lambdas::new(study, whole, &start);
    study.watch.plan(lambdas.inner.len());
    let points = follow(whole, &lambdas.inner, &start, study.options.max_terms)?.0;
    let freedom = degrees_of_freedom(whole, &points, !study.options.relax)?;
    let price = if study.options.select == Select::Bic { rows.ln() } else { 2.0 };
    let values: Vec<f64> =
        points.iter().zip(&freedom).map(|(point, used)| 2.0 * rows * point.loss / variance + price * used).collect();
    let best = least(&values);
    Ok(Criterion {
        index: lambdas.arrange((0..points.len()).collect()).iter().position(|&at| at == best).unwrap_or(0),
        path: lambdas.path(study, whole, points),
        values: lambdas.arrange(values),
        degrees_of_freedom: lambdas.arrange(freedom),
        variance,
    })
}
