//! Ridge with squared error, where one eigendecomposition gives the solution at every lambda.

use faer::{Col, Mat, Side};

use super::certificate::{Iterate, Judge};
use super::gram::Gram;
use super::working::Working;
use super::{Point, Solved};
use crate::numeric::kernels::{Plain, axpys};
use crate::numeric::simd::{Octet, Pack};
use crate::options::Solver;
use crate::penalty::Term;
use crate::problem::{Problem, Source};

/// The decomposition takes about as long as this many Cholesky factors.
const WORTH_LAMBDAS: usize = 24;
/// It cannot be cancelled, so it is kept to sizes that take about a second.
const LARGEST: usize = 1500;

/// With `Z` the columns scaled so that their ridge terms are 1: that of `Z'Z`, or on wide data that of `ZZ'`.
pub struct Spectrum<'a> {
    problem: &'a Problem<'a>,
    stretches: Vec<f64>,
    vectors: Mat<f64>,
    values: Vec<f64>,
    /// The right-hand side in the basis of the eigenvectors.
    projections: Col<f64>,
    side: Basis<'a>,
}

enum Basis<'a> {
    Columns(Box<Gram<'a>>),
    Rows(Box<Working<'a>>),
}

impl<'a> Spectrum<'a> {
    /// `None` unless this is plain ridge, on a path long enough to repay the decomposition.
    pub fn new(problem: &'a Problem<'a>, lambdas: usize) -> Option<Self> {
        let is_plain = |(term, &scale): (&Term, &f64)| match scale {
            0.0 => term.rest() == 0.0,
            _ => term.l1 == 0.0 && term.l2 > 0.0 && term.is_unbounded(),
        };
        let applies = problem.is_quadratic() && problem.options.solver == Solver::Auto && lambdas >= WORTH_LAMBDAS;
        if !applies || !problem.terms.iter().zip(&problem.scales).all(is_plain) {
            return None;
        }
        let stretches: Vec<f64> =
            problem.terms.iter().map(|term| if term.can_move() { term.l2.sqrt().recip() } else { 0.0 }).collect();
        let size = stretches.len();
        let (matrix, right, side) = match &problem.source {
            Source::Covariance(covariance, _) if size <= LARGEST => (
                Mat::from_fn(size, size, |i, j| covariance.column(j)[i] * stretches[i] * stretches[j]),
                Col::from_fn(size, |j| problem.profile.gradient[j] * stretches[j]),
                Basis::Columns(Box::new(Gram::new(problem, covariance))),
            ),
            Source::Rows(rows) if rows.weights.len() <= LARGEST.min(size) && !rows.design.matrix.is_sparse() => {
                let columns: Vec<usize> = (0..size).collect();
                let outcome = |row: usize| rows.weights[row].sqrt() * (rows.outcome.y[row] - problem.null.level);
                (
                    rows.design.kernel(&columns, &stretches, &rows.weights, problem.options.fit_intercept),
                    Col::from_fn(rows.weights.len(), outcome),
                    Basis::Rows(Box::new(Working::new(problem, rows, columns))),
                )
            }
            _ => return None,
        };
        problem.watch.check().ok()?;
        let eigen = matrix.self_adjoint_eigen(Side::Lower).ok()?;
        let values = eigen.S().column_vector().iter().map(|value| value.max(0.0)).collect();
        Some(Self {
            problem,
            stretches,
            projections: eigen.U().transpose() * right,
            vectors: eigen.U().to_owned(),
            values,
            side,
        })
    }

    /// The solutions at the first few lambdas, as far as they pass the certificate.
    pub fn advance(&self, lambdas: &[f64]) -> Vec<Point> {
        let lambdas = &lambdas[..lambdas.len().min(Octet::LANES)];
        let shrink = |(value, projection): (&f64, &f64)| Octet::gather(lambdas, |lambda| projection / (value + lambda));
        let shrunk: Vec<Octet> = self.values.iter().zip(self.projections.iter()).map(shrink).collect();
        let mut solution = vec![Octet::ZERO; shrunk.len()];
        axpys(&Plain(|at| self.vectors.col_as_slice(at)), &shrunk, &mut solution);
        let mut power = 1;
        if let Basis::Rows(working) = &self.side {
            solution
                .iter_mut()
                .zip(working.rows.weights.iter())
                .for_each(|(dual, weight)| *dual = *dual * weight.sqrt());
            (solution, power) = (working.panel.correlate(&solution), 2);
        }
        let iterate = |lane: usize| {
            let beta =
                solution.iter().zip(&self.stretches).map(|(value, stretch)| value.lane(lane) * stretch.powi(power));
            Iterate::at(beta.collect(), self.problem.null.level)
        };
        let mut iterates: Vec<Iterate> = (0..lambdas.len()).map(iterate).collect();
        match &self.side {
            Basis::Columns(gram) => gram.evaluate(&mut iterates),
            Basis::Rows(working) => working.evaluate(&mut iterates),
        }
        let certify = |(&lambda, iterate): (&f64, Iterate)| {
            let verdict = Judge::of_all(self.problem).verdict(lambda, &iterate);
            (lambda > 0.0 && verdict.error <= self.problem.options.tol)
                .then(|| Point::new(lambda, &Solved { iterate, verdict }))
        };
        lambdas.iter().zip(iterates).map_while(certify).collect()
    }
}
