//! Squared error from the covariances of all columns, with no further look at the rows.

use super::active_set::{ActiveSet, Quadratic};
use super::certificate::{Iterate, Judge, Verdict};
use super::{Solved, lanes};
use crate::loss::Totals;
use crate::numeric::buffer::Grid;
use crate::numeric::kernels::{Plain, axpys};
use crate::numeric::parallel;
use crate::numeric::simd::{Octet, Pack};
use crate::penalty::Term;
use crate::problem::Problem;

/// Rounds of iterative refinement, which only an ill-conditioned problem or a very small tolerance needs.
const REFINEMENTS: i32 = 8;

pub struct Gram<'a> {
    problem: &'a Problem<'a>,
    matrix: &'a Grid,
    active: ActiveSet,
}

impl<'a> Gram<'a> {
    pub fn new(problem: &'a Problem<'a>, matrix: &'a Grid) -> Self {
        Self { problem, matrix, active: ActiveSet::default() }
    }

    /// Solves up to eight lambdas in turn, and certifies them together from fresh gradients.
    pub fn solve(&mut self, terms: &[Term], lambdas: &[f64], start: &Iterate) -> Vec<Solved> {
        let judge = Judge { terms, ..Judge::of_all(self.problem) };
        let (tol, mut running) = (self.problem.options.tol, start.clone());
        let verdict = judge.verdict(lambdas[0], start);
        let step = |&lambda: &f64| {
            self.descend(terms, lambda, &verdict, tol, &mut running);
            Iterate::at(running.beta.clone(), running.level)
        };
        let mut iterates: Vec<Iterate> = lambdas.iter().map(step).collect();
        self.evaluate(&mut iterates);
        let refine = |(&lambda, mut iterate): (&f64, Iterate)| {
            let mut verdict = judge.verdict(lambda, &iterate);
            for round in 0..REFINEMENTS {
                if verdict.error <= tol || self.problem.watch.cancelled() {
                    break;
                }
                self.descend(terms, lambda, &verdict, tol * 0.03f64.powi(round), &mut iterate);
                self.evaluate(std::slice::from_mut(&mut iterate));
                verdict = judge.verdict(lambda, &iterate);
            }
            Solved { iterate, verdict }
        };
        lambdas.iter().zip(iterates).map(refine).collect()
    }

    fn descend(&mut self, terms: &[Term], lambda: f64, verdict: &Verdict, tol: f64, iterate: &mut Iterate) {
        let terms: Vec<Term> = terms.iter().map(|term| term.at(lambda)).collect();
        let allowance = |((&term, &beta), &scale)| verdict.allowance(term, beta, scale, tol);
        let allowances: Vec<f64> = terms.iter().zip(&iterate.beta).zip(&self.problem.scales).map(allowance).collect();
        let Iterate { beta, gradient, .. } = iterate;
        let quadratic = Quadratic { matrix: self.matrix, terms: &terms, allowances: &allowances, beta, gradient };
        self.active.solve(lambda, quadratic, self.problem.watch);
    }

    /// Fills in the gradient and the loss of up to eight iterates.
    pub fn evaluate(&self, iterates: &mut [Iterate]) {
        if iterates.len() == 1 { self.evaluate_as::<f64>(iterates) } else { self.evaluate_as::<Octet>(iterates) }
    }

    fn evaluate_as<P: Pack>(&self, iterates: &mut [Iterate]) {
        let (beta, _) = lanes::pack::<P>(iterates);
        let mut fitted = vec![P::ZERO; beta.len()];
        parallel::fill(&mut fitted, 1, parallel::grain(beta.len()), |rows, fitted| {
            axpys(&Plain(|column| &self.matrix.column(column)[rows.start..]), &beta, fitted);
        });
        let products = &self.problem.profile.gradient;
        for (lane, iterate) in iterates.iter_mut().enumerate() {
            iterate.gradient = products.iter().zip(&fitted).map(|(product, fit)| product - fit.lane(lane)).collect();
            let parts = iterate.beta.iter().zip(products).zip(&iterate.gradient);
            let explained: f64 = parts.map(|((beta, product), gradient)| beta * (product + gradient)).sum();
            let loss = (self.problem.null.loss - 0.5 * explained).max(0.0);
            iterate.totals = Totals { loss, curvature: 1.0, chi_square: loss };
        }
    }
}
