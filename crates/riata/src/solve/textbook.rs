//! The three plain methods of the textbooks, for squared error. They are here to be read and compared.

use super::certificate::{Iterate, Judge};
use super::{Point, Solved, Stepper, evaluate_all};
use crate::error::{Error, Result};
use crate::options::Solver;
use crate::problem::{Problem, Rows};

/// Columns count as orthogonal up to this correlation.
const ORTHOGONAL: f64 = 1e-9;
const COORDINATE_PASSES: usize = 100_000;
const SUBGRADIENT_PASSES: usize = 10_000;

/// The state of a textbook method after a pass over the columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pass {
    /// The objective.
    pub objective: f64,
    /// The duality gap over the objective.
    pub gap: f64,
    /// How many coefficients are exactly zero.
    pub zeros: usize,
}

pub(super) fn stepper<'a>(problem: &'a Problem<'a>, rows: &'a Rows<'a>, start: &Point) -> Stepper<'a> {
    let (mut last, mut checked) = (start.spread(problem), false);
    Box::new(move |lambdas| {
        let solver = problem.options.solver;
        if solver == Solver::ClosedForm && !std::mem::replace(&mut checked, true) {
            require_orthogonal(problem)?;
        }
        let limit = if solver == Solver::Subgradient { SUBGRADIENT_PASSES } else { COORDINATE_PASSES };
        let solved = descend(problem, rows, lambdas[0], last.clone(), limit, |_| ())?;
        last = solved.iterate.clone();
        Ok(vec![Point::new(lambdas[0], &solved)])
    })
}

/// The course of a method from the empty model, over at most `limit` passes.
pub(crate) fn trace(problem: &Problem, lambda: f64, limit: usize) -> Result<Vec<Pass>> {
    let Some(rows) = problem.rows() else { return Ok(Vec::new()) };
    let start = Iterate::at(problem.terms.iter().map(|term| term.rest()).collect(), problem.null.level);
    let mut passes = Vec::new();
    descend(problem, rows, lambda, start, limit, |Solved { iterate, verdict }| {
        let zeros = iterate.beta.iter().filter(|&&beta| beta == 0.0).count();
        passes.push(Pass { objective: verdict.objective, gap: verdict.gap, zeros });
    })?;
    Ok(passes)
}

fn descend(
    problem: &Problem,
    rows: &Rows,
    lambda: f64,
    start: Iterate,
    limit: usize,
    mut observe: impl FnMut(&Solved),
) -> Result<Solved> {
    let solver = problem.options.solver;
    let judge = |iterate: Iterate| {
        evaluate_all(problem, iterate)
            .map(|iterate| Solved { verdict: Judge::of_all(problem).verdict(lambda, &iterate), iterate })
    };
    let mut now = judge(start)?;
    observe(&now);
    let stiffness = if solver == Solver::Subgradient { stiffness(problem)? } else { 0.0 };
    for pass in 0..limit {
        let mut next = now.iterate.clone();
        match solver {
            Solver::Subgradient => {
                subgradient_step(problem, lambda, (1.0 + pass as f64 / 10.0).sqrt() * stiffness, &mut next)
            }
            Solver::ClosedForm => closed_form(problem, lambda, &mut next.beta),
            _ => coordinate_pass(problem, rows, lambda, &mut next),
        }
        let unmoved = next.beta == now.iterate.beta;
        now = judge(next)?;
        observe(&now);
        if unmoved || now.verdict.error <= problem.options.tol {
            break;
        }
    }
    Ok(now)
}

/// Soft thresholding of each column's own least-squares coefficient.
fn closed_form(problem: &Problem, lambda: f64, beta: &mut [f64]) {
    for (column, beta) in beta.iter_mut().enumerate() {
        let variance = problem.profile.variance[column];
        *beta = problem.terms[column].at(lambda).minimiser(problem.profile.gradient[column] / variance, variance);
    }
}

/// The closed form for one column at a time, on the residual that leaves that column out.
fn coordinate_pass(problem: &Problem, rows: &Rows, lambda: f64, iterate: &mut Iterate) {
    let (matrix, profile) = (rows.design.matrix, &problem.profile);
    // Centring adds the same to every row, so it is kept apart and sparse columns stay sparse.
    let (mut residual, mut common) = (rows.outcome.y.to_vec(), -iterate.level);
    let shift = |column: usize, change: f64, residual: &mut [f64], common: &mut f64| {
        if change != 0.0 {
            matrix.visit_column(column, profile.origin(column), |row, value| residual[row] -= change * value);
            *common += change * (profile.centre[column] - profile.origin(column));
        }
    };
    iterate.beta.iter().enumerate().for_each(|(column, &beta)| shift(column, beta, &mut residual, &mut common));
    for (column, beta) in iterate.beta.iter_mut().enumerate().take_while(|_| !problem.watch.cancelled()) {
        let (mut gradient, variance) = (0.0, profile.variance[column]);
        matrix.visit_column(column, profile.origin(column), |row, value| {
            gradient += rows.weights[row] * value * (residual[row] + common);
        });
        let best = problem.terms[column].at(lambda).minimiser(*beta + gradient / variance, variance);
        shift(column, best - *beta, &mut residual, &mut common);
        *beta = best;
    }
}

/// A gradient step on the standardised columns, with 0 as the slope of `|beta|` at 0.
fn subgradient_step(problem: &Problem, lambda: f64, stiffness: f64, iterate: &mut Iterate) {
    for (column, beta) in iterate.beta.iter_mut().enumerate().filter(|(column, _)| problem.terms[*column].can_move()) {
        let term = problem.terms[column].at(lambda);
        let slope = if *beta == 0.0 { 0.0 } else { term.l1.copysign(*beta) } + term.l2 * *beta;
        let step = (iterate.gradient[column] - slope) / (stiffness * problem.profile.variance[column] + term.l2);
        *beta = term.clamp(*beta + step);
    }
}

/// The largest eigenvalue of the correlation matrix, by power iteration: its reciprocal is a safe step.
fn stiffness(problem: &Problem) -> Result<f64> {
    let per_scale = |column: usize| if problem.scales[column] > 0.0 { problem.scales[column].recip() } else { 0.0 };
    let size = if problem.unit() > 0.0 { problem.unit() } else { 1.0 };
    let mut random = fastrand::Rng::with_seed(0);
    let mut vector: Vec<f64> = problem.terms.iter().map(|_| random.f64() - 0.25).collect();
    let mut value = 1.0;
    for _ in 0..20 {
        let length = vector.iter().map(|v| v * v).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
        let beta = vector.iter().enumerate().map(|(column, v)| size * (v / length) * per_scale(column)).collect();
        let moved = evaluate_all(problem, Iterate::at(beta, problem.null.level))?.gradient;
        vector = (0..moved.len()).map(|j| (problem.profile.gradient[j] - moved[j]) * per_scale(j) / size).collect();
        value = vector.iter().map(|v| v * v).sum::<f64>().sqrt();
    }
    Ok(value.max(1.0))
}

/// Fails with the most correlated pair of columns, unless all are orthogonal.
pub(crate) fn require_orthogonal(problem: &Problem) -> Result<()> {
    /// Columns are compared a band against a band, which bounds the memory.
    const BAND: usize = 1024;
    /// Once a pair has been found, a still worse one is looked for in this many bands only.
    const SEARCHED: usize = 5;

    let columns: Vec<usize> = (0..problem.scales.len()).filter(|&column| problem.scales[column] > 0.0).collect();
    let bands: Vec<&[usize]> = columns.chunks(BAND).collect();
    let mut worst = (0, 0, ORTHOGONAL);
    for (late, early) in (0..bands.len()).flat_map(|late| (0..late.max(1)).map(move |early| (late, early))) {
        problem.watch.check()?;
        if late >= SEARCHED && worst.2.abs() > ORTHOGONAL {
            break;
        }
        let columns = [bands[early], if late > 0 { bands[late] } else { &[] }].concat();
        let covariance = problem.covariance(&columns, None);
        for (at, &second) in columns.iter().enumerate() {
            for (&first, covariance) in columns[..at].iter().zip(covariance.column(at)) {
                let correlation = covariance / (problem.scales[first] * problem.scales[second]);
                if correlation.abs() > worst.2.abs() {
                    worst = (first, second, correlation);
                }
            }
        }
    }
    let (first, second, correlation) = worst;
    if correlation.abs() > ORTHOGONAL { Err(Error::NotOrthogonal { first, second, correlation }) } else { Ok(()) }
}
