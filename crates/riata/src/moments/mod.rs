//! Weighted means and centred cross-products, which merge without loss of precision.

mod sparse;
mod summary;
mod survey;

pub use summary::Summary;
pub(crate) use survey::Survey;

use crate::numeric::buffer::Grid;
use crate::numeric::kernels::{Plain, axpys};
use crate::numeric::simd::{Pack, vectorized};

/// The moments of some columns over some rows.
#[derive(Clone)]
pub(crate) struct Moments {
    weight: f64,
    /// A mean is `origin + shift`. The origin is a value of the column, so a constant column is exactly zero
    /// everywhere else, and a huge mean costs no digits.
    origin: Vec<f64>,
    shift: Vec<f64>,
    /// Sums of weighted products about the means, of every column with those from `first` on. Only the part on and
    /// below the diagonal is kept up.
    products: Grid,
    first: usize,
}

impl Moments {
    pub fn empty(width: usize, first: usize) -> Self {
        let products = Grid::zeroed(width, width - first);
        Self { weight: 0.0, origin: vec![0.0; width], shift: vec![0.0; width], products, first }
    }

    pub fn width(&self) -> usize {
        self.origin.len()
    }

    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// A column's mean less `reference`.
    pub fn mean_above(&self, column: usize, reference: f64) -> f64 {
        (self.origin[column] - reference) + self.shift[column]
    }

    pub fn into_products(self) -> Grid {
        self.products
    }

    /// Takes in the moments of other rows (Chan, Golub and LeVeque 1979).
    pub fn merge(&mut self, other: &Self) {
        if other.weight == 0.0 {
            return;
        }
        if self.weight == 0.0 {
            self.origin.clone_from(&other.origin);
        }
        let apart: Vec<f64> = (0..self.width()).map(|j| other.mean_above(j, self.origin[j]) - self.shift[j]).collect();
        let share = other.weight / (self.weight + other.weight);
        vectorized!(|_| {
            for column in 0..self.products.columns() {
                let factor = apart[self.first + column] * self.weight * share;
                let from = if self.first == 0 { column } else { 0 };
                let (ours, theirs) =
                    (&mut self.products.column_mut(column)[from..], &other.products.column(column)[from..]);
                for ((ours, theirs), apart) in ours.iter_mut().zip(theirs).zip(&apart[from..]) {
                    *ours += theirs + factor * apart;
                }
            }
        });
        for (shift, apart) in self.shift.iter_mut().zip(apart) {
            *shift += share * apart;
        }
        self.weight += other.weight;
    }

    /// The sum of several sets of moments of `width` columns.
    pub fn pooled<'a>(width: usize, parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::empty(width, 0);
        parts.into_iter().for_each(|part| sum.merge(part));
        sum
    }

    /// The centres, and the whole matrix of mean products about them. Unless `centred`, the centres are zero.
    pub fn into_covariance(mut self, centred: bool) -> (Vec<f64>, Grid) {
        let (width, scale) = (self.width(), self.weight.recip());
        let means: Vec<f64> = (0..width).map(|column| self.mean_above(column, 0.0)).collect();
        vectorized!(|_| {
            for column in 0..width {
                let factor = if centred { 0.0 } else { means[column] };
                for (product, mean) in self.products.column_mut(column)[column..].iter_mut().zip(&means[column..]) {
                    *product = *product * scale + factor * mean;
                }
            }
        });
        self.products.mirror(0..width, |column| 0..column);
        (if centred { means } else { vec![0.0; width] }, self.products)
    }

    /// The weighted mean square of `constant` plus the columns times `coefficients`.
    pub fn mean_square<P: Pack>(&self, coefficients: &[P], constant: P) -> P {
        let mut square = P::ZERO;
        let mut mean = constant;
        // With only the lower triangle at hand, each band of columns counts the rows below it twice.
        const BAND: usize = 8;
        let mut below = vec![P::ZERO; coefficients.len()];
        for (start, band) in (0..).step_by(BAND).zip(coefficients.chunks(BAND)) {
            let end = start + band.len();
            axpys(&Plain(|k| &self.products.column(start + k)[end..]), band, &mut below[end..]);
            for (column, &beta) in (start..).zip(band).filter(|(_, beta)| !beta.is_zero()) {
                let products = self.products.column(column);
                let within = (column + 1..end).fold(P::ZERO, |sum, row| sum + coefficients[row] * products[row]);
                square += beta * (beta * products[column] + (within + below[column]) * 2.0);
                mean += beta * self.mean_above(column, 0.0);
            }
        }
        P::from_fn(|lane| (square.lane(lane) / self.weight).max(0.0)) + mean * mean
    }
}
