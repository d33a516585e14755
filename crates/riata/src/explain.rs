//! Why each coefficient is what it is.

use crate::design::Profile;
use crate::error::{Error, Result};
use crate::loss::Output;
use crate::model::Model;
use crate::numeric::parallel;
use crate::numeric::simd::Pack;
use crate::problem::Problem;
use crate::solve::{Anchor, Point, textbook};
use crate::study::Study;

/// Orthogonality is looked for among at most this many columns.
const ORTHOGONAL_COLUMNS: usize = 2000;

/// One coefficient as the soft thresholding of its least-squares value, all in the column's own units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Explanation {
    /// The column.
    pub column: usize,
    /// The coefficient that it would get with no penalty if the others stayed as they are. The binomial and Poisson
    /// families use their final working weights and response.
    pub least_squares: f64,
    /// How far the lasso moves that toward zero.
    pub threshold: f64,
    /// What ridge then multiplies it by: 1 for the lasso.
    pub shrinkage: f64,
    /// The outcome, within the bounds. It equals the coefficient, to the accuracy of the fit.
    pub result: f64,
    /// For orthogonal columns and squared error, the lambda from which on the coefficient is zero.
    pub zero_at: Option<f64>,
}

pub(crate) fn explain(
    study: &Study,
    problem: &Problem,
    models: &[Model],
    columns: &[usize],
) -> Result<Vec<Vec<Explanation>>> {
    if let Some(&column) = columns.iter().find(|&&column| column >= study.columns) {
        return Err(Error::Column { column, problem: "does not exist".to_owned() });
    }
    if !problem.is_quadratic() {
        study.observations("explain")?;
    }
    let few = problem.is_quadratic() && study.columns <= ORTHOGONAL_COLUMNS;
    let orthogonal = few && textbook::require_orthogonal(problem).is_ok();
    let one = |model: &Model| {
        study.watch.check()?;
        let point = study.point(problem, model)?;
        let (gradient, curvature) = slopes(problem, &point)?;
        let explain = |&column: &usize| {
            let (unit, beta, curvature) = (problem.terms[column], point.coefficient(column), curvature[column]);
            // A refitted term has no penalty left to explain it.
            let term = unit.at(if study.options.relax && beta != 0.0 { 0.0 } else { point.lambda });
            let per_curvature = if curvature > 0.0 { curvature.recip() } else { 0.0 };
            let least_squares = beta + gradient[column] * per_curvature;
            let pull = problem.profile.gradient[column];
            Explanation {
                column,
                least_squares,
                threshold: term.l1 * per_curvature,
                shrinkage: (1.0 + term.l2 * per_curvature).recip(),
                result: if study.options.relax && beta == 0.0 { 0.0 } else { term.minimiser(least_squares, curvature) },
                zero_at: (orthogonal && unit.l1 > 0.0 && unit.rest() == 0.0)
                    .then(|| unit.push(pull, pull).max(0.0) / unit.l1 * study.lambda_factor()),
            }
        };
        Ok(columns.iter().map(explain).collect())
    };
    parallel::map(models.iter().collect(), one).into_iter().collect()
}

/// The loss's first and second derivative along each column, with the intercept following.
fn slopes(problem: &Problem, point: &Point) -> Result<(Vec<f64>, Vec<f64>)> {
    let Some(rows) = problem.rows().filter(|_| !problem.is_quadratic()) else {
        return Ok((Anchor::at(problem, point)?.gradient.into_owned(), problem.profile.variance.clone()));
    };
    let residual = problem.by_row(rows, point, Output::Residual).0;
    let mut shares = problem.by_row(rows, point, Output::Curvature).0;
    let total = f64::total(&shares);
    shares.iter_mut().for_each(|share| *share /= total);
    let profile = Profile::new(rows.design.matrix, &shares, &residual, problem.options.fit_intercept, problem.watch)?;
    Ok((profile.gradient, profile.variance.iter().map(|variance| variance * total).collect()))
}
