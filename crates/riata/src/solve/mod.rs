//! From a [`Problem`] and falling lambdas to certified solutions.

mod active_set;
mod anderson;
mod certificate;
mod conjugate;
mod coordinate;
mod cost;
mod dual;
mod engine;
mod face;
mod forecast;
mod front;
mod gram;
mod hessian;
mod lane;
mod lanes;
mod least_squares;
mod momentum;
mod newton;
mod ridge;
mod row_factor;
mod screen;
pub mod streamed;
mod sweeps;
pub mod textbook;
mod unpenalised;
mod working;

use std::borrow::{Borrow, Cow};

pub use unpenalised::{empty_model, refit, refit_all};

use crate::error::Result;
use crate::loss::Output;
use crate::numeric::simd::{Octet, Pack};
use crate::options::Solver;
use crate::problem::{Problem, Source};
use certificate::{Iterate, Verdict};
use gram::Gram;
use ridge::Spectrum;
use screen::Screen;
use streamed::Streamed;

/// An evaluated iterate, and how good it is.
#[derive(Clone)]
struct Solved {
    iterate: Iterate,
    verdict: Verdict,
}

impl Borrow<Iterate> for Solved {
    fn borrow(&self) -> &Iterate {
        &self.iterate
    }
}

/// The solution at one lambda.
#[derive(Clone)]
pub struct Point {
    pub lambda: f64,
    /// The columns whose coefficients are not zero, in rising order, with those.
    pub terms: Vec<(usize, f64)>,
    /// The linear predictor of a row at the columns' centres.
    pub level: f64,
    pub loss: f64,
    pub gap: f64,
}

impl Point {
    /// From a solution for all columns.
    fn new(lambda: f64, solved: &Solved) -> Self {
        Self::with_terms(lambda, solved.iterate.beta.iter().copied().enumerate(), solved)
    }

    fn with_terms(lambda: f64, terms: impl Iterator<Item = (usize, f64)>, solved: &Solved) -> Self {
        let Iterate { level, totals, .. } = &solved.iterate;
        let terms = terms.filter(|term| term.1 != 0.0).collect();
        // No computed gap proves more than the arithmetic can.
        Self { lambda, terms, level: *level, loss: totals.loss, gap: solved.verdict.gap.max(f64::EPSILON) }
    }

    /// The model with no terms.
    pub fn null(problem: &Problem) -> Self {
        Self { lambda: f64::INFINITY, terms: Vec::new(), level: problem.null.level, loss: problem.null.loss, gap: 0.0 }
    }

    /// The columns, of `width` in all, that any of these points uses, in rising order.
    pub fn union<'a>(points: impl IntoIterator<Item = &'a Self>, width: usize) -> Vec<usize> {
        let mut used = vec![false; width];
        points.into_iter().flat_map(Self::columns).for_each(|column| used[column] = true);
        (0..width).filter(|&column| used[column]).collect()
    }

    pub fn coefficient(&self, column: usize) -> f64 {
        self.terms.binary_search_by_key(&column, |term| term.0).map_or(0.0, |at| self.terms[at].1)
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.terms.iter().map(|term| term.0)
    }

    /// A coefficient for every column, within its bounds.
    fn spread(&self, problem: &Problem) -> Iterate {
        let mut beta: Vec<f64> = problem.terms.iter().map(|term| term.rest()).collect();
        self.terms.iter().for_each(|&(column, value)| beta[column] = problem.terms[column].clamp(value));
        Iterate::at(beta, self.level)
    }
}

/// A point to start from, with the gradient of every column there.
pub struct Anchor<'a> {
    pub point: Point,
    pub gradient: Cow<'a, [f64]>,
}

impl Anchor<'_> {
    pub fn at(problem: &Problem, point: &Point) -> Result<Self> {
        let iterate = evaluate_all(problem, point.spread(problem))?;
        let terms = iterate.beta.iter().copied().enumerate().filter(|term| term.1 != 0.0).collect();
        Ok(Self { point: Point { terms, loss: iterate.totals.loss, ..*point }, gradient: iterate.gradient.into() })
    }
}

/// Evaluates coefficients for all columns, exactly.
fn evaluate_all(problem: &Problem, mut iterate: Iterate) -> Result<Iterate> {
    match &problem.source {
        Source::Stream(_, stream) => {
            _ = streamed::evaluate(&[Streamed { problem, stream }], std::slice::from_mut(&mut iterate))?
        }
        Source::Covariance(matrix, _) => Gram::new(problem, matrix).evaluate(std::slice::from_mut(&mut iterate)),
        Source::Rows(rows) => {
            let terms = iterate.beta.iter().copied().enumerate().filter(|term| term.1 != 0.0).collect();
            let residual;
            (residual, iterate.totals) =
                problem.by_row(rows, &Point { terms, level: iterate.level, ..Point::null(problem) }, Output::Residual);
            iterate.sum = f64::total(&residual);
            iterate.gradient = rows.design.gradient(&problem.profile, residual);
        }
    }
    problem.watch.check().and(Ok(iterate))
}

/// Solves `lambdas`, which must not rise, up to the first solution that is `enough`.
pub fn walk(problem: &Problem, lambdas: &[f64], start: &Anchor, enough: &dyn Fn(&Point) -> bool) -> Result<Vec<Point>> {
    let mut advance = match Spectrum::new(problem, lambdas.len()) {
        Some(spectrum) => spectral_stepper(problem, spectrum, start.point.clone()),
        None => stepper(problem, start)?,
    };
    let mut points: Vec<Point> = Vec::with_capacity(lambdas.len());
    while points.len() < lambdas.len() {
        problem.watch.check()?;
        let fresh = advance(&lambdas[points.len()..])?;
        problem.watch.advance(fresh.len());
        for point in fresh {
            points.push(if point.lambda == 0.0 { unpenalised::check(problem, point)? } else { point });
            if points.last().is_some_and(enough) {
                problem.watch.advance(lambdas.len() - points.len());
                return problem.watch.check().and(Ok(points));
            }
        }
    }
    problem.watch.check()?;
    Ok(points)
}

/// Solves the first few of the lambdas that it is given, going on from those before.
type Stepper<'a> = Box<dyn FnMut(&[f64]) -> Result<Vec<Point>> + 'a>;

/// From the first lambda at which rounding spoils the closed form, the general methods take over.
fn spectral_stepper<'a>(problem: &'a Problem<'a>, spectrum: Spectrum<'a>, mut last: Point) -> Stepper<'a> {
    let mut general: Option<Stepper> = None;
    Box::new(move |lambdas| {
        loop {
            if let Some(general) = &mut general {
                return general(lambdas);
            }
            let points = spectrum.advance(lambdas);
            if let Some(point) = points.last() {
                last = point.clone();
                return Ok(points);
            }
            general = Some(stepper(problem, &Anchor::at(problem, &last)?)?);
        }
    })
}

fn stepper<'a>(problem: &'a Problem<'a>, start: &Anchor) -> Result<Stepper<'a>> {
    Ok(match &problem.source {
        Source::Stream(_, stream) => {
            let (fit, start) = (Streamed { problem, stream }, start.point.clone());
            Box::new(move |lambdas| {
                Ok(streamed::solve(&[fit], None, lambdas, &[&start], problem.options.tol)?.swap_remove(0))
            })
        }
        Source::Rows(rows) if problem.options.solver != Solver::Auto => textbook::stepper(problem, rows, &start.point),
        Source::Rows(rows) => {
            let mut screen = Screen::new(problem, rows, start);
            Box::new(move |lambdas| screen.advance(lambdas))
        }
        Source::Covariance(matrix, _) => {
            let mut gram = Gram::new(problem, matrix);
            let mut last = evaluate_all(problem, start.point.spread(problem))?;
            Box::new(move |lambdas| {
                let lambdas = &lambdas[..lambdas.len().min(Octet::LANES)];
                let mut solved = gram.solve(&problem.terms, lambdas, &last);
                let points = lambdas.iter().zip(&solved).map(|(&lambda, solved)| Point::new(lambda, solved)).collect();
                last = solved.swap_remove(lambdas.len() - 1).iterate;
                Ok(points)
            })
        }
    })
}
