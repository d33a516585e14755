//! Projected conjugate gradients on a working set, with a lambda in each vector lane.
//!
//! It needs no Hessian, so it serves where that would be too large or too dear: thousands of sparse terms, or ridge
//! on wide data. Directions are Polak-Ribiere's, scaled by the diagonal; a coefficient that a step would take across
//! zero or a bound stops there.

use super::Solved;
use super::certificate::Iterate;
use super::lanes::{self, Evaluation};
use super::working::Working;
use crate::loss::Output;
use crate::numeric::simd::{Octet, Pack, larger, vectorized};

/// Solves up to eight lambdas from their own starts, within `budget` steps. Also gives the steps taken.
pub fn solve(working: &Working, lambdas: &[f64], starts: &[Iterate], tol: f64, budget: usize) -> (Vec<Solved>, usize) {
    match lambdas.len() {
        1 => Descent::<f64>::new(working, lambdas, starts).run(lambdas, tol, budget),
        _ => Descent::<Octet>::new(working, lambdas, starts).run(lambdas, tol, budget),
    }
}

/// Vectors have an entry for each slot and a last one for the level.
struct Descent<'a, P> {
    working: &'a Working<'a>,
    lambda: P,
    beta: Vec<P>,
    /// Each row's linear predictor, which follows the steps and so saves a product in each.
    linear: Vec<P>,
    here: Evaluation<P>,
    objective: P,
    /// Each row's curvature; `None` for squared error, where it is the row's weight.
    curvature: Option<Vec<P>>,
    per_diagonal: Vec<P>,
    imbalance: Vec<P>,
    direction: Vec<P>,
    /// The squared length of the scaled imbalance.
    size: P,
}

impl<'a, P: Pack> Descent<'a, P> {
    fn new(working: &'a Working<'a>, lambdas: &[f64], starts: &[Iterate]) -> Self {
        let (mut beta, level) = lanes::pack::<P>(starts);
        let linear = working.panel.predict(0..working.rows.weights.len(), &beta, level);
        beta.push(level);
        let lambda = P::gather(lambdas, |&lambda| lambda);
        let (here, objective) = evaluate(working, lambda, &beta, &linear);
        let [per_diagonal, imbalance, direction] = std::array::from_fn(|_| vec![P::ZERO; beta.len()]);
        Self {
            working,
            lambda,
            beta,
            linear,
            here,
            objective,
            curvature: None,
            per_diagonal,
            imbalance,
            direction,
            size: P::ZERO,
        }
    }

    fn run(mut self, lambdas: &[f64], tol: f64, budget: usize) -> (Vec<Solved>, usize) {
        let mut solved: Vec<Solved> = (0..lambdas.len()).map(|lane| self.judge(lane)).collect();
        let slack = P::gather(&solved, |solved| solved.verdict.slack);
        // Judging a lane costs more than a step, so it waits until the imbalance has shrunk as far as the error must.
        let mut due = P::ZERO;
        let (mut steps, mut renew) = (0, true);
        loop {
            if renew {
                self.renew_curvature();
            }
            let slope = self.turn();
            let last = steps >= budget || self.working.problem.watch.cancelled();
            for (lane, solved) in solved.iter_mut().enumerate().filter(|(_, solved)| solved.verdict.error > tol) {
                if steps == 0 || last || steps % 32 == 0 || self.size.lane(lane) <= due.lane(lane) {
                    if steps > 0 {
                        *solved = self.judge(lane);
                    }
                    due.lanes_mut()[lane] = self.size.lane(lane) * larger(tol / solved.verdict.error, 1e-3).powi(2);
                }
            }
            if last || solved.iter().all(|solved| solved.verdict.error <= tol) {
                return (solved, steps);
            }
            let (direction, level) = split(&self.direction);
            let along = self.working.panel.predict(0..self.linear.len(), direction, level);
            let bend = self.bend(&along);
            let open = |lane: usize| solved.get(lane).is_some_and(|solved| solved.verdict.error > tol);
            let length =
                |lane| if open(lane) && bend.lane(lane) > 0.0 { slope.lane(lane) / bend.lane(lane) } else { 0.0 };
            let shortened = self.advance(P::from_fn(length), &along, slack);
            steps += 1;
            renew = self.curvature.is_some() && (shortened || steps == 3 || steps % 12 == 0);
        }
    }

    fn judge(&self, lane: usize) -> Solved {
        let (beta, level) = split(&self.beta);
        let mut iterate = Iterate::at(lanes::unpack(beta, lane), level.lane(lane));
        self.here.store(lane, &mut iterate);
        Solved { verdict: self.working.judge().verdict(self.lambda.lane(lane), &iterate), iterate }
    }

    fn renew_curvature(&mut self) {
        let (working, total) = (self.working, self.here.totals.curvature);
        self.curvature = (!working.problem.is_quadratic()).then(|| {
            let mut curvature = self.linear.clone();
            working.rows.outcome.apply(Output::Curvature, 0..curvature.len(), &working.rows.weights, &mut curvature);
            curvature
        });
        let squares = self.curvature.as_ref().and_then(|curvature| working.panel.squares(curvature));
        let reciprocal = |pack: P| P::from_fn(|lane| if pack.lane(lane) > 0.0 { pack.lane(lane).recip() } else { 0.0 });
        vectorized!(|_| {
            for (slot, (term, scale)) in working.terms.iter().zip(&working.scales).enumerate() {
                let typical = total * (scale * scale);
                let own = squares.as_ref().map_or(typical, |squares| squares[slot] + typical * 1e-3);
                self.per_diagonal[slot] = reciprocal(own + self.lambda * term.l2);
            }
        });
        self.per_diagonal[working.terms.len()] =
            if working.problem.options.fit_intercept { reciprocal(total) } else { P::ZERO };
    }

    /// Sets the next direction, and gives the rate at which the objective falls along it.
    fn turn(&mut self) -> P {
        let Self { working, lambda, beta, here, per_diagonal, imbalance, direction, .. } = self;
        let (mut size, mut overlap, mut carried) = (P::ZERO, P::ZERO, P::ZERO);
        vectorized!(|_| {
            for (slot, &beta) in beta.iter().enumerate() {
                let (mut fresh, mut old) = (here.sum, direction[slot]);
                if let Some(term) = working.terms.get(slot) {
                    let gradient = here.gradient[slot];
                    for lane in 0..P::LANES {
                        let (term, beta) = (term.at(lambda.lane(lane)), beta.lane(lane));
                        fresh.lanes_mut()[lane] = term.imbalance(beta, gradient.lane(lane));
                        old.lanes_mut()[lane] = if term.is_smooth_at(beta) { old.lane(lane) } else { 0.0 };
                    }
                }
                let scaled = fresh * per_diagonal[slot];
                size += scaled * fresh;
                overlap += scaled * imbalance[slot];
                carried += fresh * old;
                (imbalance[slot], direction[slot]) = (fresh, old);
            }
        });
        let momentum = P::from_fn(|lane| {
            let momentum = (size.lane(lane) - overlap.lane(lane)) / self.size.lane(lane);
            let descends = size.lane(lane) + momentum * carried.lane(lane) > 0.1 * size.lane(lane);
            if momentum > 0.0 && momentum.is_finite() && descends { momentum } else { 0.0 }
        });
        vectorized!(|_| {
            for ((direction, &imbalance), &per_diagonal) in direction.iter_mut().zip(&*imbalance).zip(&*per_diagonal) {
                *direction = imbalance * per_diagonal + momentum * *direction;
            }
        });
        self.size = size;
        size + momentum * carried
    }

    /// The objective's second derivative along the direction, which moves the linear predictors by `along`.
    fn bend(&self, along: &[P]) -> P {
        vectorized!(|_| {
            let mut bend = P::ZERO;
            for (&step, term) in self.direction.iter().zip(&self.working.terms) {
                bend += self.lambda * step * step * term.l2;
            }
            for (row, (&step, &weight)) in along.iter().zip(self.working.rows.weights.iter()).enumerate() {
                bend += step * step * self.curvature.as_ref().map_or(P::splat(weight), |curvature| curvature[row]);
            }
            bend
        })
    }

    /// Takes a projected step, shortened in any lane where it does not descend. Says whether it was.
    fn advance(&mut self, mut length: P, along: &[P], slack: P) -> bool {
        let mut attempt = 0;
        loop {
            let (mut trial, mut linear, mut stopped) = (self.beta.clone(), self.linear.clone(), Vec::new());
            vectorized!(|_| {
                for (slot, (trial, &direction)) in trial.iter_mut().zip(&self.direction).enumerate() {
                    let (beta, target) = (*trial, *trial + length * direction);
                    *trial = target;
                    if let Some(term) = self.working.terms.get(slot) {
                        for lane in 0..P::LANES {
                            let piece = term.at(self.lambda.lane(lane)).piece(beta.lane(lane), direction.lane(lane));
                            trial.lanes_mut()[lane] = piece.clamp(target.lane(lane));
                        }
                    }
                    if !(*trial - target).is_zero() {
                        stopped.push((slot, *trial - target));
                    }
                }
                for (linear, &along) in linear.iter_mut().zip(along) {
                    *linear += length * along;
                }
            });
            self.working.panel.add_columns(&stopped, &mut linear);
            let (there, objective) = evaluate(self.working, self.lambda, &trial, &linear);
            let fine =
                |lane| length.lane(lane) == 0.0 || objective.lane(lane) <= self.objective.lane(lane) + slack.lane(lane);
            if (0..P::LANES).all(fine) {
                (self.beta, self.linear, self.here, self.objective) = (trial, linear, there, objective);
                return attempt > 0;
            }
            attempt += 1;
            length = length
                * P::from_fn(|lane| {
                    if fine(lane) {
                        1.0
                    } else if attempt < 40 {
                        0.3
                    } else {
                        0.0
                    }
                });
        }
    }
}

fn split<P: Pack>(vector: &[P]) -> (&[P], P) {
    (&vector[..vector.len() - 1], vector[vector.len() - 1])
}

fn evaluate<P: Pack>(working: &Working, lambda: P, beta: &[P], linear: &[P]) -> (Evaluation<P>, P) {
    let evaluation = working.evaluate_linear(linear);
    let penalty = vectorized!(|_| {
        beta.iter()
            .zip(&working.terms)
            .fold(P::ZERO, |sum, (beta, term)| sum + P::from_fn(|lane| term.value(beta.lane(lane))))
    });
    let objective = evaluation.totals.loss + lambda * penalty;
    (evaluation, objective)
}
