//! Fits in which nothing is shrunk: the empty model, a lambda of zero, and the refit of selected terms.

use super::certificate::Iterate;
use super::engine::Engine;
use super::gram::Gram;
use super::streamed::{self, Streamed};
use super::working::Working;
use super::{Anchor, Point, least_squares};
use crate::error::{Error, Result};
use crate::options::Family;
use crate::penalty::Term;
use crate::problem::{Problem, Rows, Source};

/// With separation each tightening of the tolerance moves some linear predictors by as much again, without end. So
/// it shows between fits to these two tolerances.
const ROUGH: f64 = 1e-6;
const TIGHT: f64 = 1e-9;

/// The solution at an infinite lambda: only the terms that have no penalty move.
pub fn empty_model<'a>(problem: &'a Problem<'a>) -> Result<Anchor<'a>> {
    let point = Point::null(problem);
    let is_free = |term: &Term| !term.is_penalised() && term.can_move();
    if !problem.terms.iter().any(|term| is_free(term) || term.rest() != 0.0) {
        return Ok(Anchor { point, gradient: problem.profile.gradient.as_slice().into() });
    }
    let free: Vec<usize> = (0..problem.terms.len()).filter(|&column| is_free(&problem.terms[column])).collect();
    Anchor::at(problem, &Refitter::new(problem).fit(&free, &point)?)
}

/// Refits the terms of each point without a penalty, for as long as such a fit exists.
pub fn refit(problem: &Problem, points: &[Point]) -> Result<Vec<Point>> {
    let mut refitter = Refitter::new(problem);
    let mut refits: Vec<Point> = Vec::with_capacity(points.len());
    for (at, point) in points.iter().enumerate() {
        problem.watch.check()?;
        let refit = match refits.last() {
            Some(last) if point.columns().eq(points[at - 1].columns()) => Ok(last.clone()),
            _ => refitter.fit(&point.columns().collect::<Vec<_>>(), point),
        };
        match refit {
            Err(Error::Separation) if at > 0 => break,
            refit => refits.push(refit.map(|refit| Point {
                lambda: point.lambda,
                gap: refit.gap.max(point.gap),
                ..refit
            })?),
        }
    }
    Ok(refits)
}

/// Fits all columns without a penalty.
pub fn refit_all(problem: &Problem, start: &Point) -> Result<Point> {
    let movable: Vec<usize> = (0..problem.terms.len()).filter(|&column| problem.terms[column].can_move()).collect();
    Refitter::new(problem).fit(&movable, start)
}

/// A small gradient proves little at a lambda of zero: the optimum may be at infinity, or along a direction that
/// covariances cannot resolve.
pub fn check(problem: &Problem, point: Point) -> Result<Point> {
    match problem.rows() {
        Some(rows) if problem.is_quadratic() => least_squares::polish(problem, rows, point),
        None if problem.is_quadratic() => Ok(point),
        _ => refit_all(problem, &point),
    }
}

enum Refitter<'a> {
    Covariance(&'a Problem<'a>, Box<Gram<'a>>),
    Rows(Box<(Working<'a>, Engine)>),
    Stream(Streamed<'a>),
}

impl<'a> Refitter<'a> {
    fn new(problem: &'a Problem<'a>) -> Self {
        match &problem.source {
            Source::Stream(_, stream) => Self::Stream(Streamed { problem, stream }),
            Source::Covariance(matrix, _) => Self::Covariance(problem, Box::new(Gram::new(problem, matrix))),
            Source::Rows(rows) => Self::Rows(Box::new((Working::new(problem, rows, Vec::new()), Engine::default()))),
        }
    }

    /// Frees these columns, given in rising order, and holds all others at rest.
    fn fit(&mut self, free: &[usize], start: &Point) -> Result<Point> {
        let is_free = |column: usize| free.binary_search(&column).is_ok();
        let held = |column: usize, term: Term| if is_free(column) { term } else { term.pinned() };
        let all_terms = |problem: &Problem| -> Vec<Term> {
            problem.terms.iter().enumerate().map(|(column, &term)| held(column, term)).collect()
        };
        match self {
            Self::Stream(fit) => {
                let (problem, terms) = (fit.problem, all_terms(fit.problem));
                let solve = |from: &Point, tol: f64| {
                    streamed::solve(&[*fit], Some(&terms), &[0.0], &[from], tol).map(|all| all[0][0].clone())
                };
                let rough = solve(&Point::null(problem), ROUGH)?;
                let tight = solve(&rough, problem.options.tol.min(TIGHT))?;
                streamed::check_separation(problem, &rough, &tight)?;
                Ok(Point { lambda: start.lambda, ..tight })
            }
            Self::Covariance(problem, gram) => {
                let terms = all_terms(problem);
                let mut iterate = start.spread(problem);
                gram.evaluate(std::slice::from_mut(&mut iterate));
                Ok(Point::new(start.lambda, &gram.solve(&terms, &[0.0], &iterate)[0]))
            }
            Self::Rows(state) => {
                let (working, engine) = &mut **state;
                let problem = working.problem;
                let mut wanted: Vec<bool> = problem.terms.iter().map(|term| term.rest() != 0.0).collect();
                free.iter().for_each(|&column| wanted[column] = true);
                engine.retain(&working.change(wanted));
                working.terms.iter_mut().zip(&working.columns).for_each(|(term, &column)| *term = held(column, *term));
                fit_rows(working, engine, start)
            }
        }
    }
}

fn fit_rows(working: &Working, engine: &mut Engine, start: &Point) -> Result<Point> {
    let (problem, tol) = (working.problem, working.problem.options.tol);
    let mut solve = |from: &Point, tol: f64| {
        let solved = engine.solve(working, &[0.0], std::slice::from_ref(from), tol).swap_remove(0);
        (working.point(start.lambda, &solved), solved.iterate)
    };
    if problem.is_quadratic() {
        return Ok(solve(start, tol).0);
    }
    // A start that is already tight would hide the movement, so this begins from the model with no terms.
    let origin = Point::null(problem);
    let (rough, before) = solve(if start.lambda == 0.0 { &origin } else { start }, ROUGH);
    let (tight, after) = solve(&rough, tol.min(TIGHT));
    problem.watch.check()?;
    let perfect = problem.options.family == Family::Binomial && tight.loss < 1e-10 * problem.null.loss;
    let movable =
        working.terms.iter().any(|term| term.can_move() && (term.lower.is_infinite() || term.upper.is_infinite()));
    if movable && (perfect || largest_move(working, working.rows, &before, &after) > 1.0) {
        return Err(Error::Separation);
    }
    Ok(tight)
}

fn largest_move(working: &Working, rows: &Rows, from: &Iterate, to: &Iterate) -> f64 {
    let change: Vec<f64> = to.beta.iter().zip(&from.beta).map(|(to, from)| to - from).collect();
    let moves = working.panel.predict(0..rows.weights.len(), &change, to.level - from.level);
    moves.iter().zip(rows.weights.iter()).filter(|(_, weight)| **weight > 0.0).map(|(m, _)| m.abs()).fold(0.0, f64::max)
}
