//! Least squares to nearly full precision, for columns so close to dependent that their covariances lose the answer.
//!
//! A QR factor of the rows gives the directions, and iterative refinement with residuals in twice the precision
//! (Bjorck 1987) gives the digits.

use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Mat, Par};

use super::Point;
use super::certificate::Judge;
use crate::error::Result;
use crate::numeric::cholesky::Cholesky;
use crate::numeric::wide::Wide;
use crate::problem::{Problem, Rows, Source};

/// Covariances keep about ten digits of the answer while each column has this share of its square to itself.
const WELL_CONDITIONED: f64 = 1e-4;
/// A column that the others leave less than this share of its length is one of their combinations, up to rounding.
const DEPENDENT: f64 = 1e-13;
const REFINEMENTS: usize = 12;

/// Improves a solution at a lambda of zero where it needs that, or marks it as not converged.
pub fn polish(problem: &Problem, rows: &Rows, point: Point) -> Result<Point> {
    let Source::Covariance(covariance, _) = &problem.source else { return Ok(point) };
    let mut beta = point.spread(problem).beta;
    let free: Vec<usize> = (0..beta.len()).filter(|&j| problem.terms[j].at(0.0).is_smooth_at(beta[j])).collect();
    let mut factor = Cholesky::default();
    factor.append(covariance, &free.iter().map(|&column| (column, 0.0)).collect::<Vec<_>>(), false);
    // Far from the origin, the intercept is a small difference that magnifies the slopes' errors.
    let far = free.iter().map(|&j| (beta[j] * problem.profile.centre[j]).abs()).sum::<f64>();
    let intercept = rows.outcome.origin + point.level - problem.at_centre(&point.terms);
    if free.is_empty()
        || (factor.len() == free.len()
            && factor.independence(covariance) > WELL_CONDITIONED
            && far <= 1e3 * intercept.abs())
    {
        return Ok(point);
    }

    let pivoted = triangle(problem, rows, &free)?.col_piv_qr();
    let rank = (0..pivoted.R().nrows().min(free.len()))
        .take_while(|&k| pivoted.R()[(k, k)].abs() > noise(problem, &free))
        .count();
    let upper = pivoted.R().submatrix(0, 0, rank, rank);
    let basis: Vec<usize> = pivoted.P().arrays().0[..rank].iter().map(|&at| free[at]).collect();
    let mut change = f64::INFINITY;
    for _ in 0..REFINEMENTS {
        problem.watch.check()?;
        let gradient = exact_gradient(problem, rows, &beta, &basis).0;
        let mut step = Mat::from_fn(rank, 1, |k, _| gradient[k] / problem.scales[basis[k]]);
        solve_lower_triangular_in_place(upper.transpose(), step.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(upper, step.as_mut(), Par::Seq);
        basis.iter().enumerate().for_each(|(k, &j)| beta[j] += step[(k, 0)] / problem.scales[j]);
        let size = basis.iter().map(|&j| (beta[j] * problem.scales[j]).abs()).fold(problem.unit(), f64::max);
        change = if size > 0.0 { step.norm_max() / size } else { 0.0 };
        if change < 1e-15 {
            break;
        }
    }
    if free.iter().any(|&j| problem.terms[j].clamp(beta[j]) != beta[j]) {
        return Ok(point);
    }
    let all: Vec<usize> = (0..beta.len()).collect();
    let (gradient, level, loss) = exact_gradient(problem, rows, &beta, &all);
    let mut iterate = super::Iterate { gradient, ..super::Iterate::at(beta, level) };
    iterate.totals = crate::loss::Totals { loss, curvature: 1.0, chi_square: loss };
    let mut verdict = Judge::of_all(problem).verdict(0.0, &iterate);
    verdict.gap = verdict.gap.max(change);
    Ok(Point::new(0.0, &super::Solved { iterate, verdict }))
}

/// Stored values are rounded in proportion to their size, which for a column far from zero is much of its spread.
fn noise(problem: &Problem, free: &[usize]) -> f64 {
    let farthest = free.iter().map(|&j| problem.profile.centre[j].abs() / problem.scales[j]).fold(0.0, f64::max);
    DEPENDENT.max(4.0 * f64::EPSILON * farthest)
}

/// The triangular factor of the weighted, standardised columns, built a band of rows at a time.
fn triangle(problem: &Problem, rows: &Rows, free: &[usize]) -> Result<Mat<f64>> {
    let (width, count) = (free.len(), rows.weights.len());
    let height = (4 * width).max(256);
    let (mut upper, mut band) = (Mat::<f64>::zeros(0, width), vec![0.0; height * width]);
    for start in (0..count).step_by(height) {
        problem.watch.check()?;
        let end = count.min(start + height);
        rows.design.matrix.copy_columns(start..end, free, &mut band, height);
        let stacked =
            Mat::from_fn(upper.nrows() + end - start, width, |row, at| match row.checked_sub(upper.nrows()) {
                None => upper[(row, at)],
                Some(row) => {
                    let centred = band[at * height + row] - problem.profile.centre[free[at]];
                    centred * rows.weights[start + row].sqrt() / problem.scales[free[at]]
                }
            });
        upper = stacked.qr().thin_R().to_owned();
    }
    Ok(upper)
}

/// The gradient of `columns`, the best level and the loss, all computed in twice the precision.
fn exact_gradient(problem: &Problem, rows: &Rows, beta: &[f64], columns: &[usize]) -> (Vec<f64>, f64, f64) {
    let (matrix, weights) = (rows.design.matrix, &rows.weights);
    let mut residual: Vec<Wide> = rows.outcome.y.iter().map(|&y| Wide::sum(y, 0.0)).collect();
    let mut centred = Wide::ZERO;
    for (column, &beta) in beta.iter().enumerate().filter(|(_, beta)| **beta != 0.0) {
        matrix.visit_column(column, 0.0, |row, value| residual[row] = residual[row] + Wide::product(-beta, value));
        centred = centred + Wide::product(beta, problem.profile.centre[column]);
    }
    let mut level = Wide::ZERO;
    // The weights sum to 1 only up to rounding, which a second round makes up for.
    for _ in 0..if problem.options.fit_intercept { 3 } else { 0 } {
        let mean = residual.iter().zip(weights.iter()).fold(Wide::ZERO, |sum, (&r, &weight)| sum + r * weight);
        residual.iter_mut().for_each(|residual| *residual = *residual + mean * -1.0);
        level = level + mean;
    }
    let loss = residual.iter().zip(weights.iter()).map(|(r, weight)| 0.5 * weight * r.value().powi(2)).sum();
    residual.iter_mut().zip(weights.iter()).for_each(|(residual, &weight)| *residual = *residual * weight);
    let product = |&column: &usize| {
        let mut sum = Wide::ZERO;
        matrix.visit_column(column, 0.0, |row, value| sum = sum + residual[row] * value);
        sum.value()
    };
    (columns.iter().map(product).collect(), (level + centred).value(), loss)
}
