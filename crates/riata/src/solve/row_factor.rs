//! The dual's Hessian, which has a row and a column for each row of the data.

use super::working::Working;
use crate::loss::Output;
use crate::numeric::buffer::Grid;
use crate::numeric::cholesky::Cholesky;
use crate::numeric::kernels::{Plain, axpys, dots, plain_dot};
use crate::numeric::simd::Pack;

/// The products of the rows over the columns whose coefficients are free to move, each over its ridge term. Along a
/// path only the columns that come and go are paid for.
#[derive(Default)]
pub struct RowProducts {
    /// In rising order.
    columns: Vec<usize>,
    products: Grid,
}

/// The Hessian at one iterate and lambda, which serves those near it as a preconditioner.
///
/// The intercept and the columns without a penalty have to stay at right angles to the residuals. Their coefficients
/// are the multipliers of those constraints.
pub struct RowFactor {
    roots: Vec<f64>,
    factor: Cholesky,
    /// The slot of each constraint, or `None` for the intercept; its values; and the Hessian's solution for them.
    slots: Vec<Option<usize>>,
    normals: Vec<Vec<f64>>,
    solutions: Vec<Vec<f64>>,
    /// The factor of the products of the normals with the solutions.
    coupling: Cholesky,
}

impl RowProducts {
    pub fn columns(&self) -> usize {
        self.columns.len()
    }

    /// The Hessian where the rows have these linear predictors.
    pub fn factor(&self, working: &Working, lambda: f64, linear: Vec<f64>) -> RowFactor {
        let (weights, mut curvature) = (&working.rows.weights, linear);
        working.rows.outcome.apply(Output::Curvature, 0..weights.len(), weights, &mut curvature);
        let shift = |row: usize| (row, lambda * (weights[row] / curvature[row]).min(1e100));
        let shifted: Vec<_> = (0..weights.len()).filter(|&row| weights[row] > 0.0).map(shift).collect();
        let mut factor = Cholesky::default();
        for block in shifted.chunks(256).take_while(|_| !working.problem.watch.cancelled()) {
            factor.append(&self.products, block, false);
        }
        RowFactor::new(working, factor)
    }

    /// Lambda times the linear predictors of the ridge coefficients that these residuals give on those columns.
    pub fn times<P: Pack>(&self, weights: &[f64], residual: &[P]) -> Vec<P> {
        let per_root = |(&value, &weight): (&P, &f64)| value * if weight > 0.0 { weight.sqrt().recip() } else { 0.0 };
        let (scaled, mut product): (Vec<P>, _) =
            (residual.iter().zip(weights).map(per_root).collect(), vec![P::ZERO; weights.len()]);
        axpys(&Plain(|row| self.products.column(row)), &scaled, &mut product);
        product.iter().zip(weights).map(per_root).collect()
    }

    /// Changes to the columns that are free to move at `beta`.
    pub fn follow(&mut self, working: &Working, beta: &[f64]) {
        let (problem, rows) = (working.problem, working.rows);
        let moves = |slot: &usize| working.terms[*slot].l2 > 0.0 && working.terms[*slot].is_smooth_at(beta[*slot]);
        let columns: Vec<usize> =
            working.order.iter().copied().filter(moves).map(|slot| working.columns[slot]).collect();
        if columns == self.columns && !columns.is_empty() {
            return;
        }
        if self.columns.is_empty() {
            self.products = Grid::zeroed(rows.weights.len(), rows.weights.len());
        }
        for (sign, of, not) in [(1.0, &columns, &self.columns), (-1.0, &self.columns, &columns)] {
            let changed: Vec<usize> = of.iter().copied().filter(|column| not.binary_search(column).is_err()).collect();
            let stretches: Vec<f64> = changed.iter().map(|&column| problem.terms[column].l2.sqrt().recip()).collect();
            if !changed.is_empty() {
                let change = rows.design.kernel(&changed, &stretches, &rows.weights, problem.options.fit_intercept);
                for column in 0..change.ncols() {
                    let pairs = self.products.column_mut(column).iter_mut().zip(change.col_as_slice(column));
                    pairs.skip(column).for_each(|(sum, change)| *sum += sign * change);
                }
            }
        }
        self.products.mirror(0..rows.weights.len(), |column| 0..column);
        self.columns = columns;
    }
}

impl RowFactor {
    fn new(working: &Working, factor: Cholesky) -> Self {
        let rows = working.rows.weights.len();
        let free = (0..working.terms.len()).filter(|&slot| working.terms[slot].is_free()).map(Some);
        let slots: Vec<_> = working.problem.options.fit_intercept.then_some(None).into_iter().chain(free).collect();
        let normal = |slot: &Option<usize>| {
            let mut values = vec![f64::from(slot.is_none()); rows];
            slot.inspect(|&slot| working.panel.add_columns(&[(slot, 1.0)], &mut values));
            values
        };
        let (normals, roots) =
            (slots.iter().map(normal).collect(), working.rows.weights.iter().map(|w| w.sqrt()).collect());
        let mut all = Self { roots, factor, slots, normals, solutions: Vec::new(), coupling: Cholesky::default() };
        all.solutions = all.normals.iter().map(|normal| all.solve(normal)).collect();
        let mut products = Grid::zeroed(all.slots.len(), all.slots.len());
        for (at, solution) in all.solutions.iter().enumerate() {
            products
                .column_mut(at)
                .iter_mut()
                .zip(&all.normals)
                .for_each(|(out, normal)| *out = plain_dot(normal, solution));
        }
        all.coupling.append(&products, &(0..all.slots.len()).map(|at| (at, 0.0)).collect::<Vec<_>>(), false);
        all
    }

    /// The change of the residuals that would remove this mismatch of the linear predictors, over lambda.
    pub fn solve<P: Pack>(&self, mismatch: &[P]) -> Vec<P> {
        let rows = self.factor.members();
        let mut vector: Vec<P> = rows.iter().map(|&row| mismatch[row] * self.roots[row]).collect();
        self.factor.solve(&mut vector);
        let mut change = vec![P::ZERO; mismatch.len()];
        rows.iter().zip(vector).for_each(|(&row, value)| change[row] = value * self.roots[row]);
        change
    }

    /// Brings the residuals to meet the constraints.
    pub fn make_feasible<P: Pack>(&self, residual: &mut [P]) {
        self.project(&self.normals, &self.solutions, residual);
    }

    /// Lets the constraints' coefficients take up their part of `mismatch`, so that the step for the rest keeps the
    /// constraints. Gives those coefficients, each with its slot.
    pub fn absorb<P: Pack>(&self, mismatch: &mut [P]) -> Vec<(Option<usize>, P)> {
        let slots = self.coupling.members().iter().map(|&at| self.slots[at]);
        slots.zip(self.project(&self.solutions, &self.normals, mismatch)).collect()
    }

    /// Takes so much of each of `along` off `vector` that it is at right angles to all of `against`. Says how much.
    fn project<P: Pack>(&self, against: &[Vec<f64>], along: &[Vec<f64>], vector: &mut [P]) -> Vec<P> {
        let members = self.coupling.members();
        let mut shares = vec![P::ZERO; members.len()];
        dots(&Plain(|at| &against[members[at]]), vector, &mut shares);
        self.coupling.solve(&mut shares);
        axpys(
            &Plain(|at| &along[members[at]]),
            &shares.iter().map(|&share| P::ZERO - share).collect::<Vec<_>>(),
            vector,
        );
        shares
    }
}
