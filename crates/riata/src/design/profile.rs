//! The first pass over a matrix: each column's mean, variance and product with a residual.

use std::ops::Range;

use super::dense::{Dense, Order, Value, each_precision, widen};
use super::matrix::{Matrix, Storage};
use crate::error::{Error, Result};
use crate::numeric::kernels::add_into;
use crate::numeric::parallel;
use crate::numeric::simd::{Octet, Pack, vectorized};
use crate::watch::Watch;

/// A mean within this many standard deviations of zero is taken off after a product, at a cost of three bits at most.
const NEAR: f64 = 8.0;
/// Variances must stay between these, so that products of two of them can be formed.
const VARIANCES: Range<f64> = 1e-200..1e200;

/// The columns on one weighting of the rows. Without an intercept the centres are zero.
#[derive(Default)]
pub struct Profile {
    pub centred: bool,
    pub centre: Vec<f64>,
    /// The weighted mean square about the centre: exactly zero for a constant column.
    pub variance: Vec<f64>,
    /// The product of the centred column with the residual.
    pub gradient: Vec<f64>,
}

/// Sums of `w d`, `w d^2` and `r d`, where `d` is a column less some shift.
#[derive(Default)]
struct Sums([Vec<f64>; 3]);

impl Profile {
    /// `weights` sum to 1, and with `centred` the residual sums to 0.
    pub fn new(matrix: &Matrix, weights: &[f64], residual: &[f64], centred: bool, watch: &Watch) -> Result<Self> {
        let (rows, columns) = (matrix.rows(), matrix.columns());
        let anchor = weights.iter().position(|&weight| weight > 0.0).unwrap_or(0);
        let mut shifts = vec![0.0; columns];
        if centred && !matrix.is_sparse() {
            matrix.copy_columns(anchor..anchor + 1, &(0..columns).collect::<Vec<_>>(), &mut shifts, 1);
        }
        let sums = |rows: Range<usize>, columns: Range<usize>| {
            let mut sums = Sums(std::array::from_fn(|_| vec![0.0; columns.len()]));
            match &matrix.storage {
                _ if watch.cancelled() => {}
                Storage::Dense(dense) => sums.add_dense(dense, rows, columns, &shifts, weights, residual),
                Storage::Sparse(_) => columns
                    .enumerate()
                    .for_each(|(at, column)| sums.set(at, column_sums(matrix, column, 0.0, weights, residual))),
            }
            sums
        };
        let Sums([mut centre, mut variance, mut gradient]) = if rows > columns && !matrix.is_sparse() {
            let add = |sums: &mut Sums, other: Sums| sums.0.iter_mut().zip(other.0).for_each(|(a, b)| add_into(a, &b));
            parallel::reduce(0..rows, parallel::grain(columns).clamp(512, 1024), &|rows| sums(rows, 0..columns), &add)
        } else {
            let append = |sums: &mut Sums, other: Sums| sums.0.iter_mut().zip(other.0).for_each(|(a, b)| a.extend(b));
            let grain = parallel::grain(matrix.entries() / columns.max(1) + 4).max(64);
            parallel::reduce(0..columns, grain, &|columns| sums(0..rows, columns), &append)
        };
        watch.check()?;

        let residual_sum = f64::total(residual);
        for column in 0..columns {
            let (mut shift, mut sums) = (shifts[column], [centre[column], variance[column], gradient[column]]);
            // A shift far from the mean loses digits. A value of the column settles whether it is constant, and
            // the mean then settles the rest.
            for attempt in 0..2 {
                if centred && sums[0] * sums[0] > 0.99 * sums[1] {
                    let own_value = || matrix.column(column, anchor..anchor + 1, &mut Vec::new()).get(0);
                    shift = if attempt == 0 && matrix.is_sparse() { own_value() } else { shift + sums[0] };
                    sums = column_sums(matrix, column, shift, weights, residual);
                }
            }
            let mean = if centred { sums[0] } else { 0.0 };
            centre[column] = shift + mean;
            variance[column] = sums[1] - mean * mean;
            gradient[column] = sums[2] - mean * residual_sum;
        }
        let profile = Self { centred, centre, variance, gradient };
        profile.check(|column| matrix.check_column(column))?;
        Ok(profile)
    }

    /// Any NaN or infinity in a column has reached its variance; `locate` finds where it came from.
    pub fn check(&self, locate: impl Fn(usize) -> Result<()>) -> Result<()> {
        for (column, (&variance, &gradient)) in self.variance.iter().zip(&self.gradient).enumerate() {
            if !(VARIANCES.contains(&variance) || (variance == 0.0 && gradient == 0.0)) {
                locate(column)?;
                let size = if variance < 1.0 { "varies by less than 1e-100" } else { "has values beyond 1e100" };
                return Err(Error::Column { column, problem: format!("{size}: rescale it") });
            }
        }
        Ok(())
    }

    /// What to subtract from a column before multiplying it: its centre if that is far out, otherwise nothing.
    pub fn origin(&self, column: usize) -> f64 {
        let centre = self.centre[column];
        if centre * centre > NEAR * NEAR * self.variance[column] { centre } else { 0.0 }
    }

    pub fn origins(&self, columns: &[usize]) -> Vec<f64> {
        columns.iter().map(|&column| self.origin(column)).collect()
    }
}

fn column_sums(matrix: &Matrix, column: usize, shift: f64, weights: &[f64], residual: &[f64]) -> [f64; 3] {
    let mut sums = [0.0; 3];
    matrix.visit_column(column, shift, |row, value| accumulate(&mut sums, value, weights[row], residual[row]));
    sums
}

#[inline(always)]
fn accumulate<P: Pack>(sums: &mut [P; 3], value: P, weight: P, residual: P) {
    sums[0] += weight * value;
    sums[1] += weight * value * value;
    sums[2] += residual * value;
}

impl Sums {
    #[inline(always)]
    fn set(&mut self, at: usize, sums: [f64; 3]) {
        [self.0[0][at], self.0[1][at], self.0[2][at]] = sums;
    }

    fn add_dense(
        &mut self,
        dense: &Dense,
        rows: Range<usize>,
        columns: Range<usize>,
        shifts: &[f64],
        weights: &[f64],
        residual: &[f64],
    ) {
        let (shifts, weights, residual) = (&shifts[columns.clone()], &weights[rows.clone()], &residual[rows.clone()]);
        vectorized!(|_| each_precision!(dense.values, |values| match dense.order {
            Order::ColumnMajor => {
                for (at, column) in columns.enumerate() {
                    self.set(
                        at,
                        along_column(&values[column * dense.stride..][rows.clone()], shifts[at], weights, residual),
                    );
                }
            }
            Order::RowMajor => {
                let line = |row: usize| &values[(rows.start + row) * dense.stride..][columns.clone()];
                for row in (0..rows.len() / 4).map(|block| 4 * block) {
                    let lines = [line(row), line(row + 1), line(row + 2), line(row + 3)];
                    self.add_rows(lines, shifts, &weights[row..], &residual[row..]);
                }
                for row in rows.len() / 4 * 4..rows.len() {
                    self.add_rows([line(row)], shifts, &weights[row..], &residual[row..]);
                }
            }
        }))
    }

    #[inline(always)]
    fn add_rows<T: Value, const N: usize>(
        &mut self,
        mut rows: [&[T]; N],
        shifts: &[f64],
        weights: &[f64],
        residual: &[f64],
    ) {
        let [first, second, product] = &mut self.0;
        let (first, second, product) =
            (&mut first[..shifts.len()], &mut second[..shifts.len()], &mut product[..shifts.len()]);
        let mut factors = [(0.0, 0.0); N];
        for k in 0..N {
            (rows[k], factors[k]) = (&rows[k][..shifts.len()], (weights[k], residual[k]));
        }
        for at in 0..shifts.len() {
            let mut sums = [first[at], second[at], product[at]];
            for (row, (weight, residual)) in rows.iter().zip(factors) {
                accumulate(&mut sums, widen(row[at]) - shifts[at], weight, residual);
            }
            [first[at], second[at], product[at]] = sums;
        }
    }
}

#[inline(always)]
fn along_column<T: Value>(values: &[T], shift: f64, weights: &[f64], residual: &[f64]) -> [f64; 3] {
    let (values, weights, residual) = (values.as_chunks::<8>(), weights.as_chunks::<8>(), residual.as_chunks::<8>());
    let mut wide = [Octet::ZERO; 3];
    for ((values, &weights), &residual) in values.0.iter().zip(weights.0).zip(residual.0) {
        accumulate(&mut wide, Octet::from_fn(|lane| widen(values[lane]) - shift), Octet(weights), Octet(residual));
    }
    // Without the barrier the compiler splits the vectors up to suit the final additions.
    let wide = std::hint::black_box(wide);
    let mut sums = [f64::total(&wide[0].0), f64::total(&wide[1].0), f64::total(&wide[2].0)];
    for ((&value, &weight), &residual) in values.1.iter().zip(weights.1).zip(residual.1) {
        accumulate(&mut sums, widen(value) - shift, weight, residual);
    }
    sums
}
