//! Minimises a quadratic plus the penalty, by exact solves on the coefficients that are free to move.
//!
//! Each round takes the Newton step of the current face, cut short or projected where coefficients reach zero or a
//! bound, and every step descends. The factor lives on between calls, so a path pays only for what changes. Unlike
//! coordinate descent, the work does not grow with the correlation of the columns.

use super::face::Step;
use super::momentum::Momentum;
use crate::numeric::buffer::Grid;
use crate::numeric::cholesky::Cholesky;
use crate::numeric::simd::{larger, vectorized};
use crate::penalty::{Piece, Term};
use crate::watch::Watch;

const FEWEST_ENTRANTS: usize = 8;

/// The quadratic has Hessian `matrix`, and its gradient at `beta` is kept up as `beta` moves.
pub struct Quadratic<'a> {
    pub matrix: &'a Grid,
    pub terms: &'a [Term],
    /// The imbalance that each coefficient may be left with.
    pub allowances: &'a [f64],
    pub beta: &'a mut [f64],
    pub gradient: &'a mut [f64],
}

#[derive(Default)]
pub struct ActiveSet {
    factor: Cholesky,
    /// How many coefficients may enter at once; it grows while they stay.
    intake: usize,
    /// Cycles spent on rounds that a factor with the present ridge terms would have saved.
    rent: f64,
    momentum: Momentum,
}

/// Cycles to factor a matrix of this size from nothing.
pub fn factor_cycles(size: usize) -> f64 {
    let size = size as f64;
    size * size * (size / 30.0 + 4.0)
}

/// Cycles of one round, with `free` of `size` coefficients in the factor.
pub fn round_cycles(free: usize, size: usize) -> f64 {
    (free * free / 4 + size * free.min(size - free) / 5 + 40 * size) as f64
}

impl ActiveSet {
    /// Follows a matrix that keeps only these rows and columns, given in rising order.
    pub fn retain(&mut self, kept: &[usize]) {
        self.momentum = Momentum::default();
        self.evict(|member| kept.binary_search(&member).is_err());
        for member in self.factor.members_mut() {
            *member = kept.partition_point(|&index| index < *member);
        }
    }

    /// The terms are those at `lambda`, which tells a step along a path from any other problem.
    pub fn solve(&mut self, lambda: f64, mut quadratic: Quadratic, watch: &Watch) {
        let mut momentum = std::mem::take(&mut self.momentum);
        momentum.around(lambda, &mut quadratic, |quadratic, guessed| self.descend(quadratic, guessed, watch));
        self.momentum = momentum;
    }

    /// After a good guess, whoever is out of balance is likely to enter. Otherwise the members' step comes first.
    fn descend(&mut self, quadratic: &mut Quadratic, mut guessed: bool, watch: &Watch) {
        let size = quadratic.beta.len();
        let weights: Vec<f64> = (0..size)
            .map(|j| larger(quadratic.matrix.column(j)[j] + quadratic.terms[j].l2, f64::MIN_POSITIVE).sqrt().recip())
            .collect();
        let (mut excess, mut was_whole, mut synced) = (vec![0.0; size], false, false);
        // Entrants that could not move; they get another chance once anything else has.
        let mut refused: Vec<usize> = Vec::new();
        for _ in 0..200 + 20 * size {
            if !quadratic.measure(&weights, &mut excess) || watch.cancelled() {
                return;
            }
            if !std::mem::replace(&mut synced, true) {
                self.sync(quadratic, 1.0, watch);
            }
            let inside = self.factor.members().iter().map(|&j| std::mem::take(&mut excess[j])).fold(0.0, larger);
            refused.iter().for_each(|&j| excess[j] = 0.0);
            let entrants = self.strongest(&excess, if std::mem::take(&mut guessed) { 0.0 } else { inside });
            if entrants.is_empty() && inside == 0.0 {
                return;
            }
            // If a whole step has left the members out of balance, the factor's ridge terms are stale.
            let stale = entrants.is_empty() && was_whole;
            if stale && self.rent + round_cycles(self.factor.len(), size) > factor_cycles(self.factor.len()) {
                // A factor that has to last through several lambdas is made for the middle of them.
                let ahead = if self.rent > 6.0 * round_cycles(self.factor.len(), size) { 0.75 } else { 1.0 };
                self.factor.clear();
                self.sync(quadratic, ahead, watch);
            }
            let settled = self.factor.len();
            let shifted: Vec<_> = entrants.iter().map(|&j| (j, quadratic.terms[j].l2)).collect();
            self.factor.append(quadratic.matrix, &shifted, false);
            if self.factor.len() == settled && inside == 0.0 {
                // Every entrant depends on the members, so one of them has to take a member's place.
                self.factor.append(quadratic.matrix, &shifted[..1], true);
            }
            let mut step = self.step(quadratic, settled);
            if stale {
                self.rent += step.refine(&self.factor, quadratic) as f64 * round_cycles(settled, settled);
            }
            let stayed = self.factor.len() - settled;
            if 4 * stayed >= 3 * self.intake.max(FEWEST_ENTRANTS) {
                self.intake = 2 * self.intake.max(FEWEST_ENTRANTS);
            } else if 2 * stayed < entrants.len() {
                self.intake = entrants.len() / 2;
            }
            if stayed == 0 && inside == 0.0 {
                refused.push(entrants[0]);
                continue;
            }
            refused.clear();
            was_whole = step.take(&self.factor, quadratic);
            if !was_whole {
                self.sync(quadratic, 1.0, watch);
            }
        }
    }

    /// Makes the factor hold the coefficients that are free to move, as far as their columns are independent.
    fn sync(&mut self, quadratic: &Quadratic, ridge_share: f64, watch: &Watch) {
        let is_free = |j: usize| quadratic.terms[j].is_smooth_at(quadratic.beta[j]);
        self.evict(|member| !is_free(member));
        let mut held = vec![false; quadratic.beta.len()];
        self.factor.members().iter().for_each(|&member| held[member] = true);
        let mut missing: Vec<usize> = (0..held.len()).filter(|&j| !held[j] && is_free(j)).collect();
        // Large coefficients go first: they seldom leave, and early members are the costly ones to remove.
        let size = |j: usize| quadratic.beta[j].powi(2) * quadratic.matrix.column(j)[j];
        missing.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
        let shifted: Vec<_> = missing.iter().map(|&j| (j, ridge_share * quadratic.terms[j].l2)).collect();
        for block in shifted.chunks(256).take_while(|_| !watch.cancelled()) {
            self.factor.append(quadratic.matrix, block, false);
        }
    }

    /// Removes members one by one, or all of them if factoring the rest again is cheaper.
    fn evict(&mut self, leaves: impl Fn(usize) -> bool) {
        let size = self.factor.len();
        let leaving: Vec<usize> = (0..size).rev().filter(|&at| leaves(self.factor.members()[at])).collect();
        let cycles: usize = leaving.iter().map(|at| (size - at) * (size + 100) / 3).sum();
        if cycles as f64 > factor_cycles(size - leaving.len()) {
            self.factor.clear();
        } else {
            leaving.into_iter().for_each(|at| self.factor.remove(at));
        }
        if self.factor.len() == 0 {
            self.rent = 0.0;
        }
    }

    /// The outsiders that are further from balance than any member, worst first.
    fn strongest(&self, excess: &[f64], inside: f64) -> Vec<usize> {
        let mut entrants: Vec<usize> = (0..excess.len()).filter(|&j| excess[j] > inside).collect();
        let worst_first = |a: &usize, b: &usize| excess[*b].total_cmp(&excess[*a]).then(a.cmp(b));
        let most = self.intake.clamp(FEWEST_ENTRANTS, 256);
        if entrants.len() > most {
            entrants.select_nth_unstable_by(most, worst_first);
            entrants.truncate(most);
        }
        entrants.sort_unstable_by(worst_first);
        entrants
    }

    /// Solves the face, dropping entrants (the members from `settled` on) that would at once move the wrong way.
    fn step(&mut self, quadratic: &Quadratic, settled: usize) -> Step {
        let Quadratic { terms, beta, gradient, allowances, .. } = quadratic;
        // Pulls that are mere rounding count as zero, which the solve skips.
        let firm =
            |j: usize| Some(terms[j].imbalance(beta[j], gradient[j])).filter(|pull| pull.abs() > 1e-4 * allowances[j]);
        let members = self.factor.members().iter();
        let mut pull: Vec<f64> = members.clone().map(|&j| firm(j).unwrap_or(0.0)).collect();
        let mut pieces: Vec<Piece> = members.zip(&pull).map(|(&j, &pull)| terms[j].piece(beta[j], pull)).collect();
        loop {
            let mut direction = pull.clone();
            self.factor.solve(&mut direction);
            for at in (settled..pull.len()).rev() {
                let j = self.factor.members()[at];
                if !terms[j].is_smooth_at(beta[j]) && direction[at] * pull[at].signum() <= 0.0 {
                    self.factor.remove(at);
                    pull.remove(at);
                    pieces.remove(at);
                }
            }
            if pull.len() == direction.len() {
                return Step { pieces, image: pull.clone(), pull, direction };
            }
        }
    }
}

impl Quadratic<'_> {
    /// Sets `excess` to the weighted imbalances that are beyond their allowance, and says whether there are any.
    fn measure(&self, weights: &[f64], excess: &mut [f64]) -> bool {
        let size = excess.len();
        let (terms, beta, gradient) = (&self.terms[..size], &self.beta[..size], &self.gradient[..size]);
        let (allowances, weights) = (&self.allowances[..size], &weights[..size]);
        vectorized!(|_| {
            let mut any = false;
            for j in 0..size {
                let imbalance = terms[j].imbalance(beta[j], gradient[j]).abs();
                excess[j] = if imbalance > allowances[j] { imbalance * weights[j] } else { 0.0 };
                any |= imbalance > allowances[j];
            }
            any
        })
    }
}
