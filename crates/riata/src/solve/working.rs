//! The problem restricted to a working set of columns, evaluated on the rows.

use std::ops::Range;
use std::sync::OnceLock;

use super::certificate::{Iterate, Judge};
use super::lanes::{self, Evaluation};
use super::{Point, Solved};
use crate::design::{Compact, Panel};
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
    /// The slots in the order of their columns.
    pub order: Vec<usize>,
    compact: OnceLock<(Vec<usize>, Compact)>,
}

impl<'a> Working<'a> {
    pub fn new(problem: &'a Problem<'a>, rows: &'a Rows<'a>, columns: Vec<usize>) -> Self {
        Self::after(problem, rows, columns, None)
    }

    fn after(problem: &'a Problem<'a>, rows: &'a Rows<'a>, columns: Vec<usize>, old: Option<&Panel>) -> Self {
        let panel = Panel::new(rows.design, &columns, &problem.profile, &rows.weights, old);
        let terms = columns.iter().map(|&column| problem.terms[column]).collect();
        let scales = columns.iter().map(|&column| problem.scales[column]).collect();
        let mut order: Vec<usize> = (0..columns.len()).collect();
        order.sort_by_key(|&slot| columns[slot]);
        Self { problem, rows, columns, terms, scales, panel, order, compact: OnceLock::new() }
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

    /// The slots that can move, and a compact copy of their columns. They are in the order of their lengths, which
    /// lets the processor foresee where the loops over them end.
    pub fn compact(&self) -> &(Vec<usize>, Compact) {
        self.compact.get_or_init(|| {
            let matrix = self.rows.design.matrix;
            let mut slots: Vec<usize> = (0..self.terms.len()).filter(|&slot| self.terms[slot].can_move()).collect();
            slots.sort_by_cached_key(|&slot| matrix.column_entries(self.columns[slot]));
            let columns: Vec<usize> = slots.iter().map(|&slot| self.columns[slot]).collect();
            (slots, Compact::new(matrix, &columns, &self.problem.profile, &self.rows.weights))
        })
    }

    pub fn judge(&self) -> Judge<'_> {
        Judge { problem: self.problem, terms: &self.terms, scales: &self.scales }
    }

    /// The coefficients of `point` in the order of the slots, not yet evaluated.
    pub fn place(&self, point: &Point) -> Iterate {
        let (mut beta, mut rest) = (vec![0.0; self.columns.len()], point.terms.iter().peekable());
        for &slot in &self.order {
            while let Some(&(column, value)) = rest.next_if(|term| term.0 <= self.columns[slot]) {
                beta[slot] = if column == self.columns[slot] { value } else { 0.0 };
            }
            beta[slot] = self.terms[slot].clamp(beta[slot]);
        }
        Iterate::at(beta, point.level)
    }

    /// The reverse of [`place`](Self::place).
    pub fn point(&self, lambda: f64, solved: &Solved) -> Point {
        Point::with_terms(
            lambda,
            self.order.iter().map(|&slot| (self.columns[slot], solved.iterate.beta[slot])),
            solved,
        )
    }

    /// Does something that goes through the slots for each of `count` lambdas, on threads if the slots are many.
    pub fn each_lane<T: Send>(&self, count: usize, run: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
        match self.columns.len() < parallel::grain(100) {
            true => (0..count).map(run).collect(),
            false => parallel::map((0..count).collect(), run),
        }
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

    pub fn evaluate_lanes<P: Pack>(&self, beta: &[P], level: P) -> Evaluation<P> {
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
        self.through_loss(output, self.panel.predict(0..self.rows.weights.len(), beta, level))
    }

    /// As [`by_row`](Self::by_row), from the linear predictors.
    pub fn through_loss<P: Pack>(&self, output: Output, mut values: Vec<P>) -> Vec<P> {
        let Rows { outcome, weights, .. } = self.rows;
        parallel::fill(&mut values, 1, parallel::grain(8 * P::LANES), |rows, values| {
            outcome.apply(output, rows, weights, values);
        });
        values
    }
}
