//! Where an iteration on the rows stands, with a lambda in each vector lane.

use super::Solved;
use super::certificate::Iterate;
use super::lanes::{self, Evaluation};
use super::working::Working;
use crate::loss::Output;
use crate::numeric::simd::{Pack, vectorized};

pub struct Front<'a, P> {
    pub working: &'a Working<'a>,
    pub lambda: P,
    pub beta: Vec<P>,
    pub level: P,
    /// Each row's linear predictor, unless the method does without: then no vector as long as the rows is kept.
    pub linear: Vec<P>,
    pub evaluation: Evaluation<P>,
    objective: P,
}

impl<'a, P: Pack> Front<'a, P> {
    pub fn new(working: &'a Working<'a>, lambda: P, beta: Vec<P>, level: P, linear: Vec<P>) -> Self {
        let evaluation =
            if linear.is_empty() { working.evaluate_lanes(&beta, level) } else { working.evaluate_linear(&linear) };
        let penalty = vectorized!(|_| {
            let terms = beta.iter().zip(&working.terms);
            terms.fold(P::ZERO, |sum, (beta, term)| sum + P::from_fn(|lane| term.value(beta.lane(lane))))
        });
        let objective = evaluation.totals.loss + lambda * penalty;
        Self { working, lambda, beta, level, linear, evaluation, objective }
    }

    pub fn start(working: &'a Working<'a>, lambdas: &[f64], starts: &[Iterate], keep_linear: bool) -> Self {
        let (beta, level) = lanes::pack::<P>(starts);
        let linear = working.panel.predict(0..if keep_linear { working.rows.weights.len() } else { 0 }, &beta, level);
        Self::new(working, P::gather(lambdas, |&lambda| lambda), beta, level, linear)
    }

    /// Each row's weighted residual or curvature.
    pub fn by_row(&self, output: Output) -> Vec<P> {
        self.working.through_loss(output, self.linear.clone())
    }

    pub fn judge(&self, lane: usize) -> Solved {
        let mut iterate = Iterate::at(lanes::unpack(&self.beta, lane), self.level.lane(lane));
        self.evaluation.store(lane, &mut iterate);
        Solved { verdict: self.working.judge().verdict(self.lambda.lane(lane), &iterate), iterate }
    }

    pub fn judge_all(&self, lanes: usize) -> Vec<Solved> {
        self.working.each_lane(lanes, |lane| self.judge(lane))
    }

    /// The coefficients, the level and the linear predictors this share of the way to others.
    pub fn toward(&self, beta: &[P], level: P, share: P) -> (Vec<P>, P, Vec<P>) {
        let mix = |(from, to): (&P, &P)| {
            P::from_fn(|lane| match (from.lane(lane), to.lane(lane), share.lane(lane)) {
                (_, to, 1.0) => to,
                (from, _, 0.0) => from,
                (from, to, share) => from + share * (to - from),
            })
        };
        let (beta, level): (Vec<P>, P) = (self.beta.iter().zip(beta).map(mix).collect(), mix((&self.level, &level)));
        let linear = self.working.panel.predict(0..self.linear.len(), &beta, level);
        (beta, level, linear)
    }

    /// Moves to where `step` leads for a `length`, which is shortened in any lane whose objective would rise by more
    /// than `slack`. Says whether it was.
    pub fn advance(&mut self, mut length: P, slack: P, step: impl Fn(&Self, P) -> (Vec<P>, P, Vec<P>)) -> bool {
        let mut attempt = 0;
        loop {
            let (beta, level, linear) = step(self, length);
            let there = Self::new(self.working, self.lambda, beta, level, linear);
            let fine = |lane| {
                length.lane(lane) == 0.0 || there.objective.lane(lane) <= self.objective.lane(lane) + slack.lane(lane)
            };
            if (0..P::LANES).all(fine) {
                *self = there;
                return attempt > 0;
            }
            attempt += 1;
            let shorter = if attempt < 40 { 0.3 } else { 0.0 };
            length = length * P::from_fn(|lane| if fine(lane) { 1.0 } else { shorter });
        }
    }
}
