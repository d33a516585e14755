//! Solves a working set by whichever method is expected to be cheaper.

use super::active_set::{factor_cycles, round_cycles};
use super::certificate::Iterate;
use super::newton::Newton;
use super::working::Working;
use super::{Point, Solved, conjugate};
use crate::numeric::simd::{Octet, Pack};

/// A Hessian of more slots than this, half a gigabyte, is never formed.
const LARGEST_HESSIAN: usize = 8000;
/// Steps of conjugate gradients after which a fit is reported as not converged.
const MAX_STEPS: usize = 50_000;

#[derive(Default)]
pub struct Engine {
    newton: Newton,
    /// The steps that conjugate gradients last needed.
    steps: Option<usize>,
    /// An estimate of the cycles that the last call took.
    pub spent: f64,
    /// Solutions on an earlier working set, which conjugate gradients start from if their lambdas come again.
    pub attempts: Vec<Point>,
}

impl Engine {
    /// Follows a working set that keeps only these slots, given in rising order, as its first.
    pub fn retain(&mut self, kept: &[usize]) {
        self.newton.hessian.retain(kept);
    }

    /// `known` ends with the solutions to go on from.
    pub fn solve(&mut self, working: &Working, lambdas: &[f64], known: &[Point], tol: f64) -> Vec<Solved> {
        let mut trail: Vec<(f64, Iterate)> =
            known[known.len().saturating_sub(2)..].iter().map(|point| (point.lambda, working.place(point))).collect();
        self.spent = 0.0;
        let mut solved = Vec::with_capacity(lambdas.len());
        for group in lambdas.chunks(Octet::LANES) {
            let results = self.solve_group(working, group, &mut trail, tol);
            let reached = group.iter().zip(&results).map(|(&lambda, solved)| (lambda, solved.iterate.clone()));
            trail.extend(reached.skip(group.len().saturating_sub(2)));
            solved.extend(results);
        }
        solved
    }

    fn solve_group(
        &mut self,
        working: &Working,
        lambdas: &[f64],
        trail: &mut [(f64, Iterate)],
        tol: f64,
    ) -> Vec<Solved> {
        let last = trail.len() - 1;
        let (upkeep, outlay) = self.newton_cycles(working, lambdas, &trail[last].1);
        let step = 1.1 * working.panel.round_trip_cycles(lambdas.len()) + 30.0 * working.columns.len() as f64;
        // Sparse columns seldom overlap, so they are taken to be well conditioned until a solve shows otherwise.
        let expected = self.steps.unwrap_or(if working.rows.design.matrix.is_sparse() { 20 } else { 80 });
        if step * (expected as f64) < upkeep + 0.5 * outlay {
            // Giving up once Newton's method would have been paid for costs at most twice the better choice.
            let budget = (((upkeep + outlay) / step) as usize).max(2 * expected).min(MAX_STEPS);
            let start = |&lambda: &f64| match self.attempts.iter().find(|attempt| attempt.lambda == lambda) {
                Some(attempt) => working.place(attempt),
                None => extrapolate(working, trail, lambda),
            };
            let starts: Vec<Iterate> = lambdas.iter().map(start).collect();
            let (mut solved, steps) = conjugate::solve(working, lambdas, &starts, tol, budget);
            self.steps = Some(if steps < budget { steps.max(4) } else { 2 * steps });
            self.spent += step * steps as f64;
            if let Some(first) =
                solved.iter().position(|solved| solved.verdict.error > tol).filter(|_| outlay.is_finite())
            {
                let rest = self.newton.solve(working, &lambdas[first..], &solved[first].iterate, tol);
                solved.splice(first.., rest);
            }
            return solved;
        }
        self.spent += upkeep;
        let start = &mut trail[last].1;
        if start.gradient.len() != start.beta.len() || start.totals.curvature == 0.0 {
            working.evaluate(std::slice::from_mut(start));
        }
        self.newton.solve(working, lambdas, start, tol)
    }

    /// The cycles that Newton's method would take for these lambdas: running, and building what it lacks.
    fn newton_cycles(&self, working: &Working, lambdas: &[f64], start: &Iterate) -> (f64, f64) {
        let (size, count) = (working.columns.len(), lambdas.len() as f64);
        let moving = |slot: &usize| working.terms[*slot].at(lambdas[0]).is_smooth_at(start.beta[*slot]);
        let free = (0..size).filter(moving).count();
        let free = free + (size - free) / 4;
        let covered = if working.problem.is_quadratic() { size } else { size.min(free + free / 4) };
        if covered > LARGEST_HESSIAN {
            return (f64::INFINITY, f64::INFINITY);
        }
        let missing = covered.saturating_sub(self.newton.hessian.slots().len());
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
}

/// Continues the last two solutions in a straight line, as far as no coefficient changes its sign.
fn extrapolate(working: &Working, trail: &[(f64, Iterate)], lambda: f64) -> Iterate {
    let ((far_lambda, far), (near_lambda, near)) = (&trail[trail.len().saturating_sub(2)], &trail[trail.len() - 1]);
    let reach = (near_lambda - lambda) / (far_lambda - near_lambda);
    let reach = if (0.0..=16.0).contains(&reach) { reach } else { 0.0 };
    let onward = |near: f64, far: f64| near + reach * (near - far);
    let beta = working.terms.iter().zip(&near.beta).zip(&far.beta).map(|((term, &near), &far)| {
        if term.is_smooth_at(near) { term.piece(near, 0.0).clamp(onward(near, far)) } else { near }
    });
    Iterate::at(beta.collect(), onward(near.level, far.level))
}
