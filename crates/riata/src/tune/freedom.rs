//! The degrees of freedom of a fit (Tibshirani and Taylor 2012).

use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Mat, Par, Side};

use crate::error::{Error, Result};
use crate::loss::Output;
use crate::numeric::cholesky::Cholesky;
use crate::numeric::parallel;
use crate::problem::Problem;
use crate::solve::Point;

/// The most terms, or with ridge the lesser of terms and rows, whose degrees of freedom are computed.
const LARGEST: usize = 8000;

/// The intercept plus the rank of each point's free columns or, where ridge has `shrunk` them, their effective number.
pub fn degrees_of_freedom(problem: &Problem, points: &[Point], shrunk: bool) -> Result<Vec<f64>> {
    let free = |point: &Point| -> Vec<usize> {
        point
            .terms
            .iter()
            .filter(|&&(column, beta)| problem.terms[column].is_smooth_at(beta))
            .map(|term| term.0)
            .collect()
    };
    let counts: Result<Vec<f64>> = if shrunk && problem.l1_ratio < 1.0 {
        parallel::map(points.iter().collect(), |point| effective(problem, point, &free(point))).into_iter().collect()
    } else {
        let union = Point::union(points, problem.terms.len());
        check_size(union.len())?;
        let (matrix, mut factor) = (problem.covariance(&union, None), Cholesky::default());
        let rank = |point: &Point| {
            problem.watch.check()?;
            let mut missing = vec![false; union.len()];
            free(point).iter().for_each(|column| missing[union.partition_point(|other| other < column)] = true);
            for at in (0..factor.len()).rev() {
                if !std::mem::take(&mut missing[factor.members()[at]]) {
                    factor.remove(at);
                }
            }
            factor.append(
                &matrix,
                &(0..union.len()).filter(|&at| missing[at]).map(|at| (at, 0.0)).collect::<Vec<_>>(),
                false,
            );
            Ok(factor.len() as f64)
        };
        points.iter().map(rank).collect()
    };
    Ok(counts?.into_iter().map(|count| count + f64::from(problem.options.fit_intercept)).collect())
}

fn check_size(size: usize) -> Result<()> {
    if size <= LARGEST {
        return Ok(());
    }
    Err(Error::option(
        "select",
        format!("aic and bic take at most {LARGEST} terms, and here are {size}: use min or 1se"),
    ))
}

/// The trace of the hat matrix. With the columns scaled so that their ridge terms are 1, it is the size of `I + Z'Z`
/// less the trace of its inverse, and the same holds for `I + ZZ'`; this takes the smaller.
fn effective(problem: &Problem, point: &Point, free: &[usize]) -> Result<f64> {
    problem.watch.check()?;
    let rows = problem.rows();
    let curved = rows.filter(|_| !problem.is_quadratic()).map(|rows| {
        let (mut shares, totals) = problem.by_row(rows, point, Output::Curvature);
        shares.iter_mut().for_each(|share| *share /= totals.curvature);
        (shares, totals.curvature)
    });
    let (shares, curvature) = curved.as_ref().map_or((None, 1.0), |(shares, total)| (Some(shares.as_slice()), *total));
    let stretch = |&column: &usize| {
        (curvature / (point.lambda * problem.terms[column].l2).max(1e-9 * curvature * problem.profile.variance[column]))
            .sqrt()
    };
    let stretches: Vec<f64> = free.iter().map(stretch).collect();
    let mut matrix = match rows.filter(|rows| rows.weights.len() < free.len()) {
        Some(rows) => {
            check_size(rows.weights.len())?;
            rows.design.kernel(free, &stretches, shares.unwrap_or(&rows.weights), problem.options.fit_intercept)
        }
        None => {
            check_size(free.len())?;
            let covariance = problem.covariance(free, shares);
            Mat::from_fn(free.len(), free.len(), |i, j| covariance.column(j)[i] * stretches[i] * stretches[j])
        }
    };
    let size = matrix.nrows();
    (0..size).for_each(|at| matrix[(at, at)] += 1.0);
    let Ok(factor) = matrix.llt(Side::Lower) else { return Ok(size as f64) };
    matrix.fill(0.0);
    invert_lower_triangular(matrix.as_mut(), factor.L(), Par::Seq);
    Ok((size as f64 - matrix.squared_norm_l2()).max(0.0))
}
