//! A chosen set of centred columns, ready for repeated products.

use std::ops::Range;

use super::dense::{Dense, Order, Run, Values};
use super::matrix::{Matrix, Storage};
use super::sparse::Sparse;
use super::sparse_rows::{Source, SparseRows};
use super::{Design, Profile};
use crate::moments::Survey;
use crate::numeric::buffer::Grid;
use crate::numeric::kernels::add_into;
use crate::numeric::parallel;
use crate::numeric::simd::{Pack, vectorized};
use crate::watch::Watch;

/// Rows that go out to the linear predictor and back at a time, so that the way back finds them in the cache.
const BAND: usize = 512;
/// Columns of a row-major matrix are copied out up to this size, or up to an eighth of the matrix if that is more.
const COPY_BYTES: usize = 32 << 20;

enum Store<'a> {
    /// The caller's dense matrix. If it is row-major, products run over all of its columns.
    InPlace(Dense<'a>),
    Copied(Grid),
    Sparse(&'a Sparse<'a>, SparseRows),
}

pub struct Panel<'a> {
    matrix: &'a Matrix<'a>,
    watch: &'a Watch,
    store: Store<'a>,
    /// The matrix's column in each slot, and its centre.
    columns: Vec<usize>,
    centres: Vec<f64>,
    /// The columns of the store that products run over, with their origins.
    stored: Vec<usize>,
    origins: Vec<f64>,
    /// The part of each slot's centre that is taken off after a product.
    drifts: Vec<f64>,
    centred: bool,
}

/// Weighted covariances of some columns with the last few of them, valid on and below the diagonal.
pub struct Block {
    /// How far each column's weighted mean is from its centre.
    pub means: Vec<f64>,
    pub covariance: Grid,
}

impl<'a> Panel<'a> {
    /// A sparse panel holds only the rows that have weight. Columns that `old` has copied are taken from there.
    pub fn new(
        design: &Design<'a>,
        columns: &[usize],
        profile: &Profile,
        weights: &[f64],
        old: Option<&Panel>,
    ) -> Self {
        let matrix = design.matrix;
        let mut stored = columns.to_vec();
        let mut origins = profile.origins(columns);
        let centres: Vec<f64> = columns.iter().map(|&column| profile.centre[column]).collect();
        let drifts = centres.iter().zip(&origins).map(|(centre, origin)| centre - origin).collect();
        let copy_bytes = columns.len() * matrix.rows() * size_of::<f64>();
        let store = match &matrix.storage {
            Storage::Sparse(sparse) => {
                let old = old.and_then(|old| match &old.store {
                    Store::Sparse(_, rows) => Some((rows, new_slots(&old.columns, columns))),
                    _ => None,
                });
                Store::Sparse(sparse, SparseRows::new(Source { sparse, columns, origins: &origins }, weights, old))
            }
            Storage::Dense(dense) if dense.order == Order::ColumnMajor => Store::InPlace(*dense),
            Storage::Dense(_) if copy_bytes <= COPY_BYTES.max(matrix.bytes() / 8) => {
                stored = (0..columns.len()).collect();
                Store::Copied(copy(matrix, columns, old))
            }
            Storage::Dense(dense) => {
                stored = (0..matrix.columns()).collect();
                origins = profile.origins(&stored);
                Store::InPlace(*dense)
            }
        };
        Self {
            matrix,
            watch: design.watch,
            store,
            columns: columns.to_vec(),
            centres,
            stored,
            origins,
            drifts,
            centred: profile.centred,
        }
    }

    /// The number of values that one product reads.
    pub fn entries(&self) -> usize {
        match &self.store {
            Store::Sparse(_, rows) => rows.entries(),
            _ => self.stored.len() * self.matrix.rows(),
        }
    }

    /// The cycles of a [`round_trip`](Self::round_trip) with this many lanes in use, the loss included.
    pub fn round_trip_cycles(&self, lanes: usize) -> f64 {
        let per_entry = if self.matrix.is_sparse() { 4.0 } else { 1.0 } * if lanes > 1 { 2.5 } else { 1.0 };
        per_entry * self.entries() as f64 + if lanes > 1 { 80.0 } else { 12.0 } * self.matrix.rows() as f64
    }

    /// The cycles of a [`covariance`](Self::covariance) of `size` columns with `fresh` of them.
    pub fn covariance_cycles(&self, size: usize, fresh: usize) -> f64 {
        let (rows, slots) = (self.matrix.rows() as f64, self.columns.len().max(1) as f64);
        let (size, fresh) = (size as f64, fresh as f64);
        match self.kernel() {
            Kernel::Sparse(_, sparse) => {
                (1.2 * sparse.pairs() + 25.0 * sparse.entries() as f64) * fresh / slots + 4.0 * size * fresh
            }
            Kernel::Dense(_) => rows * (fresh * (size - 0.5 * fresh) / 5.0 + 5.0 * size.min(1e3 * fresh)),
        }
    }

    fn spans_all_columns(&self) -> bool {
        matches!(self.store, Store::InPlace(Dense { order: Order::RowMajor, .. }))
    }

    /// The linear predictors of these rows, where `level` is that of a row at the centre.
    pub fn predict<P: Pack>(&self, rows: Range<usize>, coefficients: &[P], level: P) -> Vec<P> {
        let (coefficients, level) = self.store_coefficients(coefficients, level);
        let mut linear = vec![level; rows.len()];
        parallel::fill(&mut linear, 1, self.row_grain(), |piece, linear| {
            for (start, linear) in piece.step_by(BAND).zip(linear.chunks_mut(BAND)) {
                self.combine(rows.start + start..rows.start + start + linear.len(), &coefficients, linear);
            }
        });
        linear
    }

    /// Adds a few of the columns, each times its coefficient, to linear predictors.
    pub fn add_columns<P: Pack>(&self, changes: &[(usize, P)], linear: &mut [P]) {
        let mut common = P::ZERO;
        vectorized!(|_| {
            for &(slot, change) in changes {
                let origin = self.centres[slot] - self.drifts[slot];
                self.matrix.visit_column(
                    self.columns[slot],
                    origin,
                    #[inline(always)]
                    |row, value| linear[row] += change * value,
                );
                common += change * self.drifts[slot];
            }
            linear.iter_mut().for_each(|linear| *linear -= common);
        })
    }

    /// The product of each column with `residual`.
    pub fn correlate<P: Pack>(&self, residual: &[P]) -> Vec<P> {
        let load = |rows: Range<usize>, out: &mut [P]| out.copy_from_slice(&residual[rows]);
        self.round_trip(&vec![P::ZERO; self.columns.len()], P::ZERO, &load, &|_, ()| ()).0
    }

    /// One pass that forms the linear predictors, lets `link` turn each band of them into residuals, and multiplies
    /// those by the columns. Gives the products, the sum of the residuals, and what `link` returned, merged.
    pub fn round_trip<P: Pack, T: Send>(
        &self,
        coefficients: &[P],
        level: P,
        link: &(impl Fn(Range<usize>, &mut [P]) -> T + Sync),
        merge: &(impl Fn(&mut T, T) + Sync),
    ) -> (Vec<P>, P, T) {
        let (coefficients, level) = self.store_coefficients(coefficients, level);
        let all_zero = coefficients.iter().all(P::is_zero);
        let piece = |rows: Range<usize>| {
            let (mut products, mut sum) = (vec![P::ZERO; self.stored.len()], P::ZERO);
            let mut band = vec![P::ZERO; BAND.min(rows.len())];
            let mut linked = link(rows.start..rows.start, &mut []);
            for start in rows.clone().step_by(BAND).take_while(|_| !self.watch.cancelled()) {
                let rows = start..rows.end.min(start + BAND);
                let band = &mut band[..rows.len()];
                band.fill(level);
                if !all_zero {
                    self.combine(rows.clone(), &coefficients, band);
                }
                merge(&mut linked, link(rows.clone(), band));
                sum += P::total(band);
                self.correlate_band(rows, band, &mut products);
            }
            (products, sum, linked)
        };
        let (mut products, sum, linked) = parallel::reduce(0..self.matrix.rows(), self.row_grain(), &piece, &|a, b| {
            add_into(&mut a.0, &b.0);
            a.1 += b.1;
            merge(&mut a.2, b.2);
        });
        if self.spans_all_columns() {
            products = self.columns.iter().map(|&column| products[column]).collect();
        }
        for (product, &drift) in products.iter_mut().zip(&self.drifts) {
            *product -= sum * drift;
        }
        (products, sum, linked)
    }

    /// Each piece of rows has products of its own to clear and merge, which its entries must outweigh.
    fn row_grain(&self) -> usize {
        let rows = self.matrix.rows();
        let per_row = self.entries() / rows + 1;
        let least = if self.matrix.is_sparse() { 8 * self.stored.len() / per_row } else { BAND / 2 };
        parallel::grain(if self.matrix.is_sparse() { 6 } else { 2 } * per_row + 16).max(least).max(rows / 64)
    }

    fn store_coefficients<'b, P: Pack>(&self, coefficients: &'b [P], level: P) -> (std::borrow::Cow<'b, [P]>, P) {
        let level = coefficients.iter().zip(&self.drifts).fold(level, |level, (&beta, &drift)| level - beta * drift);
        if !self.spans_all_columns() {
            return (coefficients.into(), level);
        }
        let mut all = vec![P::ZERO; self.stored.len()];
        for (&column, &beta) in self.columns.iter().zip(coefficients) {
            all[column] = beta;
        }
        (all.into(), level)
    }

    fn kernel(&self) -> Kernel<'_> {
        match &self.store {
            Store::InPlace(dense) => Kernel::Dense(*dense),
            Store::Copied(grid) => {
                let (values, stride) = grid.flat();
                Kernel::Dense(Dense { values: Values::Double(values), order: Order::ColumnMajor, stride })
            }
            Store::Sparse(sparse, rows) => Kernel::Sparse(sparse, rows),
        }
    }

    fn run(&self, part: Range<usize>) -> Run<'_> {
        Run { columns: &self.stored, origins: &self.origins }.part(part)
    }

    fn combine<P: Pack>(&self, rows: Range<usize>, coefficients: &[P], out: &mut [P]) {
        match self.kernel() {
            Kernel::Sparse(_, sparse) => sparse.combine(rows, coefficients, out),
            Kernel::Dense(dense) => {
                let piece = |part: Range<usize>| {
                    let mut sum = vec![P::ZERO; rows.len()];
                    dense.combine(rows.clone(), self.run(part.clone()), &coefficients[part], &mut sum);
                    sum
                };
                let grain = parallel::grain(rows.len());
                if coefficients.len() < 2 * grain {
                    dense.combine(rows, self.run(0..coefficients.len()), coefficients, out);
                } else {
                    add_into(out, &parallel::reduce(0..coefficients.len(), grain, &piece, &|a, b| add_into(a, &b)));
                }
            }
        }
    }

    fn correlate_band<P: Pack>(&self, rows: Range<usize>, residual: &[P], out: &mut [P]) {
        match self.kernel() {
            Kernel::Sparse(_, sparse) => sparse.correlate(rows, residual, out),
            Kernel::Dense(dense) => parallel::fill(out, 1, parallel::grain(rows.len()), |part, out| {
                dense.correlate(rows.clone(), self.run(part), residual, out);
            }),
        }
    }

    /// The covariances of the columns at `slots` with those from position `first` on, for weights that sum to 1.
    /// Without an intercept they are mean products, and the means count as zero.
    pub fn covariance(&self, weights: &[f64], slots: &[usize], first: usize) -> Block {
        let mut block = self.centred_covariance(weights, slots, first);
        if !self.centred {
            for (fresh, factor) in block.means[first..].iter().enumerate() {
                block
                    .covariance
                    .column_mut(fresh)
                    .iter_mut()
                    .zip(&block.means)
                    .for_each(|(entry, mean)| *entry += factor * mean);
            }
            block.means.fill(0.0);
        }
        block
    }

    fn centred_covariance(&self, weights: &[f64], slots: &[usize], first: usize) -> Block {
        match self.kernel() {
            Kernel::Sparse(sparse, rows) => {
                let source = Source { sparse, columns: &self.columns, origins: &self.origins };
                let (means, covariance) = rows.covariance(source, weights, slots, first);
                Block {
                    means: means.iter().zip(slots).map(|(mean, &slot)| mean - self.drifts[slot]).collect(),
                    covariance,
                }
            }
            Kernel::Dense(dense) => {
                let copied = matches!(self.store, Store::Copied(_));
                let columns: Vec<usize> =
                    slots.iter().map(|&slot| if copied { slot } else { self.columns[slot] }).collect();
                let width = if copied { self.columns.len() } else { self.matrix.columns() };
                let matrix = &Matrix::from_dense(self.matrix.rows(), width, dense);
                let survey = Survey { matrix, columns: &columns, target: None, first, weights, watch: self.watch };
                let moments = survey.whole();
                let means =
                    slots.iter().enumerate().map(|(at, &slot)| moments.mean_above(at, self.centres[slot])).collect();
                Block { means, covariance: moments.into_products() }
            }
        }
    }
}

enum Kernel<'a> {
    Dense(Dense<'a>),
    Sparse(&'a Sparse<'a>, &'a SparseRows),
}

/// Where each old slot has gone. Working sets keep their old columns first and in order, so those are a prefix.
fn new_slots(old: &[usize], columns: &[usize]) -> Vec<Option<usize>> {
    let mut rest = columns.iter().enumerate().peekable();
    old.iter().map(|column| rest.next_if(|(_, next)| *next == column).map(|(slot, _)| slot)).collect()
}

fn copy(matrix: &Matrix, columns: &[usize], old: Option<&Panel>) -> Grid {
    let mut grid = Grid::zeroed(matrix.rows(), columns.len());
    let mut reused = 0;
    if let Some(Panel { store: Store::Copied(old_grid), columns: old_columns, .. }) = old {
        for (old_slot, _) in new_slots(old_columns, columns).iter().enumerate().filter(|(_, slot)| slot.is_some()) {
            grid.column_mut(reused).copy_from_slice(old_grid.column(old_slot));
            reused += 1;
        }
    }
    let (values, stride) = grid.flat_mut();
    parallel::fill(&mut values[reused * stride..], stride, parallel::grain(4 * matrix.rows()).max(32), |part, out| {
        matrix.copy_columns(0..matrix.rows(), &columns[reused..][part], out, stride);
    });
    grid
}
