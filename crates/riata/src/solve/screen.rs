//! The path over many columns: solve a batch of lambdas on a working set, then check all columns in one scan.

use super::certificate::{Iterate, Judge};
use super::engine::Engine;
use super::forecast::Forecast;
use super::working::Working;
use super::{Anchor, Point, Solved, lanes};
use crate::design::Reach;
use crate::error::Result;
use crate::loss::Output;
use crate::numeric::simd::{Octet, Pack};
use crate::problem::{Problem, Rows};

/// The most lambdas that share a scan, and the least that the last of them may be over the first.
const BATCH: usize = 16;
const BATCH_RATIO: f64 = 0.2;

pub struct Screen<'a> {
    problem: &'a Problem<'a>,
    rows: &'a Rows<'a>,
    working: Working<'a>,
    engine: Engine,
    /// `None` once the working set holds every column.
    forecast: Option<Forecast>,
    /// The slots that the last batch's solutions use, from its last certified one on.
    used: Vec<bool>,
    /// How many batches in a row have failed at their first lambda.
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
            forecast: Some(Forecast {
                reach: start.gradient.iter().map(|&gradient| Reach::exactly(gradient)).collect(),
                lambdas: (1.0, 1.0),
                failed: false,
            }),
            setbacks: 0,
            trail: vec![start.point.clone()],
        }
    }

    /// Solves the first few of `lambdas`, or none if the working set has to grow first.
    pub fn advance(&mut self, lambdas: &[f64]) -> Result<Vec<Point>> {
        // Where solving costs more than scanning, looking less far ahead wastes less.
        let most = if self.engine.at_risk() > self.rows.design.scan_cycles(BATCH) { BATCH / 2 } else { BATCH };
        // With no scan to share, a few lambdas beyond the engine's width are better left to the next batch.
        let most = if self.forecast.is_none() { self.engine.width(&self.working) } else { most };
        let count = lambdas.iter().take(most).take_while(|&&lambda| lambda >= BATCH_RATIO * lambdas[0]).count();
        let lambdas = &lambdas[..count];
        let complete = self.choose(lambdas);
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
        self.forecast.iter_mut().for_each(|forecast| forecast.failed = certified < count);
        self.setbacks = if certified == 0 { self.setbacks + 1 } else { 0 };
        let mut points = self.working.each_lane(count, |at| self.working.point(lambdas[at], &solved[at]));
        self.engine.attempts = points.split_off(certified);
        if certified == 0 {
            self.trail = self.engine.attempts[..1].to_vec();
        } else {
            self.trail.extend_from_slice(&points[certified.saturating_sub(2)..]);
            self.trail.drain(..self.trail.len() - 2);
        }
        Ok(points)
    }

    /// Picks the working set for these lambdas, and says whether it holds every column that can move.
    fn choose(&mut self, lambdas: &[f64]) -> bool {
        let Some(forecast) = &self.forecast else { return true };
        let mut wanted = vec![false; self.problem.terms.len()];
        // After repeated setbacks nothing leaves, so that the set cannot cycle.
        for (&column, &used) in self.working.columns.iter().zip(&self.used) {
            wanted[column] = used || self.setbacks > 3;
        }
        self.trail.iter().flat_map(Point::columns).for_each(|column| wanted[column] = true);
        // Where nearly every column got used, the expected ones can be trusted to come in larger numbers.
        let crowded = 4 * self.used.iter().filter(|&&used| used).count() > 3 * self.used.len();
        let daring = if crowded && self.engine.spent > 0.0 { 2 } else { 1 } << self.setbacks.saturating_sub(3).min(30);
        let waste = self.rows.design.scan_cycles(lambdas.len()) + 0.15 * self.engine.spent;
        if forecast.choose(
            &self.working,
            lambdas[lambdas.len() - 1],
            self.engine.price(&self.working),
            waste,
            daring,
            &mut wanted,
        ) {
            self.forecast = None;
        }
        self.engine.retain(&self.working.change(wanted));
        self.forecast.is_none()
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
        self.forecast = None; // Its memory can serve the next.
        let forecast =
            Forecast { reach: design.scan(&problem.profile, &residuals), lambdas: (lambdas[0], last), failed: false };
        let reach = &self.forecast.insert(forecast).reach;

        let mut inside = vec![false; problem.terms.len()];
        self.working.columns.iter().for_each(|&column| inside[column] = true);
        let is_suspect = |&column: &usize| {
            let (term, reach) = (problem.terms[column], reach[column]);
            term.push(reach.low, reach.high) > last * term.l1 && !inside[column]
        };
        let suspects: Vec<usize> = (0..inside.len()).filter(is_suspect).collect();
        if suspects.is_empty() {
            return lambdas.len();
        }
        let products = match P::LANES == 1 && design.scans_exactly() {
            true => vec![suspects.iter().map(|&column| P::splat(reach[column].last)).collect()],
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
