//! Proximal Newton steps on a working set, for several lambdas in step.
//!
//! Squared error is done in one step. The other losses reuse a stale Hessian until the extra passes that it has cost
//! would have paid for a fresh one.

use super::Solved;
use super::active_set::{factor_cycles, round_cycles};
use super::certificate::{Iterate, Verdict};
use super::hessian::Hessian;
use super::working::Working;
use crate::numeric::simd::{Octet, Pack};

const MAX_ROUNDS: usize = 500;
/// Rounds in a row without progress after which a lambda is given up.
const PATIENCE: usize = 6;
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

struct Lane {
    lambda: f64,
    now: Solved,
    least_error: f64,
    stalls: usize,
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
        let lane = |&lambda: &f64| {
            let verdict = working.judge().verdict(lambda, start);
            Lane { lambda, now: Solved { iterate: start.clone(), verdict }, least_error: verdict.error, stalls: 0 }
        };
        let mut lanes: Vec<Lane> = lambdas.iter().map(lane).collect();
        for round in 0..MAX_ROUNDS {
            let mut open: Vec<&mut Lane> =
                lanes.iter_mut().filter(|lane| lane.now.verdict.error > tol && lane.stalls < PATIENCE).collect();
            if open.is_empty() || working.problem.watch.cancelled() {
                break;
            }
            self.prepare(working, &open, round);
            let mut minimise = |lambdas: &[f64], lane: &Lane| {
                let Solved { iterate, verdict } = &lane.now;
                self.hessian.minimise(working, lambdas, iterate, verdict, tol * 0.03f64.powi(lane.stalls as i32))
            };
            // At first all lanes are at one point, so each can go on from the minimiser of the one before.
            let trials = match round {
                0 => minimise(&open.iter().map(|lane| lane.lambda).collect::<Vec<_>>(), open[0]),
                _ => open.iter().flat_map(|lane| minimise(&[lane.lambda], lane)).collect(),
            };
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

    /// Makes the Hessian cover every slot that has to move, and renews it when that is due.
    fn prepare(&mut self, working: &Working, open: &[&mut Lane], round: usize) {
        let size = working.columns.len();
        if working.problem.is_quadratic() {
            let missing: Vec<usize> = (self.hessian.slots().len()..size).collect();
            return self.hessian.extend(working, &missing);
        }
        let covered = self.hessian.slots().len();
        let price = working.panel.covariance_cycles(covered, covered) + factor_cycles(covered);
        // The first round of a group looks ahead from old ground; the second is nearer to where the lanes will end.
        if (self.rent > price && round > 0)
            || self.rent.is_infinite()
            || (covered == 0 && working.rows.outcome.has_offset())
        {
            *self = Self { hessian: Hessian::at(working, &open[open.len() / 2].now.iterate), rent: 0.0 };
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
    for attempt in 0..60 {
        working.evaluate(&mut trials);
        let share = if attempt < 2 { 0.5 } else { 0.2 };
        let retry = |(at, trial): (usize, Iterate)| {
            let lane = &mut *open[at];
            let verdict = working.judge().verdict(lane.lambda, &trial);
            if verdict.objective <= lane.now.verdict.objective + lane.now.verdict.slack {
                lane.accept(trial, verdict);
                return None;
            }
            let from = &lane.now.iterate;
            let beta = from.beta.iter().zip(&trial.beta).map(|(from, to)| from + share * (to - from)).collect();
            Some((at, Iterate::at(beta, from.level + share * (trial.level - from.level))))
        };
        (waiting, trials) = waiting.into_iter().zip(trials).filter_map(retry).unzip();
        if waiting.is_empty() || working.problem.watch.cancelled() {
            return attempt > 0;
        }
    }
    waiting.into_iter().for_each(|at| open[at].stalls += 2);
    true
}

impl Lane {
    fn accept(&mut self, iterate: Iterate, verdict: Verdict) {
        let lower = verdict.objective < self.now.verdict.objective - self.now.verdict.slack;
        self.stalls = if lower || verdict.error < 0.9 * self.least_error { 0 } else { self.stalls + 1 };
        self.least_error = self.least_error.min(verdict.error);
        self.now = Solved { iterate, verdict };
    }
}
