//! The problem restricted to a working set of columns, evaluated on the rows.

use std::ops::Range;

use super::Point;
use super::certificate::{Iterate, Judge};
use super::lanes::{self, Evaluation};
use crate::design::Panel;
use crate::loss::{Output, Totals};
use crate::numeric::parallel;
use crate::numeric::simd::{Octet, Pack};
use crate::penalty::Term;
use crate::problem::{Problem, Rows};

/// A *slot* is a position in `columns`.
pub struct Working<'a> {
    pub problem: &'a Problem<'a>,
    pub rows: &'a Rows<'a>,
    pub columns: Vec<usize>,
    pub terms: Vec<Term>,
    pub scales: Vec<f64>,
    pub panel: Panel<'a>,
}

impl<'a> Working<'a> {
    pub fn new(problem: &'a Problem<'a>, rows: &'a Rows<'a>, columns: Vec<usize>) -> Self {
        Self::after(problem, rows, columns, None)
    }

    fn after(problem: &'a Problem<'a>, rows: &'a Rows<'a>, columns: Vec<usize>, old: Option<&Panel>) -> Self {
        let panel = Panel::new(rows.design, &columns, &problem.profile, &rows.weights, old);
        let terms = columns.iter().map(|&column| problem.terms[column]).collect();
        let scales = columns.iter().map(|&column| problem.scales[column]).collect();
        Self { problem, rows, columns, terms, scales, panel }
    }

    /// Changes to the wanted columns. Those that stay come first, in their order; this gives their old slots.
    pub fn change(&mut self, mut wanted: Vec<bool>) -> Vec<usize> {
        let kept: Vec<usize> =
            (0..self.columns.len()).filter(|&slot| std::mem::take(&mut wanted[self.columns[slot]])).collect();
        let mut fresh: Vec<usize> = (0..wanted.len()).filter(|&column| wanted[column]).collect();
        // Sparse covariances are cheapest with the fullest columns last.
        fresh.sort_by_key(|&column| self.rows.design.matrix.column_entries(column));
        let columns = kept.iter().map(|&slot| self.columns[slot]).chain(fresh).collect();
        *self = Self::after(self.problem, self.rows, columns, Some(&self.panel));
        kept
    }

    pub fn judge(&self) -> Judge<'_> {
        Judge { problem: self.problem, terms: &self.terms, scales: &self.scales }
    }

    /// The coefficients of `point` in the order of the slots, not yet evaluated.
    pub fn place(&self, point: &Point) -> Iterate {
        let beta = self.columns.iter().zip(&self.terms).map(|(&column, term)| term.clamp(point.coefficient(column)));
        Iterate::at(beta.collect(), point.level)
    }

    /// Fills in the gradient and the loss, in one pass for every eight iterates.
    pub fn evaluate(&self, iterates: &mut [Iterate]) {
        for group in iterates.chunks_mut(Octet::LANES) {
            if group.len() == 1 { self.evaluate_as::<f64>(group) } else { self.evaluate_as::<Octet>(group) }
        }
    }

    fn evaluate_as<P: Pack>(&self, iterates: &mut [Iterate]) {
        let (beta, level) = lanes::pack::<P>(iterates);
        let evaluation = self.evaluate_lanes(&beta, level);
        iterates.iter_mut().enumerate().for_each(|(lane, iterate)| evaluation.store(lane, iterate));
    }

    fn evaluate_lanes<P: Pack>(&self, beta: &[P], level: P) -> Evaluation<P> {
        let Rows { outcome, weights, .. } = self.rows;
        let link = |rows, linear: &mut [P]| outcome.apply(Output::Residual, rows, weights, linear);
        let (gradient, sum, totals) = self.panel.round_trip(beta, level, &link, &Totals::add);
        Evaluation { gradient, sum, totals }
    }

    /// As [`evaluate_lanes`](Self::evaluate_lanes), where the linear predictors are known.
    pub fn evaluate_linear<P: Pack>(&self, linear: &[P]) -> Evaluation<P> {
        let Rows { outcome, weights, .. } = self.rows;
        let link = |rows: Range<usize>, band: &mut [P]| {
            band.copy_from_slice(&linear[rows.clone()]);
            outcome.apply(Output::Residual, rows, weights, band)
        };
        let (gradient, sum, totals) =
            self.panel.round_trip(&vec![P::ZERO; self.columns.len()], P::ZERO, &link, &Totals::add);
        Evaluation { gradient, sum, totals }
    }

    /// Each row's weighted residual or curvature.
    pub fn by_row<P: Pack>(&self, output: Output, beta: &[P], level: P) -> Vec<P> {
        let Rows { outcome, weights, .. } = self.rows;
        let mut values = self.panel.predict(0..weights.len(), beta, level);
        parallel::fill(&mut values, 1, parallel::grain(8 * P::LANES), |rows, values| {
            outcome.apply(output, rows, weights, values);
        });
        values
    }
}
