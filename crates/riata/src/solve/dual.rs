//! Conjugate gradients on the residuals, for an elastic net or ridge with more terms than rows.
//!
//! With a ridge term, a coefficient is a function of its gradient. So the residuals settle everything, and their
//! problem, the dual, is smooth: no step has to stop at a zero or a bound. Its gradient is the *mismatch* between the
//! linear predictors that the residuals imply and those that the coefficients give. A lambda runs in each vector lane.

use super::certificate::Iterate;
use super::front::Front;
use super::row_factor::{RowFactor, RowProducts};
use super::working::Working;
use super::{Solved, conjugate, lanes};
use crate::loss::Output;
use crate::numeric::simd::{Octet, Pack, larger, vectorized};
use crate::penalty::{Term, soft_threshold};

/// A line search ends where the slope has shrunk to this share, or after this many trials.
const FLAT: f64 = 0.1;
const MAX_TRIALS: usize = 30;
/// The steps for which one factor serves.
const FACTOR_STEPS: usize = 12;
/// Where the dual suits it takes about ten steps, so after this many another method has its turn.
const MAX_STEPS: usize = 60;

/// Whether the lambdas fit the lanes, and every coefficient that can move has a ridge term or is free.
pub fn applies(working: &Working, lambdas: &[f64]) -> bool {
    let suits = |term: &Term| term.l2 > 0.0 || !term.can_move() || term.is_free();
    let fit = lambdas.len() <= Octet::LANES && !lambdas.contains(&0.0);
    fit && working.problem.l1_ratio < 1.0 && working.terms.iter().all(suits)
}

/// Whether the coefficients are linear in the residuals, as they are for ridge without bounds.
pub fn is_plain(working: &Working) -> bool {
    working
        .terms
        .iter()
        .all(|term| if term.can_move() { term.l1 == 0.0 && term.is_unbounded() } else { term.rest() == 0.0 })
}

/// Solves up to eight lambdas from their own starts, or none if `budget` steps are too few. Also gives the steps taken.
pub fn solve(
    working: &Working,
    products: &mut RowProducts,
    lambdas: &[f64],
    starts: &[Iterate],
    tol: f64,
    budget: usize,
) -> (Vec<Solved>, usize) {
    let middle = lambdas.len() / 2;
    products.follow(working, &starts[middle].beta);
    let mut ascent = Ascent { working, lambdas, products, is_plain: is_plain(working) };
    if lambdas.len() == 1 { ascent.run::<f64>(starts, tol, budget) } else { ascent.run::<Octet>(starts, tol, budget) }
}

struct Ascent<'a> {
    working: &'a Working<'a>,
    lambdas: &'a [f64],
    products: &'a mut RowProducts,
    /// If so, the products of the rows stand in for the columns, and a [`Place`] has a coefficient for each row: its
    /// residual over lambda.
    is_plain: bool,
}

/// Weighted residuals, with the coefficients and the linear predictors that they would be optimal for.
struct Place<P> {
    residual: Vec<P>,
    gradient: Vec<P>,
    beta: Vec<P>,
    implied: Vec<P>,
}

impl Ascent<'_> {
    fn run<P: Pack>(&mut self, starts: &[Iterate], tol: f64, budget: usize) -> (Vec<Solved>, usize) {
        let (working, middle) = (self.working, self.lambdas.len() / 2);
        let (rows, weights) = (working.rows.weights.len(), &working.rows.weights);
        let (beta, level) = lanes::pack::<P>(starts);
        let mut residual = working.panel.predict(0..rows, &beta, level);
        let mut factor = self.products.factor(working, self.lambdas[middle], lanes::unpack(&residual, middle));
        working.rows.outcome.apply(Output::Residual, 0..rows, weights, &mut residual);
        factor.make_feasible(&mut residual);
        let mut here = self.place(self.correlate(&residual), residual);
        let (mut direction, mut last_mismatch) = (vec![P::ZERO; rows], vec![P::ZERO; rows]);
        let (mut last_size, mut length) = (P::ZERO, P::splat(self.lambdas[middle]));
        // Judging takes a pass of its own, so it waits until the mismatch has shrunk as far as the error must.
        let mut due = P::splat((tol * working.problem.unit()).powi(2));
        for steps in 0..budget.min(MAX_STEPS) {
            if (steps + 1) % FACTOR_STEPS == 0 {
                if !self.is_plain {
                    self.products.follow(working, &lanes::unpack(&here.beta, middle));
                }
                factor = self.products.factor(working, self.lambdas[middle], lanes::unpack(&here.implied, middle));
                last_size = P::ZERO;
            }
            let fitted = self.predict(&here);
            let mut mismatch = less(&here.implied, &fitted);
            factor.absorb(&mut mismatch);
            let square = mismatch.iter().zip(&**weights).fold(P::ZERO, |sum, (&m, &weight)| sum + m * m * weight);
            if working.problem.watch.cancelled() || !square.lanes().iter().all(|square| square.is_finite()) {
                return (Vec::new(), steps);
            }
            if (0..P::LANES).all(|lane| square.lane(lane) <= due.lane(lane)) {
                let solved = self.judge(&here, fitted, &factor);
                if solved.iter().all(|solved| solved.verdict.error <= tol) {
                    return (solved, steps);
                }
                due = square * P::gather(&solved, |solved| larger(0.7 * tol / solved.verdict.error, 1e-3).powi(2));
            }
            let scaled = factor.solve(&mismatch);
            let (size, carried) = (dot(&scaled, &mismatch), dot(&direction, &mismatch));
            let momentum = conjugate::momentum(size, dot(&scaled, &last_mismatch), last_size, carried);
            direction = onward(&scaled, momentum, &direction);
            here = self.search(&here, &direction, size + momentum * carried, &mut length);
            (last_size, last_mismatch) = (size, mismatch);
        }
        (Vec::new(), budget.min(MAX_STEPS))
    }

    fn correlate<P: Pack>(&self, residual: &[P]) -> Vec<P> {
        match self.is_plain {
            true => self.products.times(&self.working.rows.weights, residual),
            false => self.working.panel.correlate(residual),
        }
    }

    fn predict<P: Pack>(&self, place: &Place<P>) -> Vec<P> {
        match self.is_plain {
            true => self.over_lambda(&place.gradient),
            false => self.working.panel.predict(0..place.residual.len(), &place.beta, P::ZERO),
        }
    }

    fn place<P: Pack>(&self, gradient: Vec<P>, residual: Vec<P>) -> Place<P> {
        let beta = if self.is_plain { self.over_lambda(&residual) } else { self.coefficients(&gradient) };
        let implied = self.working.rows.outcome.invert(&self.working.rows.weights, &residual);
        Place { residual, gradient, beta, implied }
    }

    fn over_lambda<P: Pack>(&self, values: &[P]) -> Vec<P> {
        let per_lambda = P::gather(self.lambdas, |lambda| lambda.recip());
        values.iter().map(|&value| value * per_lambda).collect()
    }

    /// The penalised coefficients that these gradients balance.
    fn coefficients<P: Pack>(&self, gradient: &[P]) -> Vec<P> {
        let mut beta = self.over_lambda(gradient);
        vectorized!(|_| {
            for (beta, term) in beta.iter_mut().zip(&self.working.terms) {
                // A threshold that is met up to rounding is met.
                let threshold = term.l1 * (1.0 + 1e-14);
                let per_ridge = if term.l2 > 0.0 { term.l2.recip() } else { 0.0 };
                *beta = P::from_fn(|lane| term.clamp(soft_threshold(beta.lane(lane), threshold) * per_ridge));
            }
        });
        beta
    }

    /// Goes along `direction` until the dual stops rising, by the secant method from the `length` of the last step.
    fn search<P: Pack>(&self, from: &Place<P>, direction: &[P], slope: P, length: &mut P) -> Place<P> {
        let along = self.correlate(direction);
        let (mut short, mut long, mut trials) = (P::ZERO, P::splat(f64::INFINITY), 0);
        loop {
            let there = self.place(onward(&from.gradient, *length, &along), onward(&from.residual, *length, direction));
            let lost = change(&along, &from.beta, &there.beta) - change(direction, &from.implied, &there.implied);
            // Residuals that no linear predictor leaves make the share NaN, which counts as too far.
            let share = |lane: usize| if slope.lane(lane) > 0.0 { lost.lane(lane) / slope.lane(lane) } else { 1.0 };
            let is_flat = |lane: usize| (share(lane) - 1.0).abs() <= FLAT;
            trials += 1;
            if trials == MAX_TRIALS || (0..P::LANES).all(is_flat) {
                return there;
            }
            for lane in 0..P::LANES {
                let now = length.lane(lane);
                (if share(lane) < 1.0 { &mut short } else { &mut long }).lanes_mut()[lane] = now;
                let (next, short, long) = (now / share(lane), short.lane(lane), long.lane(lane));
                length.lanes_mut()[lane] = match short < next && next < long && (trials < 4 || long.is_infinite()) {
                    true => next,
                    false if is_flat(lane) || long.is_infinite() => now,
                    false => short.midpoint(long),
                };
            }
        }
    }

    /// The verdicts on the coefficients at `place`, which come from the columns themselves.
    fn judge<P: Pack>(&self, place: &Place<P>, mut fitted: Vec<P>, factor: &RowFactor) -> Vec<Solved> {
        let (working, mut beta, mut level) = (self.working, place.beta.clone(), P::ZERO);
        if self.is_plain {
            beta = self.coefficients(&working.panel.correlate(&place.residual));
            fitted = working.panel.predict(0..fitted.len(), &beta, P::ZERO);
        }
        let mut mismatch = less(&place.implied, &fitted);
        for (slot, value) in factor.absorb(&mut mismatch) {
            *slot.map_or(&mut level, |slot| &mut beta[slot]) = value;
        }
        let lambda = P::gather(self.lambdas, |&lambda| lambda);
        Front::new(working, lambda, beta, level, less(&place.implied, &mismatch)).judge_all(self.lambdas.len())
    }
}

/// The change of the product with `factors`, without the rounding error of the products themselves.
fn change<P: Pack>(factors: &[P], from: &[P], to: &[P]) -> P {
    let parts = factors.iter().zip(from).zip(to);
    vectorized!(|_| parts.fold(P::ZERO, |sum, ((&factor, &from), &to)| sum + factor * (to - from)))
}

fn dot<P: Pack>(a: &[P], b: &[P]) -> P {
    vectorized!(|_| a.iter().zip(b).fold(P::ZERO, |sum, (&a, &b)| sum + a * b))
}

fn onward<P: Pack>(from: &[P], length: P, by: &[P]) -> Vec<P> {
    from.iter().zip(by).map(|(&from, &by)| from + length * by).collect()
}

fn less<P: Pack>(a: &[P], b: &[P]) -> Vec<P> {
    onward(a, P::splat(-1.0), b)
}
