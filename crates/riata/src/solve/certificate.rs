//! How far a solution can be from the optimum.
//!
//! The dual point is the residual, shrunk until it is feasible. The gap is summed from parts that are each
//! non-negative, so it never comes from the difference of two nearly equal objectives.

use crate::loss::Totals;
use crate::numeric::simd::{larger, smaller};
use crate::penalty::{Term, soft_threshold};
use crate::problem::Problem;

/// The relative rounding error that is allowed for in a gradient.
const ROUNDING: f64 = 32.0 * f64::EPSILON;

/// Coefficients of some columns, with the loss and its gradient there.
#[derive(Clone)]
pub struct Iterate {
    pub beta: Vec<f64>,
    /// The linear predictor of a row at the columns' centres.
    pub level: f64,
    pub gradient: Vec<f64>,
    /// The sum of the residuals, which is the gradient of `level`.
    pub sum: f64,
    pub totals: Totals<f64>,
}

impl Iterate {
    /// One that has yet to be evaluated.
    pub fn at(beta: Vec<f64>, level: f64) -> Self {
        Self { beta, level, gradient: Vec::new(), sum: 0.0, totals: Totals::ZERO }
    }
}

#[derive(Clone, Copy)]
pub struct Verdict {
    pub objective: f64,
    /// The duality gap over the objective or, if larger, the optimality residual of the terms that have no penalty.
    pub gap: f64,
    /// What the solvers drive below the tolerance. With ridge the gap is the square of the coefficients' error, so
    /// this adds a measure that is proportional to it.
    pub error: f64,
    /// A change of the objective that may be rounding alone.
    pub slack: f64,
    /// Rounding error in the gradient of a column of unit variance.
    noise: f64,
    /// The largest gradient that such a column can have.
    spread: f64,
}

impl Verdict {
    /// An imbalance that is small enough to leave, if the error is to be below `tol`.
    pub fn allowance(&self, term: Term, beta: f64, scale: f64, tol: f64) -> f64 {
        let force = if term.l1 > 0.0 { term.l1 } else { 0.01 * scale * self.spread };
        // The lasso's solves are exact anyway. With ridge they iterate, and the error counts the terms' mean imbalance.
        let iterated = term.l1 > 0.0 && term.l2 > 0.0 && beta != 0.0;
        larger(0.5 * self.noise * scale, tol * if iterated { force + term.l2 * beta.abs() } else { 0.1 * force })
    }
}

/// The columns that an [`Iterate`] covers. All others must be at rest, and balanced.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub problem: &'a Problem<'a>,
    pub terms: &'a [Term],
    pub scales: &'a [f64],
}

impl<'a> Judge<'a> {
    pub fn of_all(problem: &'a Problem<'a>) -> Self {
        Self { problem, terms: &problem.terms, scales: &problem.scales }
    }

    pub fn verdict(&self, lambda: f64, iterate: &Iterate) -> Verdict {
        let Iterate { beta, level, gradient, sum, totals } = iterate;
        let unit = self.problem.unit();
        let (mut penalty, mut magnitude) =
            (0.0, unit + level.abs().min(if self.problem.is_quadratic() { 8.0 * unit } else { f64::INFINITY }));
        for ((term, &beta), scale) in self.terms.iter().zip(beta).zip(self.scales) {
            penalty += lambda * term.value(beta);
            magnitude += beta.abs() * scale;
        }
        let objective = totals.loss + penalty;
        let spread = (2.0 * totals.loss * totals.curvature).sqrt();
        let noise = ROUNDING * (totals.curvature * magnitude + spread);

        // The dual point must be feasible where a term has no conjugate; it may also pay to be so everywhere.
        let (mut needed, mut everywhere) = (1.0, 1.0);
        let mut free = if self.problem.options.fit_intercept { larger(sum.abs() - noise, 0.0) } else { 0.0 };
        let (mut moved, mut barred, mut worst) = (0.0, 0.0, 0.0);
        let mut parts = Vec::with_capacity(beta.len());
        for (((term, &beta), &gradient), &scale) in self.terms.iter().zip(beta).zip(gradient).zip(self.scales) {
            let term = term.at(lambda);
            let raw = term.imbalance(beta, gradient);
            if (raw == 0.0 && beta == 0.0) || !term.can_move() {
                continue;
            }
            let imbalance = soft_threshold(raw, noise * scale);
            if !term.is_penalised() {
                free = larger(free, imbalance.abs() / scale);
                continue;
            }
            let gradient = gradient - (raw - imbalance);
            let room = if gradient > 0.0 { term.upper - beta } else { beta - term.lower };
            if gradient.abs() > term.l1 && term.l2 == 0.0 && room > 0.0 {
                everywhere = smaller(everywhere, term.l1 / gradient.abs());
                if room.is_infinite() {
                    needed = smaller(needed, term.l1 / gradient.abs());
                }
            }
            if imbalance != 0.0 {
                let force = if term.l1 > 0.0 { term.l1 + term.l2 * beta.abs() } else { scale * spread };
                moved += (beta * imbalance).abs();
                worst = larger(worst, imbalance.abs() / force);
                barred = larger(barred, if beta == 0.0 { imbalance.abs() / force } else { 0.0 });
            }
            parts.push((term, beta, gradient));
        }
        let gap_at = |share: f64| {
            let loss = smaller((1.0 - share) * totals.loss, (1.0 - share).powi(2) * totals.chi_square);
            parts.iter().fold(loss, |gap, &(term, beta, gradient)| gap + shortfall(term, beta, share * gradient))
        };
        let dual_gap = if everywhere < needed { smaller(gap_at(needed), gap_at(everywhere)) } else { gap_at(needed) };

        let mut residual = ratio(free, spread);
        if penalty == 0.0 {
            // In a perfect fit the residual vanishes without turning away from the columns.
            residual = smaller(residual, ratio(totals.loss, self.problem.null.loss).sqrt());
        }
        let gap = larger(ratio(dual_gap, objective), residual);
        // Beyond this the exponential is cut off, so the loss is not the true one.
        let gap =
            if objective.is_finite() && dual_gap.is_finite() && totals.curvature < 1e200 { gap } else { f64::INFINITY };
        let first_order = larger(ratio(larger(moved, barred * penalty), objective), 0.01 * worst);
        let slack = noise * unit + ROUNDING * objective;
        Verdict { objective, gap, error: larger(first_order, gap), slack, noise, spread }
    }
}

fn ratio(part: f64, whole: f64) -> f64 {
    if part > 0.0 { part / whole } else { 0.0 }
}

/// How much better than `beta` the best coefficient is, for a loss that falls at the fixed rate `gradient`.
#[inline(always)]
fn shortfall(term: Term, beta: f64, gradient: f64) -> f64 {
    let excess = soft_threshold(gradient, term.l1 * (1.0 + 4.0 * f64::EPSILON));
    let best = term.clamp(if excess == 0.0 { 0.0 } else { excess / term.l2 });
    let kink = (term.l1 * beta.abs() - gradient * beta) - (term.l1 * best.abs() - gradient * best);
    larger(kink + 0.5 * term.l2 * (beta - best) * (beta + best), 0.0)
}
