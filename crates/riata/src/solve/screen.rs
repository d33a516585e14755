//! The path over many columns: solve a batch of lambdas on a working set, then check all columns in one scan.

use super::certificate::{Iterate, Judge};
use super::engine::Engine;
use super::working::Working;
use super::{Anchor, Point, Solved, lanes};
use crate::design::Reach;
use crate::error::Result;
use crate::loss::Output;
use crate::numeric::simd::{Octet, Pack, larger};
use crate::problem::{Problem, Rows};

/// The most lambdas that share a scan, and the least that the last of them may be over the first.
const BATCH: usize = 16;
const BATCH_RATIO: f64 = 0.2;

pub struct Screen<'a> {
    problem: &'a Problem<'a>,
    rows: &'a Rows<'a>,
    working: Working<'a>,
    engine: Engine,
    /// What the last scan saw of each column, with gradients scaled to its last lambda.
    reach: Vec<Reach>,
    scanned: (f64, f64),
    /// The slots that the last batch's solutions use, from its last certified one on.
    used: Vec<bool>,
    /// Whether the last batch failed anywhere, and how many in a row have failed at their first lambda.
    failed: bool,
    setbacks: u32,
    /// The last solutions, to go on from.
    trail: Vec<Point>,
}

impl<'a> Screen<'a> {
    pub fn new(problem: &'a Problem<'a>, rows: &'a Rows<'a>, start: &Anchor) -> Self {
        let columns: Vec<usize> = start.point.terms.iter().map(|term| term.0).collect();
        Self {
            problem,
            rows,
            used: vec![true; columns.len()],
            working: Working::new(problem, rows, columns),
            engine: Engine::default(),
            reach: start.gradient.iter().map(|&gradient| Reach::exactly(gradient)).collect(),
            scanned: (1.0, 1.0),
            failed: false,
            setbacks: 0,
            trail: vec![start.point.clone()],
        }
    }

    /// Solves the first few of `lambdas`, or none if the working set has to grow first.
    pub fn advance(&mut self, lambdas: &[f64]) -> Result<Vec<Point>> {
        let count = lambdas.iter().take(BATCH).take_while(|&&lambda| lambda >= BATCH_RATIO * lambdas[0]).count();
        let lambdas = &lambdas[..count];
        let complete = self.choose(lambdas[count - 1]);
        let mut solved = self.engine.solve(&self.working, lambdas, &self.trail, self.problem.options.tol);
        self.problem.watch.check()?;
        let certified = match count {
            _ if complete => count,
            1 => self.certify::<f64>(lambdas, &mut solved),
            _ => self.certify::<Octet>(lambdas, &mut solved),
        };
        self.problem.watch.check()?;

        let ahead = &solved[certified.saturating_sub(1)..];
        self.used =
            (0..self.working.columns.len()).map(|slot| ahead.iter().any(|s| s.iterate.beta[slot] != 0.0)).collect();
        self.failed = certified < count;
        self.setbacks = if certified == 0 { self.setbacks + 1 } else { 0 };
        let point = |(&lambda, solved)| Point::new(lambda, self.working.columns.iter().copied(), solved);
        let mut points: Vec<Point> = lambdas.iter().zip(&solved).take(certified.max(1)).map(point).collect();
        if certified == 0 {
            self.trail = std::mem::take(&mut points);
        } else {
            self.trail.extend_from_slice(&points[certified.saturating_sub(2)..]);
            self.trail.drain(..self.trail.len() - 2);
        }
        Ok(points)
    }

    /// Picks the working set for lambdas down to this one, and says whether it holds every column that can move.
    fn choose(&mut self, lambda: f64) -> bool {
        let (terms, scales) = (&self.problem.terms, &self.problem.scales);
        if self.reach.is_empty() {
            return true;
        }
        let mut chosen = vec![false; terms.len()];
        // After a setback nothing leaves, so that the set cannot cycle.
        for (&column, &used) in self.working.columns.iter().zip(&self.used) {
            chosen[column] = used || self.setbacks > 1;
        }
        self.trail.iter().flat_map(|point| &point.terms).for_each(|term| chosen[term.0] = true);
        let (first, last) = self.scanned;
        let onward = if first > last { ((last - lambda) / (first - last)).min(2.0) } else { 0.0 };
        let mut ranked: Vec<(f32, u32)> = Vec::with_capacity(terms.len());
        let mut held = 0;
        for (column, (term, reach)) in terms.iter().zip(&self.reach).enumerate() {
            chosen[column] |= term.rest() != 0.0 || (term.can_move() && term.l1 * lambda == 0.0);
            if chosen[column] {
                held += 1;
            } else if term.can_move() {
                // Gradients move in straight lines between changes of the active set.
                let forecast = reach.last + onward * (reach.last - reach.first * (first / last));
                let mut margin = term.push(forecast, forecast) / lambda;
                if self.failed {
                    margin = larger(margin, term.push(reach.low, reach.high) / last);
                }
                ranked
                    .push((((term.l1 - margin) / scales[column] * lambda / self.problem.unit()) as f32, column as u32));
            }
        }
        // Spare columns cost their square in the Hessian, and too few cost a scan of all: hence the root.
        let spare = ((2.0 * (terms.len() as f64).sqrt()) as usize).max(held / 2).max(32)
            << self.setbacks.saturating_sub(2).min(30);
        let complete = 2 * (held + spare) >= held + ranked.len();
        if complete {
            self.reach = Vec::new();
        } else {
            ranked.select_nth_unstable_by(spare, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            ranked.truncate(spare);
        }
        ranked.iter().for_each(|&(_, column)| chosen[column as usize] = true);
        self.engine.retain(&self.working.change(chosen));
        complete
    }

    /// Judges the solutions against the columns outside the working set too, and counts those that hold, in order.
    fn certify<P: Pack>(&mut self, lambdas: &[f64], solved: &mut [Solved]) -> usize {
        let (problem, design, last) = (self.problem, self.rows.design, lambdas[lambdas.len() - 1]);
        let residual = |(lambdas, solved): (&[f64], &[Solved])| {
            let (beta, level) = lanes::pack::<P>(solved);
            let scale = P::gather(lambdas, |lambda| last / lambda);
            let mut residual = self.working.by_row(Output::Residual, &beta, level);
            residual.iter_mut().for_each(|residual| *residual = *residual * scale);
            residual
        };
        let residuals: Vec<Vec<P>> = lambdas.chunks(P::LANES).zip(solved.chunks(P::LANES)).map(residual).collect();
        self.reach = design.scan(&problem.profile, &residuals);
        self.scanned = (lambdas[0], last);

        let mut inside = vec![false; problem.terms.len()];
        self.working.columns.iter().for_each(|&column| inside[column] = true);
        let is_suspect = |&column: &usize| {
            let (term, reach) = (problem.terms[column], self.reach[column]);
            term.push(reach.low, reach.high) > last * term.l1 && !inside[column]
        };
        let suspects: Vec<usize> = (0..inside.len()).filter(is_suspect).collect();
        if suspects.is_empty() {
            return lambdas.len();
        }
        let products = match P::LANES == 1 && design.scans_exactly() {
            true => vec![suspects.iter().map(|&column| P::splat(self.reach[column].last)).collect()],
            false => design.correlate(&suspects, &problem.profile, &residuals),
        };
        let columns = || self.working.columns.iter().chain(&suspects);
        let terms: Vec<_> = columns().map(|&column| problem.terms[column]).collect();
        let scales: Vec<_> = columns().map(|&column| problem.scales[column]).collect();
        let judge = Judge { problem, terms: &terms, scales: &scales };
        let holds = |(at, (&lambda, solved)): (usize, (&f64, &mut Solved))| {
            let mut whole: Iterate = solved.iterate.clone();
            whole.beta.resize(terms.len(), 0.0);
            whole
                .gradient
                .extend(products[at / P::LANES].iter().map(|product| product.lane(at % P::LANES) * (lambda / last)));
            let inner = std::mem::replace(&mut solved.verdict, judge.verdict(lambda, &whole));
            // A solution that fell short within the working set is final once more columns would not help it.
            solved.verdict.error <= problem.options.tol.max(inner.error)
        };
        lambdas.iter().zip(solved).enumerate().map(holds).take_while(|&holds| holds).count()
    }
}
