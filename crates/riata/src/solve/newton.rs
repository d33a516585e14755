//! Proximal Newton steps on a working set, for several lambdas in step.
//!
//! Squared error is done in one step. The other losses reuse a stale Hessian until the extra passes that it has cost
//! would have paid for a fresh one.

use super::Solved;
use super::active_set::{factor_cycles, round_cycles};
use super::anderson::Anderson;
use super::certificate::Iterate;
use super::hessian::Hessian;
use super::lane::Lane;
use super::working::Working;
use crate::numeric::simd::{Octet, Pack};

const MAX_ROUNDS: usize = 500;
/// What a round with a fresh Hessian is taken to leave of the error.
const FRESH_RATE: f64 = 0.02;
/// Columns that would move at this share of lambda join the Hessian early, as each addition reads all its columns.
const NEARLY: f64 = 0.85;

#[derive(Default)]
pub struct Newton {
    pub hessian: Hessian,
    /// Cycles lost to the Hessian's staleness.
    rent: f64,
}

impl Newton {
    /// `start` is evaluated.
    pub fn solve(&mut self, working: &Working, lambdas: &[f64], start: &Iterate, tol: f64) -> Vec<Solved> {
        let mut solved: Vec<Solved> = Vec::with_capacity(lambdas.len());
        while solved.len() < lambdas.len() {
            let start = solved.last().map_or(start, |solved| &solved.iterate);
            // Lambdas in step share each pass, but send the factor back and forth between their active sets.
            let free = start.beta.iter().filter(|&&beta| beta != 0.0).count();
            let together =
                working.problem.is_quadratic() || working.panel.entries() as f64 > 5e4 + 6.0 * factor_cycles(free);
            let rest = &lambdas[solved.len()..];
            let group =
                self.solve_group(working, &rest[..rest.len().min(if together { Octet::LANES } else { 1 })], start, tol);
            solved.extend(group);
        }
        solved
    }

    fn solve_group(&mut self, working: &Working, lambdas: &[f64], start: &Iterate, tol: f64) -> Vec<Solved> {
        let judge = working.judge();
        let mut lanes: Vec<Lane> = lambdas.iter().map(|&lambda| Lane::new(judge, lambda, start)).collect();
        for round in 0..MAX_ROUNDS {
            let mut open: Vec<&mut Lane> = lanes.iter_mut().filter(|lane| lane.is_open(tol)).collect();
            if open.is_empty() || working.problem.watch.cancelled() {
                break;
            }
            if self.renew(working, &open, round) {
                open.iter_mut().for_each(|lane| lane.history = Anderson::default());
            }
            self.cover(working, &open);
            let mut minimise =
                |lambdas: &[f64], lane: &Lane| self.hessian.minimise(judge, lambdas, &lane.now, lane.inner_tol(tol));
            // At first all lanes are at one point, so each can go on from the minimiser of the one before.
            let trials = match round {
                0 => minimise(&open.iter().map(|lane| lane.lambda).collect::<Vec<_>>(), open[0]),
                _ => open.iter().flat_map(|lane| minimise(&[lane.lambda], lane)).collect(),
            };
            let improve = |(lane, trial): (&mut &mut Lane, Iterate)| match round == 0 || working.problem.is_quadratic()
            {
                true => trial,
                false => lane.history.improve(judge, lane.lambda, &lane.now, trial),
            };
            let trials = open.iter_mut().zip(trials).map(improve).collect();
            let before: Vec<f64> = open.iter().map(|lane| lane.now.verdict.error).collect();
            let shortened = descend(working, &mut open, trials);
            let rate =
                open.iter().zip(before).map(|(lane, before)| lane.now.verdict.error / before).fold(0.0, f64::max);
            let wasted = if round == 0 { 0.0 } else { (1.0 - rate.ln() / FRESH_RATE.ln()).clamp(0.0, 1.0) };
            self.rent += wasted * self.round_cycles(working, open.len());
            if shortened || open.iter().any(|lane| lane.stalls > 1) {
                self.rent = f64::INFINITY;
            }
        }
        lanes.into_iter().map(|lane| lane.now).collect()
    }

    fn round_cycles(&self, working: &Working, lanes: usize) -> f64 {
        let size = self.hessian.slots().len();
        working.panel.round_trip_cycles(lanes) + lanes as f64 * 1.5 * round_cycles(size, size)
    }

    /// Starts a fresh Hessian if that is due, and says whether it did.
    fn renew(&mut self, working: &Working, open: &[&mut Lane], round: usize) -> bool {
        let covered = self.hessian.slots().len();
        let price = working.panel.covariance_cycles(covered, covered) + factor_cycles(covered);
        // The first round of a group looks ahead from old ground; the second is nearer to where the lanes will end.
        let paid_for = (self.rent > price && round > 0) || self.rent.is_infinite();
        // An offset makes the rows' curvatures differ from the start.
        let due = !working.problem.is_quadratic() && (paid_for || (covered == 0 && working.rows.outcome.has_offset()));
        if due {
            *self = Self { hessian: Hessian::at(working, &open[open.len() / 2].now.iterate), rent: 0.0 };
        }
        due
    }

    /// Makes the Hessian cover every slot that has to move.
    fn cover(&mut self, working: &Working, open: &[&mut Lane]) {
        let size = working.columns.len();
        if working.problem.is_quadratic() {
            let missing: Vec<usize> = (self.hessian.slots().len()..size).collect();
            return self.hessian.extend(working, &missing);
        }
        let mut held = vec![false; size];
        self.hessian.slots().iter().for_each(|&slot| held[slot] = true);
        let urge = |slot: usize, share: f64| {
            let term = working.terms[slot];
            let urge = |lane: &&mut Lane| match &lane.now.iterate {
                Iterate { beta, .. } if beta[slot] != 0.0 || term.l1 * lane.lambda == 0.0 => f64::INFINITY,
                Iterate { gradient, .. } => term.at(share * lane.lambda).imbalance(0.0, gradient[slot]).abs(),
            };
            open.iter().map(urge).fold(0.0, f64::max) / working.scales[slot]
        };
        let outside = || (0..size).filter(|&slot| !held[slot] && working.terms[slot].can_move());
        if outside().any(|slot| urge(slot, 1.0) > 0.0) {
            let mut wanted: Vec<(f64, usize)> =
                outside().map(|slot| (urge(slot, NEARLY), slot)).filter(|w| w.0 > 0.0).collect();
            wanted.sort_by(|a, b| b.0.total_cmp(&a.0));
            let certain = wanted.partition_point(|wanted| wanted.0.is_infinite());
            wanted.truncate(certain + 32.max((certain + self.hessian.slots().len()) / 3));
            self.hessian.extend(working, &wanted.iter().map(|wanted| wanted.1).collect::<Vec<_>>());
        }
    }
}

/// Moves each lane to its trial, or as far toward it as lowers the objective. Says whether any fell short.
fn descend(working: &Working, open: &mut [&mut Lane], mut trials: Vec<Iterate>) -> bool {
    let mut waiting: Vec<usize> = (0..open.len()).collect();
    let mut passes = 0;
    while !waiting.is_empty() && !working.problem.watch.cancelled() {
        working.evaluate(&mut trials);
        let retry = |(at, trial): (usize, Iterate)| Some((at, open[at].offer(working.judge(), trial)?));
        (waiting, trials) = waiting.into_iter().zip(trials).filter_map(retry).unzip();
        passes += 1;
    }
    passes > 1
}
