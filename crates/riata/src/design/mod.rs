//! The matrix as the solver sees it. Dense and sparse differ only here, and centring is implicit.

mod compact;
mod dense;
mod kernel;
mod matrix;
mod narrow;
mod panel;
mod profile;
mod sparse;
mod sparse_rows;

pub(crate) use compact::{Column, Compact};
pub use dense::Value;
pub(crate) use dense::{Order, Picks, Values};
pub use matrix::Matrix;
pub(crate) use panel::Panel;
pub(crate) use profile::Profile;
pub use sparse::Index;

use crate::numeric::parallel;
use crate::numeric::simd::{Octet, Pack, larger, smaller, vectorized};
use crate::watch::Watch;
use dense::Run;
use matrix::Storage;
use narrow::Narrow;

/// What a scan learns of one column's products with a series of residuals.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reach {
    /// No product is above this.
    pub high: f64,
    /// No product is below this.
    pub low: f64,
    /// The first product, approximately.
    pub first: f64,
    /// The last product, approximately.
    pub last: f64,
}

impl Reach {
    pub fn exactly(product: f64) -> Self {
        Self { high: product, low: product, first: product, last: product }
    }
}

/// A matrix, and what is kept to scan it quickly.
pub(crate) struct Design<'a> {
    pub matrix: &'a Matrix<'a>,
    pub watch: &'a Watch,
    narrow: Option<Narrow>,
}

impl<'a> Design<'a> {
    /// `products` is the number of residuals that all columns are expected to be checked against.
    pub fn new(matrix: &'a Matrix<'a>, products: usize, watch: &'a Watch) -> Self {
        let narrow = (!matrix.is_sparse() && products >= Narrow::WORTH_PRODUCTS).then(|| Narrow::new(matrix, watch));
        Self { matrix, watch, narrow }
    }

    /// Scans every centred column against at most sixteen residuals, given as packs.
    pub fn scan<P: Pack>(&self, profile: &Profile, residuals: &[Vec<P>]) -> Vec<Reach> {
        match &self.narrow {
            Some(narrow) => narrow.scan(profile, residuals, self.watch),
            None => self.scan_exactly(profile, residuals),
        }
    }

    /// The cycles of a scan with this many residuals, and of choosing columns by it.
    pub fn scan_cycles(&self, residuals: usize) -> f64 {
        let packs = if residuals > 1 { 1.5 * residuals.div_ceil(Octet::LANES) as f64 } else { 1.0 };
        let per_entry = match (&self.narrow, self.matrix.is_sparse()) {
            (Some(_), _) => 1.0,
            (None, false) => 2.0 * packs,
            (None, true) => {
                if residuals > 1 {
                    4.0 * packs
                } else {
                    2.0
                }
            }
        };
        per_entry * self.matrix.entries() as f64 + 50.0 * self.matrix.columns() as f64
    }

    /// The cycles that a working set of this many columns and entries costs in covariances and passes.
    pub fn working_cycles(&self, columns: usize, entries: usize) -> f64 {
        let (columns, entries) = (columns as f64, entries as f64);
        let pairs = 0.5 * entries * entries / self.matrix.rows() as f64;
        2.0 * columns * columns
            + if self.matrix.is_sparse() { 5.0 * pairs + 60.0 * entries } else { 0.2 * pairs + 10.0 * entries }
    }

    pub fn scans_exactly(&self) -> bool {
        self.narrow.is_none()
    }

    /// The exact product of every centred column with one residual.
    pub fn gradient(&self, profile: &Profile, residual: Vec<f64>) -> Vec<f64> {
        self.scan_exactly(profile, &[residual]).iter().map(|reach| reach.last).collect()
    }

    fn scan_exactly<P: Pack>(&self, profile: &Profile, residuals: &[Vec<P>]) -> Vec<Reach> {
        let matrix = self.matrix;
        let sums: Vec<P> = residuals.iter().map(|residual| P::total(residual)).collect();
        let mut reach = vec![Reach::default(); matrix.columns()];
        let grain = parallel::grain(matrix.entries() / matrix.columns().max(1) + 4).max(64);
        parallel::fill(&mut reach, 1, grain, |columns, reach| {
            if self.watch.cancelled() {
                return;
            }
            let columns: Vec<usize> = columns.collect();
            for (index, (residual, &sum)) in residuals.iter().zip(&sums).enumerate() {
                let products = self.correlate_in_place(&columns, profile, residual, sum);
                vectorized!(|_| {
                    for (reach, product) in reach.iter_mut().zip(&products) {
                        if index == 0 {
                            *reach = Reach::exactly(product.lane(0));
                        }
                        reach.high = product.lanes().iter().copied().fold(reach.high, larger);
                        reach.low = product.lanes().iter().copied().fold(reach.low, smaller);
                        reach.last = product.lane(P::LANES - 1);
                    }
                });
            }
        });
        reach
    }

    /// The exact products of some centred columns with each residual.
    pub fn correlate<P: Pack>(&self, columns: &[usize], profile: &Profile, residuals: &[Vec<P>]) -> Vec<Vec<P>> {
        if self.matrix.is_sparse() {
            return residuals.iter().map(|r| self.correlate_in_place(columns, profile, r, P::total(r))).collect();
        }
        let panel = Panel::new(self, columns, profile, &[], None);
        residuals.iter().map(|residual| panel.correlate(residual)).collect()
    }

    /// A row-major matrix needs the columns to be adjacent.
    fn correlate_in_place<P: Pack>(&self, columns: &[usize], profile: &Profile, residual: &[P], sum: P) -> Vec<P> {
        let origins = profile.origins(columns);
        let mut out = vec![P::ZERO; columns.len()];
        match &self.matrix.storage {
            Storage::Dense(dense) => {
                dense.correlate(0..residual.len(), Run { columns, origins: &origins }, residual, &mut out)
            }
            Storage::Sparse(sparse) => sparse.correlate(columns, &origins, residual, &mut out),
        }
        for ((out, &column), origin) in out.iter_mut().zip(columns).zip(origins) {
            *out -= sum * (profile.centre[column] - origin);
        }
        out
    }
}
