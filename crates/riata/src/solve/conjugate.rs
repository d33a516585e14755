//! Projected conjugate gradients on a working set, with a lambda in each vector lane.
//!
//! It needs no Hessian, so it serves where that would be too large or too dear, and it stands correlated columns
//! better than coordinate descent does. Directions are Polak and Ribiere's, scaled by the diagonal; a coefficient that
//! a step would take across zero or a bound stops there.

use super::Solved;
use super::certificate::Iterate;
use super::front::Front;
use super::working::Working;
use crate::loss::Output;
use crate::numeric::simd::{Octet, Pack, larger, vectorized};

/// Solves up to eight lambdas from their own starts, within `budget` steps. Also gives the steps taken.
pub fn solve(working: &Working, lambdas: &[f64], starts: &[Iterate], tol: f64, budget: usize) -> (Vec<Solved>, usize) {
    let run = if lambdas.len() == 1 { run::<f64> } else { run::<Octet> };
    run(working, lambdas, starts, tol, budget)
}

fn run<P: Pack>(
    working: &Working,
    lambdas: &[f64],
    starts: &[Iterate],
    tol: f64,
    budget: usize,
) -> (Vec<Solved>, usize) {
    let mut front = Front::<P>::start(working, lambdas, starts, true);
    let mut heading = Heading::new(&front);
    let mut solved = front.judge_all(lambdas.len());
    let slack = P::gather(&solved, |solved| solved.verdict.slack);
    // Judging a lane costs more than a step, so it waits until the imbalance has shrunk as far as the error must.
    let (mut due, mut steps) = (P::ZERO, 0);
    loop {
        let slope = heading.turn(&front);
        let last = steps >= budget || working.problem.watch.cancelled();
        let is_due = |lane: usize| last || steps % 32 == 0 || heading.size.lane(lane) <= due.lane(lane);
        let lanes: Vec<usize> =
            (0..solved.len()).filter(|&lane| solved[lane].verdict.error > tol && is_due(lane)).collect();
        if steps > 0 {
            let judged = working.each_lane(lanes.len(), |at| front.judge(lanes[at]));
            lanes.iter().zip(judged).for_each(|(&lane, judged)| solved[lane] = judged);
        }
        for lane in lanes {
            due.lanes_mut()[lane] = heading.size.lane(lane) * larger(tol / solved[lane].verdict.error, 1e-3).powi(2);
        }
        if last || solved.iter().all(|solved| solved.verdict.error <= tol) {
            return (solved, steps);
        }
        let (direction, level) = heading.direction.split_at(front.beta.len());
        let along = working.panel.predict(0..front.linear.len(), direction, level[0]);
        let bend = heading.bend(&front, &along);
        let open = |lane: usize| solved.get(lane).is_some_and(|solved| solved.verdict.error > tol);
        let length = |lane| if open(lane) && bend.lane(lane) > 0.0 { slope.lane(lane) / bend.lane(lane) } else { 0.0 };
        let shortened = front.advance(P::from_fn(length), slack, |from, length| heading.step(from, length, &along));
        steps += 1;
        if heading.curvature.is_some() && (shortened || steps == 3 || steps % 12 == 0) {
            heading.renew_curvature(&front);
        }
    }
}

/// Vectors have an entry for each slot and a last one for the level.
struct Heading<P> {
    /// Each row's curvature; `None` for squared error, where it is the row's weight.
    curvature: Option<Vec<P>>,
    per_diagonal: Vec<P>,
    imbalance: Vec<P>,
    direction: Vec<P>,
    /// The squared length of the scaled imbalance.
    size: P,
}

impl<P: Pack> Heading<P> {
    fn new(front: &Front<P>) -> Self {
        let [per_diagonal, imbalance, direction] = std::array::from_fn(|_| vec![P::ZERO; front.beta.len() + 1]);
        let mut heading = Self { curvature: None, per_diagonal, imbalance, direction, size: P::ZERO };
        heading.renew_curvature(front);
        heading
    }

    fn renew_curvature(&mut self, front: &Front<P>) {
        let (working, total) = (front.working, front.evaluation.totals.curvature);
        self.curvature = (!working.problem.is_quadratic()).then(|| front.by_row(Output::Curvature));
        let reciprocal = |pack: P| P::from_fn(|lane| if pack.lane(lane) > 0.0 { pack.lane(lane).recip() } else { 0.0 });
        for ((out, term), scale) in self.per_diagonal.iter_mut().zip(&working.terms).zip(&working.scales) {
            *out = reciprocal(total * (scale * scale) + front.lambda * term.l2);
        }
        self.per_diagonal[working.terms.len()] =
            if working.problem.options.fit_intercept { reciprocal(total) } else { P::ZERO };
    }

    /// Sets the next direction, and gives the rate at which the objective falls along it.
    fn turn(&mut self, front: &Front<P>) -> P {
        let Self { per_diagonal, imbalance, direction, .. } = self;
        let (mut size, mut overlap, mut carried) = (P::ZERO, P::ZERO, P::ZERO);
        vectorized!(|_| {
            for slot in 0..direction.len() {
                let (mut fresh, mut old) = (front.evaluation.sum, direction[slot]);
                if let Some(term) = front.working.terms.get(slot) {
                    let (beta, gradient) = (front.beta[slot], front.evaluation.gradient[slot]);
                    for lane in 0..P::LANES {
                        let (term, beta) = (term.at(front.lambda.lane(lane)), beta.lane(lane));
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
        let momentum = momentum(size, overlap, self.size, carried);
        vectorized!(|_| {
            for ((direction, &imbalance), &per_diagonal) in direction.iter_mut().zip(&*imbalance).zip(&*per_diagonal) {
                *direction = imbalance * per_diagonal + momentum * *direction;
            }
        });
        self.size = size;
        size + momentum * carried
    }

    /// The objective's second derivative along the direction, which moves the linear predictors by `along`.
    fn bend(&self, front: &Front<P>, along: &[P]) -> P {
        vectorized!(|_| {
            let mut bend = P::ZERO;
            for (&step, term) in self.direction.iter().zip(&front.working.terms) {
                bend += front.lambda * step * step * term.l2;
            }
            for (row, (&step, &weight)) in along.iter().zip(front.working.rows.weights.iter()).enumerate() {
                bend += step * step * self.curvature.as_ref().map_or(P::splat(weight), |curvature| curvature[row]);
            }
            bend
        })
    }

    /// The coefficients, the level and the linear predictors after a projected step.
    fn step(&self, from: &Front<P>, length: P, along: &[P]) -> (Vec<P>, P, Vec<P>) {
        let (mut trial, mut linear, mut stopped) = (from.beta.clone(), from.linear.clone(), Vec::new());
        vectorized!(|_| {
            for (slot, ((trial, &direction), term)) in
                trial.iter_mut().zip(&self.direction).zip(&from.working.terms).enumerate()
            {
                let (beta, target) = (*trial, *trial + length * direction);
                for lane in 0..P::LANES {
                    let piece = term.at(from.lambda.lane(lane)).piece(beta.lane(lane), direction.lane(lane));
                    trial.lanes_mut()[lane] = piece.clamp(target.lane(lane));
                }
                if !(*trial - target).is_zero() {
                    stopped.push((slot, *trial - target));
                }
            }
            linear.iter_mut().zip(along).for_each(|(linear, &along)| *linear += length * along);
        });
        from.working.panel.add_columns(&stopped, &mut linear);
        (trial, from.level + length * self.direction[from.beta.len()], linear)
    }
}

/// Polak and Ribiere's share of the last direction, or none where that would not gain enough. The arguments are the
/// scaled gradient's products with the gradient and with the last one, the last `size`, and the last direction's slope.
pub fn momentum<P: Pack>(size: P, overlap: P, last_size: P, carried: P) -> P {
    P::from_fn(|lane| {
        let momentum = (size.lane(lane) - overlap.lane(lane)) / last_size.lane(lane);
        let gains = size.lane(lane) + momentum * carried.lane(lane) > 0.1 * size.lane(lane);
        if momentum > 0.0 && momentum.is_finite() && gains { momentum } else { 0.0 }
    })
}
