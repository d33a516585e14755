//! The lambdas of a path: the caller's, or the automatic grid.

use crate::error::Result;
use crate::model::Path;
use crate::problem::Problem;
use crate::solve::{self, Anchor, Point};
use crate::study::Study;

pub(crate) struct Lambdas {
    /// In `half-mse`, falling.
    pub inner: Vec<f64>,
    /// The caller's own, if any, and where each of `inner` came from.
    given: Option<(Vec<f64>, Vec<usize>)>,
    max: f64,
}

impl Lambdas {
    pub fn new(study: &Study, problem: &Problem, empty: &Anchor) -> Self {
        let Some(given) = study.options.given_lambdas() else {
            return Self::automatic(problem, empty, study.rows, study.options.n_lambdas, study.options.min_ratio);
        };
        let mut order: Vec<usize> = (0..given.len()).collect();
        order.sort_by(|&a, &b| given[b].total_cmp(&given[a]));
        let inner = order.iter().map(|&at| given[at] / study.lambda_factor()).collect();
        Self { inner, given: Some((given.to_vec(), order)), max: lambda_max(problem, empty) }
    }

    pub fn automatic(problem: &Problem, empty: &Anchor, rows: usize, count: usize, min_ratio: Option<f64>) -> Self {
        let (max, wide) = (lambda_max(problem, empty), problem.terms.len() > rows);
        let (first, ratio) = match max {
            f64::INFINITY => ridge_range(problem, rows, wide),
            _ => (if max > 0.0 { max } else { 1.0 }, if wide { 1e-2 } else { 1e-4 }),
        };
        let ratio = min_ratio.unwrap_or(ratio);
        let inner = (0..count).map(|at| first * ratio.powf(at as f64 / (count - 1).max(1) as f64)).collect();
        Self { inner, given: None, max }
    }

    /// Goes on by a quarter of the grid's first size, at the same spacing.
    pub fn extend(&mut self, size: usize) {
        if let [.., before, last] = self.inner[..] {
            self.inner.extend((1..=size.div_ceil(4)).map(|step| last * (last / before).powi(step as i32)));
        }
    }

    /// Puts values that follow `inner` into the caller's order.
    pub fn arrange<T>(&self, values: Vec<T>) -> Vec<T> {
        let Some((_, order)) = &self.given else { return values };
        let mut placed: Vec<(usize, T)> = order.iter().copied().zip(values).collect();
        placed.sort_by_key(|entry| entry.0);
        placed.into_iter().map(|entry| entry.1).collect()
    }

    /// The caller's path from solutions of the first few of `inner`.
    pub fn path(&self, study: &Study, problem: &Problem, points: Vec<Point>) -> Path {
        let lambda = |at: usize| {
            self.given.as_ref().map_or(self.inner[at] * study.lambda_factor(), |(given, order)| given[order[at]])
        };
        let models = points.into_iter().enumerate().map(|(at, point)| study.model(problem, point, lambda(at)));
        Path {
            models: self.arrange(models.collect()),
            l1_ratio: problem.l1_ratio,
            lambda_max: self.max * study.lambda_factor(),
            centres: problem.profile.centre.clone(),
            scales: problem.scales.clone(),
        }
    }
}

/// Solves `lambdas` as the options say: up to `max_terms`, and refitted with `relax`. Also gives the last solution
/// before any refit, from which a longer path can go on.
pub(crate) fn follow(
    problem: &Problem,
    lambdas: &[f64],
    start: &Anchor,
    max_terms: Option<usize>,
) -> Result<(Vec<Point>, Point)> {
    let max_terms = max_terms.unwrap_or(usize::MAX);
    let mut points = solve::walk(problem, lambdas, start, &|point| point.terms.len() > max_terms)?;
    if points.len() > 1 {
        points.pop_if(|point| point.terms.len() > max_terms);
    }
    let last = points.last().unwrap_or(&start.point).clone();
    Ok((if problem.options.relax { solve::refit(problem, &points)? } else { points }, last))
}

fn lambda_max(problem: &Problem, empty: &Anchor) -> f64 {
    let mut max: f64 = 0.0;
    for (term, &gradient) in problem.terms.iter().zip(empty.gradient.iter()).filter(|(term, _)| term.is_penalised()) {
        let rest = term.rest();
        let has_room = if gradient > 0.0 { rest < term.upper } else { gradient < 0.0 && rest > term.lower };
        if has_room {
            max = max.max(gradient.abs() / (term.l1 + term.l2 * rest.abs()));
        }
    }
    max
}

/// Ridge halves a direction's coefficient where lambda equals its eigenvalue. The grid starts well above the sum of
/// those, and ends well below a column's own or, on wide data, below their mean.
fn ridge_range(problem: &Problem, rows: usize, wide: bool) -> (f64, f64) {
    let columns =
        problem.terms.iter().zip(&problem.profile.variance).filter(|(term, _)| term.l2 > 0.0 && term.can_move());
    let halving = columns.map(|(term, variance)| variance * problem.null.curvature / term.l2);
    let (sum, least) = halving.fold((0.0, f64::INFINITY), |(sum, least), value| (sum + value, value.min(least)));
    let (first, last) = (100.0 * sum, if wide { 1e-3 * sum / rows as f64 } else { 1e-4 * least });
    (first, last / first)
}
