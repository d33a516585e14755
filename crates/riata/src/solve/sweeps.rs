//! Proximal Newton steps on sparse columns, whose quadratic models are minimised by coordinate descent.

use super::Solved;
use super::certificate::Iterate;
use super::coordinate::Model;
use super::front::Front;
use super::working::Working;
use crate::design::Compact;
use crate::loss::Output;
use crate::numeric::buffer::Buffer;
use crate::numeric::parallel;
use crate::numeric::simd::{Octet, Pack, larger, vectorized};
use crate::numeric::singles::Singles;

/// Every row keeps this share of the mean curvature, which bounds the step of a column whose rows have none.
const LEAST_CURVATURE: f64 = 1e-6;
/// A sweep meets each imbalance before it is mended, so one that finds this many allowances leaves few enough.
const ENOUGH: f64 = 7.0;
/// Verdicts in a row without progress after which the lambdas are given up.
const PATIENCE: usize = 4;

/// Solves up to eight lambdas from their own starts, within `budget` sweeps. Also gives the sweeps taken.
pub fn solve(working: &Working, lambdas: &[f64], starts: &[Iterate], tol: f64, budget: usize) -> (Vec<Solved>, usize) {
    let run = match lambdas.len() {
        1 => run::<f64, 1, 1>,
        _ if working.problem.is_quadratic() => run::<Octet, 8, 1>,
        _ => run::<Octet, 8, 8>,
    };
    run(working, lambdas, starts, tol, budget)
}

fn run<P: Pack, const L: usize, const C: usize>(
    working: &Working,
    lambdas: &[f64],
    starts: &[Iterate],
    tol: f64,
    budget: usize,
) -> (Vec<Solved>, usize) {
    let problem = working.problem;
    let ((slots, compact), mut front) =
        parallel::join(|| working.compact(), || Front::<P>::start(working, lambdas, starts, !problem.is_quadratic()));
    let (lambda, Solved { iterate, verdict }) = (lambdas[lambdas.len() - 1], front.judge(lambdas.len() - 1));
    let allowance = |&slot: &usize| {
        verdict.allowance(working.terms[slot].at(lambda), iterate.beta[slot], working.scales[slot], tol)
    };
    let frame = Frame { working, allowances: slots.iter().map(allowance).collect(), slots, compact };
    let mut model = frame.model::<P, L, C>(&front);
    // An imbalance adds to the gap in proportion to the penalty's part in the objective.
    let mut enough = ENOUGH / larger(1.0 - iterate.totals.loss / verdict.objective, 0.03);
    let (mut sweeps, mut least_error, mut stalls) = (0, f64::INFINITY, 0);
    // How far a model is worth solving: a likelihood's at first hardly holds, and single precision has its limits.
    let mut trust = if problem.is_quadratic() { 1e-3 } else { 0.05 };
    loop {
        frame.pose(&front, &mut model);
        let is_spent = |taken: usize| sweeps + taken >= budget || problem.watch.cancelled();
        let (taken, left) = model.minimise(|first| larger(enough, trust * first), is_spent);
        let (spent, (beta, level)) = (is_spent(taken), frame.reached(&front, &model));
        sweeps += taken;
        let shortened =
            front.advance(P::splat(1.0), P::splat(verdict.slack), |from, length| from.toward(&beta, level, length));
        if left <= enough || spent || shortened {
            let solved = front.judge_all(lambdas.len());
            let error = solved.iter().map(|solved| solved.verdict.error).fold(0.0, f64::max);
            (stalls, least_error) = (if error < 0.9 * least_error { 0 } else { stalls + 1 }, least_error.min(error));
            if error <= tol || spent || stalls == PATIENCE {
                return (solved, sweeps);
            }
            enough = larger(left * 0.6 * tol / error, 0.1 * enough).min(enough);
        }
        if !problem.is_quadratic() {
            (trust, model) = (0.01, frame.model(&front));
        }
    }
}

/// The way to a model's units and back. Those keep single precision in range: a step is one of the linear predictor's
/// typical size for a standard deviation of its column, and the rows' curvatures sum to 1.
struct Frame<'a> {
    working: &'a Working<'a>,
    /// The slot of each of the compact columns, and the imbalance that it may be left with.
    slots: &'a [usize],
    allowances: Vec<f64>,
    compact: &'a Compact,
}

impl<'a> Frame<'a> {
    fn model<P: Pack, const L: usize, const C: usize>(&self, front: &Front<P>) -> Model<'a, L, C> {
        let (problem, weights) = (self.working.problem, &self.working.rows.weights);
        let mut shares = Buffer::zeroed(weights.len());
        if problem.is_quadratic() {
            shares.iter_mut().zip(weights.iter()).for_each(|(share, &weight)| *share = Singles([weight as f32; C]));
        } else {
            let per_total = front.evaluation.totals.curvature.recip() * (1.0 - LEAST_CURVATURE);
            for ((share, own), weight) in shares.iter_mut().zip(front.by_row(Output::Curvature)).zip(weights.iter()) {
                *share = Singles::narrow(own * per_total + P::splat(LEAST_CURVATURE * weight));
            }
        }
        Model::new(self.compact, shares, problem.options.fit_intercept)
    }

    fn pose<P: Pack, const L: usize, const C: usize>(&self, front: &Front<P>, model: &mut Model<L, C>) {
        let (working, unit) = (self.working, self.unit());
        let (per_curvature, sum) = (front.evaluation.totals.curvature.recip(), self.sum(front));
        vectorized!(|_| {
            for (at, (coordinate, &slot)) in model.coordinates.iter_mut().zip(self.slots).enumerate() {
                let (term, scale, beta) = (working.terms[slot], working.scales[slot], front.beta[slot]);
                let (stretch, per_force) = (scale / unit, per_curvature * (scale * unit).recip());
                let apart = (coordinate.mean.widen::<P>() - P::splat(self.compact.centres[at])) * scale;
                let pull = front.evaluation.gradient[slot] - sum * apart - front.lambda * beta * term.l2;
                coordinate.kink = Singles::narrow(beta * -stretch);
                coordinate.above = Singles::narrow((pull - front.lambda * term.l1) * per_force);
                coordinate.below = Singles::narrow((pull + front.lambda * term.l1) * per_force);
                coordinate.ridge = Singles::narrow(front.lambda * per_force * (term.l2 / stretch));
                coordinate.bounds = ((term.lower * stretch) as f32, (term.upper * stretch) as f32);
                coordinate.strictness = (per_force.lane(P::LANES - 1) * self.allowances[at]).recip() as f32;
            }
        })
    }

    /// The coefficients and the level after the model's step. Zeros and bounds are met exactly.
    fn reached<P: Pack, const L: usize, const C: usize>(&self, front: &Front<P>, model: &Model<L, C>) -> (Vec<P>, P) {
        let (working, unit, mut beta) = (self.working, self.unit(), front.beta.clone());
        let mut level = front.level + self.sum(front) * front.evaluation.totals.curvature.recip();
        vectorized!(|_| {
            for (at, (coordinate, &slot)) in model.coordinates.iter().zip(self.slots).enumerate() {
                let (term, scale, (low, high)) = (working.terms[slot], working.scales[slot], coordinate.limits());
                let [step, kink, low, high] = [coordinate.step, coordinate.kink, low, high].map(Singles::widen::<P>);
                let target = beta[slot] + step * (unit / scale);
                // A threshold that is met up to rounding is met.
                let trifle = if term.l1 > 0.0 { 0.1 / f64::from(coordinate.strictness) } else { 0.0 };
                let force = (step - kink) * coordinate.bend().widen::<P>();
                beta[slot] = P::from_fn(|lane| {
                    let or_at = |end: P, value: f64, otherwise: f64| {
                        if step.lane(lane) == end.lane(lane) { value } else { otherwise }
                    };
                    let value = or_at(low, term.lower, or_at(high, term.upper, target.lane(lane)));
                    term.clamp(if force.lane(lane).abs() <= trifle { 0.0 } else { value })
                });
                let apart = (coordinate.mean.widen::<P>() - P::splat(self.compact.centres[at])) * scale;
                level -= (beta[slot] - front.beta[slot]) * apart;
            }
        });
        (beta, level)
    }

    fn unit(&self) -> f64 {
        Some(self.working.problem.unit()).filter(|&unit| unit > 0.0).unwrap_or(1.0)
    }

    /// The gradient of the level, if that can move.
    fn sum<P: Pack>(&self, front: &Front<P>) -> P {
        if self.working.problem.options.fit_intercept { front.evaluation.sum } else { P::ZERO }
    }
}
