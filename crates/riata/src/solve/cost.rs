//! What each way of solving a working set is expected to cost, in cycles.

use super::active_set::{factor_cycles, round_cycles};
use super::certificate::Iterate;
use super::dual;
use super::working::Working;

/// A Hessian of more slots or rows than this, half a gigabyte, is never formed.
const LARGEST_HESSIAN: usize = 8000;

/// A method that iterates: the cycles besides its steps and for each, and the steps that it is expected to need.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub setup: f64,
    pub step: f64,
    pub steps: usize,
}

impl Estimate {
    pub fn cycles(&self) -> f64 {
        self.setup + self.step * self.steps as f64
    }
}

/// Some lambdas to be solved on a working set, going on from `start`.
pub struct Task<'a> {
    pub working: &'a Working<'a>,
    pub lambdas: &'a [f64],
    pub start: &'a Iterate,
}

impl Task<'_> {
    /// A step is a pass there and back, and a few over the slots.
    pub fn conjugate(&self) -> Estimate {
        let step = 1.1 * self.working.panel.round_trip_cycles(self.lambdas.len()) + 30.0 * self.slots();
        let problem = self.working.problem;
        let steps = match (self.working.rows.design.matrix.is_sparse(), problem.is_quadratic()) {
            // Dense columns tend to be correlated. This is a bet that they are not, where Newton's method would have
            // to renew a large Hessian again and again.
            (false, false) => 80,
            // Ridge has no zeros to stop at, and a few large eigenvalues cost only a step each. So the steps go with
            // the root of the condition number that unrelated columns would have.
            _ if problem.l1_ratio == 0.0 => {
                let (free, stiffness) = self.ridge_terms();
                let largest = stiffness * (1.0 + (free / self.rows()).sqrt()).powi(2);
                (5.0 * (1.0 + largest).sqrt()).min(1000.0) as usize
            }
            // Among correlated columns, each stop at a zero undoes much of a step.
            (false, true) => 300,
            // What is left for it here has defeated the sweeps.
            (true, _) => 1000,
        };
        Estimate { setup: 0.0, step, steps }
    }

    /// Sparse columns are taken to be well conditioned until a solve shows otherwise. Besides the sweeps come a few
    /// evaluations, and for a likelihood twice as many.
    pub fn sweeps(&self) -> Option<Estimate> {
        let (working, lanes) = (self.working, self.lambdas.len());
        let evaluations = if working.problem.is_quadratic() { 3.0 } else { 6.0 };
        let setup = evaluations * working.panel.round_trip_cycles(lanes) + 60.0 * lanes as f64 * self.slots();
        let step = (3.0 * working.panel.entries() as f64 + 30.0 * self.slots()) * if lanes > 1 { 1.7 } else { 1.0 };
        working.rows.design.matrix.is_sparse().then_some(Estimate { setup, step, steps: 10 })
    }

    /// A step is like the primal's, with a solve in place of the projections; plain ridge needs the columns only at
    /// the start and the end. Before that come a factor and the products of the terms beyond the `held` ones, which
    /// count half as they will serve again.
    pub fn dual(&self, held: usize) -> Option<Estimate> {
        let rows = self.working.rows.weights.len();
        if rows > LARGEST_HESSIAN || !dual::applies(self.working, self.lambdas) {
            return None;
        }
        // The more ridge there is, and the further the terms outnumber the rows, the less one that comes or goes
        // changes the Hessian.
        let ((free, stiffness), square) = (self.ridge_terms(), self.rows().powi(2));
        let sway = (stiffness.recip().sqrt() + (free / self.rows() - 1.0).max(0.0)).recip();
        let pass = 0.7 * self.conjugate().step + 40.0 * self.slots();
        let (ends, step) = if dual::is_plain(self.working) { (2.0 * pass, 2.0 * square) } else { (0.0, pass + square) };
        let setup = ends + factor_cycles(rows) + 0.05 * square * (free - held as f64).max(0.0);
        Some(Estimate { setup, step, steps: 6 + (3.0 * sway).min(60.0) as usize })
    }

    /// How many terms with ridge are free to move, and the mean of their curvature in the loss over that in the
    /// penalty, at the last lambda.
    fn ridge_terms(&self) -> (f64, f64) {
        let (working, lambda) = (self.working, self.lambdas[self.lambdas.len() - 1]);
        let (mut free, mut sum) = (0.0, 0.0);
        for ((term, &beta), scale) in working.terms.iter().zip(&self.start.beta).zip(&working.scales) {
            if term.l2 > 0.0 && term.is_smooth_at(beta) {
                (free, sum) = (free + 1.0, sum + scale * scale / term.l2);
            }
        }
        (free, working.problem.null.curvature * sum / (lambda * free))
    }

    /// The cycles of Newton's method with a Hessian of `held` slots: running, and building what it lacks.
    pub fn newton(&self, held: usize) -> (f64, f64) {
        let Self { working, lambdas, start } = *self;
        let (size, count) = (working.columns.len(), lambdas.len() as f64);
        let moving = |slot: &usize| working.terms[*slot].at(lambdas[0]).is_smooth_at(start.beta[*slot]);
        let free = (0..size).filter(moving).count();
        let free = free + (size - free) / 4;
        let covered = if working.problem.is_quadratic() { size } else { size.min(free + free / 4) };
        if covered > LARGEST_HESSIAN {
            return (f64::INFINITY, f64::INFINITY);
        }
        let missing = covered.saturating_sub(held);
        let build = |fresh: usize| {
            working.panel.covariance_cycles(covered, fresh) + factor_cycles(free) * fresh as f64 / covered.max(1) as f64
        };
        let round = round_cycles(free, covered);
        let upkeep = match working.problem.is_quadratic() {
            true => count * (4.0 * round + 0.25 * factor_cycles(free)),
            false => {
                count * (12.0 * round + 0.3 * (build(covered) + factor_cycles(free)))
                    + 6.0 * working.panel.round_trip_cycles(lambdas.len())
            }
        };
        (upkeep, build(missing))
    }

    fn rows(&self) -> f64 {
        self.working.rows.weights.len() as f64
    }

    fn slots(&self) -> f64 {
        self.working.columns.len() as f64
    }
}
