//! The loss's second derivatives on part of a working set, kept for as long as they serve.

use super::Solved;
use super::active_set::{ActiveSet, Quadratic};
use super::certificate::{Iterate, Judge};
use super::working::Working;
use crate::loss::Output;
use crate::numeric::buffer::Grid;
use crate::penalty::Term;

/// Every row keeps this share of the mean curvature, so that no column's vanishes.
const LEAST_CURVATURE: f64 = 1e-13;

/// The covariance of some slots, with each row weighted by its share of the curvature. The Hessian of an iterate is
/// taken to be this times the iterate's own total curvature, which follows most of its change along a path.
#[derive(Default)]
pub struct Hessian {
    /// The rows' shares; `None` for their plain weights.
    shares: Option<Vec<f64>>,
    slots: Vec<usize>,
    /// How far the slots' means under those shares are from their centres.
    means: Vec<f64>,
    matrix: Grid,
    active: ActiveSet,
}

impl Hessian {
    /// An empty Hessian for the curvature at `iterate`.
    pub fn at(working: &Working, iterate: &Iterate) -> Self {
        let mut shares = working.by_row(Output::Curvature, &iterate.beta, iterate.level);
        let total: f64 = shares.iter().sum();
        for (share, weight) in shares.iter_mut().zip(working.rows.weights.iter()) {
            *share = *share / total + LEAST_CURVATURE * weight;
        }
        Self { shares: Some(shares), ..Self::default() }
    }

    /// One that was measured elsewhere, on every slot.
    pub fn of_all(means: Vec<f64>, matrix: Grid) -> Self {
        Self { slots: (0..means.len()).collect(), means, matrix, ..Self::default() }
    }

    pub fn slots(&self) -> &[usize] {
        &self.slots
    }

    /// Follows a working set that keeps only these slots, given in rising order, as its first.
    pub fn retain(&mut self, kept: &[usize]) {
        let moved = |at: usize| Some((at, kept.binary_search(&self.slots[at]).ok()?));
        let (positions, slots): (Vec<usize>, Vec<usize>) = (0..self.slots.len()).filter_map(moved).unzip();
        if positions.len() < self.slots.len() {
            self.matrix.retain_square(&positions);
            self.active.retain(&positions);
            self.means = positions.iter().map(|&at| self.means[at]).collect();
        }
        self.slots = slots;
    }

    pub fn extend(&mut self, working: &Working, slots: &[usize]) {
        if slots.is_empty() {
            return;
        }
        let first = self.slots.len();
        self.slots.extend(slots);
        let size = self.slots.len();
        let block =
            working.panel.covariance(self.shares.as_ref().map_or(&working.rows.weights, |s| s), &self.slots, first);
        self.means = block.means;
        if first == 0 {
            self.matrix = block.covariance;
        } else {
            self.matrix.resize_square(size);
            for fresh in first..size {
                self.matrix.column_mut(fresh).copy_from_slice(block.covariance.column(fresh - first));
            }
        }
        self.matrix.mirror(first..size, |column| first..column);
        self.matrix.mirror(0..first, |_| first..size);
    }

    /// The minimisers, for each lambda in turn, of the penalty plus the quadratic model of the loss at `from`.
    pub fn minimise(&mut self, judge: Judge, lambdas: &[f64], from: &Solved, tol: f64) -> Vec<Iterate> {
        let Solved { iterate: from, verdict } = from;
        // Far on the wrong side a likelihood is a straight line, and its Newton step would overflow.
        let per_curvature =
            from.totals.curvature.max(if judge.problem.is_quadratic() { 0.0 } else { 1e-9 * from.totals.loss }).recip();
        // Taking the means off lets the level move by itself.
        let (sum, means) = (if judge.problem.options.fit_intercept { from.sum } else { 0.0 }, &self.means);
        let slots = || self.slots.iter().copied().enumerate();
        let mut beta: Vec<f64> = slots().map(|(_, slot)| from.beta[slot]).collect();
        let mut gradient: Vec<f64> =
            slots().map(|(at, slot)| (from.gradient[slot] - means[at] * sum) * per_curvature).collect();
        let solve = |&lambda: &f64| {
            let terms: Vec<Term> = slots().map(|(_, slot)| judge.terms[slot].at(lambda * per_curvature)).collect();
            let allowance = |at: usize, slot: usize| {
                verdict.allowance(judge.terms[slot].at(lambda), beta[at], judge.scales[slot], tol)
            };
            let allowances: Vec<f64> = slots().map(|(at, slot)| allowance(at, slot) * per_curvature).collect();
            let (matrix, beta, gradient) = (&self.matrix, &mut beta, &mut gradient);
            self.active.solve(
                lambda,
                Quadratic { matrix, terms: &terms, allowances: &allowances, beta, gradient },
                judge.problem.watch,
            );
            let mut next = Iterate::at(from.beta.clone(), from.level + sum * per_curvature);
            for (at, slot) in slots() {
                next.level -= means[at] * (beta[at] - from.beta[slot]);
                next.beta[slot] = beta[at];
            }
            next
        };
        lambdas.iter().map(solve).collect()
    }
}
