//! One lambda's way through Newton's method.

use super::Solved;
use super::anderson::Anderson;
use super::certificate::{Iterate, Judge};

/// Rounds in a row without progress after which a lambda is given up.
const PATIENCE: i32 = 6;
const MAX_SHORTENINGS: usize = 60;

pub struct Lane {
    pub lambda: f64,
    pub now: Solved,
    pub stalls: i32,
    pub history: Anderson,
    /// How often the present step has been shortened.
    shortenings: usize,
    least_error: f64,
}

impl Lane {
    /// `start` is evaluated.
    pub fn new(judge: Judge, lambda: f64, start: &Iterate) -> Self {
        let verdict = judge.verdict(lambda, start);
        let now = Solved { iterate: start.clone(), verdict };
        Self { lambda, now, stalls: 0, history: Anderson::default(), shortenings: 0, least_error: verdict.error }
    }

    pub fn is_open(&self, tol: f64) -> bool {
        self.now.verdict.error > tol && self.stalls < PATIENCE
    }

    /// Whether the steps have become so short that the Hessian hardly changes along them.
    pub fn is_settling(&self) -> bool {
        self.now.verdict.error < 1e-2 && self.stalls == 0 && self.history.steps < 6
    }

    /// The tolerance for the quadratic model, which tightens while that makes no progress.
    pub fn inner_tol(&self, tol: f64) -> f64 {
        tol * 0.03f64.powi(self.stalls)
    }

    /// Moves to an evaluated trial if that lowers the objective. Otherwise gives a shorter step to try.
    pub fn offer(&mut self, judge: Judge, trial: Iterate) -> Option<Iterate> {
        let (verdict, from) = (judge.verdict(self.lambda, &trial), &self.now);
        if verdict.objective <= from.verdict.objective + from.verdict.slack {
            let lower = verdict.objective < from.verdict.objective - from.verdict.slack;
            self.stalls = if lower || verdict.error < 0.9 * self.least_error { 0 } else { self.stalls + 1 };
            self.least_error = self.least_error.min(verdict.error);
            (self.now, self.shortenings) = (Solved { iterate: trial, verdict }, 0);
            return None;
        }
        self.shortenings += 1;
        if self.shortenings > MAX_SHORTENINGS {
            (self.stalls, self.shortenings) = (self.stalls + 2, 0);
            return None;
        }
        let toward = |from: f64, to: f64| from + if self.shortenings < 3 { 0.5 } else { 0.2 } * (to - from);
        let beta = from.iterate.beta.iter().zip(&trial.beta).map(|(&from, &to)| toward(from, to)).collect();
        Some(Iterate::at(beta, toward(from.iterate.level, trial.level)))
    }
}
