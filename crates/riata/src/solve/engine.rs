//! Solves a working set by whichever method is expected to be cheapest.

use super::certificate::Iterate;
use super::cost::{Estimate, Task};
use super::newton::Newton;
use super::row_factor::RowProducts;
use super::working::Working;
use super::{Point, Solved, conjugate, dual, sweeps};
use crate::numeric::parallel;
use crate::numeric::simd::{Octet, Pack};

/// Steps of one method after which a fit is reported as not converged.
const MAX_STEPS: usize = 50_000;

/// The methods that do without the Hessian of the slots, and take as many steps as the problem is hard.
#[derive(Clone, Copy, PartialEq)]
enum Method {
    Conjugate,
    Sweeps,
    Dual,
}

#[derive(Default)]
pub struct Engine {
    newton: Newton,
    products: RowProducts,
    /// The steps that each [`Method`] last needed.
    steps: [Option<usize>; 3],
    /// An estimate of the cycles that the last call took.
    pub spent: f64,
    /// What solved the last lambdas; `None` for Newton's method.
    last: Option<Method>,
    /// Solutions on an earlier working set, which an iteration starts from if their lambdas come again.
    pub attempts: Vec<Point>,
}

impl Engine {
    /// Follows a working set that keeps only these slots, given in rising order, as its first.
    pub fn retain(&mut self, kept: &[usize]) {
        self.newton.hessian.retain(kept);
    }

    /// The cycles that a working set of this many columns and entries is expected to cost. Newton's method needs the
    /// covariances of them all. An iteration's cost is in proportion, but columns that stay at zero get few looks.
    pub fn price(&self, working: &Working) -> impl Fn(usize, usize) -> f64 {
        let (design, spent) = (working.rows.design, self.spent);
        let size = |columns: usize, entries: usize| (entries + 10 * columns) as f64;
        let rate = self.last.map(|_| 0.5 * spent / size(working.columns.len().max(1), working.panel.entries()));
        move |columns, entries| {
            rate.map_or_else(|| design.working_cycles(columns, entries), |rate| rate * size(columns, entries))
        }
    }

    /// The cycles of the last call that would have been lost had its working set been too small. Newton's method
    /// loses little, as its Hessian and its factor serve again.
    pub fn at_risk(&self) -> f64 {
        self.spent * if self.last.is_some() { 1.0 } else { 0.25 }
    }

    /// How many lambdas are best solved together. Sweeps keep to one thread, so a path that has the machine to
    /// itself runs two packs of them at once, although the second starts further from its solutions.
    pub fn width(&self, working: &Working) -> usize {
        Octet::LANES * if self.last == Some(Method::Sweeps) && working.problem.alone { 2 } else { 1 }
    }

    /// `known` ends with the solutions to go on from.
    pub fn solve(&mut self, working: &Working, lambdas: &[f64], known: &[Point], tol: f64) -> Vec<Solved> {
        let mut trail: Vec<(f64, Iterate)> =
            known[known.len().saturating_sub(2)..].iter().map(|point| (point.lambda, working.place(point))).collect();
        self.spent = 0.0;
        let mut solved = still_empty(working, lambdas, &mut trail, tol);
        for group in lambdas[solved.len()..].chunks(self.width(working)) {
            let results = self.solve_group(working, group, &mut trail, tol);
            let reached = group.iter().zip(&results).map(|(&lambda, solved)| (lambda, solved.iterate.clone()));
            trail.extend(reached.skip(group.len().saturating_sub(2)));
            solved.extend(results);
        }
        solved
    }

    /// Tries the methods from the cheapest on, each from where the one before gave up.
    fn solve_group(
        &mut self,
        working: &Working,
        lambdas: &[f64],
        trail: &mut [(f64, Iterate)],
        tol: f64,
    ) -> Vec<Solved> {
        let last = trail.len() - 1;
        let task = Task { working, lambdas, start: &trail[last].1 };
        let (upkeep, outlay) = task.newton(self.newton.hessian.slots().len());
        let offers = self.offers(&task, upkeep + 0.5 * outlay);
        let mut solved: Vec<Solved> = Vec::new();
        for (rank, &(method, estimate)) in offers.iter().enumerate() {
            let start = |at: usize| {
                solved.get(at).map_or_else(|| self.guess(working, trail, lambdas[at]), |solved| solved.iterate.clone())
            };
            let starts = working.each_lane(lambdas.len(), start);
            // Giving up once the next method would have been paid for costs at most twice the better choice.
            let next = offers.get(rank + 1).map_or(upkeep + outlay, |next| next.1.cycles());
            let budget = ((next / estimate.step) as usize).max(2 * estimate.steps).min(MAX_STEPS);
            let (reached, steps) = self.iterate(method, working, lambdas, &starts, tol, budget);
            self.spent += Estimate { steps, ..estimate }.cycles();
            if !reached.is_empty() && reached.iter().all(|solved| solved.verdict.error <= tol) {
                (self.steps[method as usize], self.newton) = (Some(steps.max(4)), Newton::default());
                self.last = Some(method);
                return reached;
            }
            self.steps[method as usize] = Some((2 * steps.max(estimate.steps)).min(MAX_STEPS));
            solved = if reached.is_empty() { solved } else { reached };
        }
        if outlay.is_infinite() {
            return solved;
        }
        (self.spent, self.last) = (self.spent + upkeep, None);
        let first = solved.iter().take_while(|solved| solved.verdict.error <= tol).count();
        let start = solved.get_mut(first).map_or(&mut trail[last].1, |solved| &mut solved.iterate);
        if start.gradient.len() != start.beta.len() || start.totals.curvature == 0.0 {
            working.evaluate(std::slice::from_mut(start));
        }
        let rest = self.newton.solve(working, &lambdas[first..], start, tol);
        solved.splice(first.., rest);
        solved
    }

    /// Gives what the method has reached within `budget` steps, if anything, and the steps taken.
    fn iterate(
        &mut self,
        method: Method,
        working: &Working,
        lambdas: &[f64],
        starts: &[Iterate],
        tol: f64,
        budget: usize,
    ) -> (Vec<Solved>, usize) {
        let solve = match method {
            Method::Conjugate => conjugate::solve,
            Method::Sweeps => sweeps::solve,
            Method::Dual => return dual::solve(working, &mut self.products, lambdas, starts, tol, budget),
        };
        let packs = lambdas.chunks(Octet::LANES).zip(starts.chunks(Octet::LANES)).collect();
        let results = parallel::map(packs, |(lambdas, starts)| solve(working, lambdas, starts, tol, budget));
        let steps = results.iter().map(|result| result.1).max().unwrap_or(0);
        (results.into_iter().flat_map(|result| result.0).collect(), steps)
    }

    /// The methods that are expected to take fewer cycles than `limit`, cheapest first.
    fn offers(&self, task: &Task, limit: f64) -> Vec<(Method, Estimate)> {
        let all = [
            (Method::Conjugate, Some(task.conjugate())),
            (Method::Sweeps, task.sweeps()),
            (Method::Dual, task.dual(self.products.columns())),
        ];
        let offer = |(method, estimate): (Method, Option<Estimate>)| {
            let steps = self.steps[method as usize];
            estimate.map(|estimate| (method, Estimate { steps: steps.unwrap_or(estimate.steps), ..estimate }))
        };
        let mut offers: Vec<_> = all.into_iter().filter_map(offer).filter(|offer| offer.1.cycles() < limit).collect();
        offers.sort_by(|a, b| a.1.cycles().total_cmp(&b.1.cycles()));
        offers
    }

    fn guess(&self, working: &Working, trail: &[(f64, Iterate)], lambda: f64) -> Iterate {
        match self.attempts.iter().find(|attempt| attempt.lambda == lambda) {
            Some(attempt) => working.place(attempt),
            None => extrapolate(working, trail, lambda),
        }
    }
}

/// The first lambdas at which a start with no penalised terms is the solution. An iteration would stir it.
fn still_empty(working: &Working, lambdas: &[f64], trail: &mut [(f64, Iterate)], tol: f64) -> Vec<Solved> {
    let start = &mut trail[trail.len() - 1].1;
    if working.terms.iter().zip(&start.beta).any(|(term, &beta)| term.is_penalised() && beta != term.rest()) {
        return Vec::new();
    }
    working.evaluate(std::slice::from_mut(start));
    let verdicts = lambdas.iter().map(|&lambda| working.judge().verdict(lambda, start));
    verdicts
        .take_while(|verdict| verdict.error <= tol)
        .map(|verdict| Solved { iterate: start.clone(), verdict })
        .collect()
}

/// Continues the last two solutions in a straight line, as far as no coefficient changes its sign.
fn extrapolate(working: &Working, trail: &[(f64, Iterate)], lambda: f64) -> Iterate {
    let ((far_lambda, far), (near_lambda, near)) = (&trail[trail.len().saturating_sub(2)], &trail[trail.len() - 1]);
    let reach = (near_lambda - lambda) / (far_lambda - near_lambda);
    let reach = if (0.0..=16.0).contains(&reach) { reach } else { 0.0 };
    let onward = |near: f64, far: f64| near + reach * (near - far);
    let beta = working.terms.iter().zip(&near.beta).zip(&far.beta).map(|((term, &near), &far)| {
        if term.is_smooth_at(near) { term.piece(near, 0.0).clamp(onward(near, far)) } else { near }
    });
    Iterate::at(beta.collect(), onward(near.level, far.level))
}

#[cfg(test)]
mod tests;
