//! A copy of a dense matrix in one byte per value, for finding the few columns that need an exact look.
//!
//! Scanning it moves an eighth of the memory and does sixteen residuals at once in 16-bit integers. By the
//! Cauchy-Schwarz inequality a product is off by at most the length of the column's rounding error times the length
//! of the residual, plus the like for the residual's rounding, and every [`Reach`] is widened by that.

use super::dense::{Order, Values, each_precision, widen};
use super::{Matrix, Profile, Reach, Value};
use crate::numeric::buffer::{Buffer, padded};
use crate::numeric::parallel;
use crate::numeric::simd::{Extended, Octet, Pack, larger, smaller, vectorized};
use crate::watch::Watch;

const LANES: usize = 16;
const TOP_LEVEL: f64 = 127.0;
/// Columns that share each load of the residuals.
const BLOCK: usize = 4;
/// Pairs of rows whose products fit a 32-bit sum.
const STAGE: usize = 256;

/// Two rows of every residual.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Pairs([[i16; 2]; LANES]);

/// A column is `middle + step * level`, to within a vector of length `error`.
#[derive(Clone, Copy, Default)]
struct Scale {
    middle: f64,
    step: f64,
    error: f64,
}

pub struct Narrow {
    rows: usize,
    levels: Buffer<i8>,
    scales: Vec<Scale>,
}

impl Narrow {
    /// Making the copy costs about three exact scans of eight residuals, and it saves three quarters of each.
    pub const WORTH_PRODUCTS: usize = 32;

    pub fn new(matrix: &Matrix, watch: &Watch) -> Self {
        let (rows, columns) = (matrix.rows(), matrix.columns());
        let (mut levels, mut scales) = (Buffer::zeroed(rows * columns), vec![Scale::default(); columns]);
        let width = parallel::grain(4 * rows).clamp(16, 256);
        let pieces = levels.chunks_mut(rows * width).zip(scales.chunks_mut(width)).enumerate().collect();
        parallel::map(pieces, |(index, (levels, scales))| {
            if watch.cancelled() {
                return;
            }
            let (first, stride) = (index * width, padded(rows));
            let mut scratch = Vec::new();
            let transposed = matrix.order() == Order::RowMajor;
            if transposed {
                scratch.resize(stride * scales.len(), 0.0);
                matrix.copy_columns(0..rows, &(first..first + scales.len()).collect::<Vec<_>>(), &mut scratch, stride);
            }
            for (at, (levels, scale)) in levels.chunks_mut(rows).zip(scales).enumerate() {
                let values = match transposed {
                    true => Values::Double(&scratch[at * stride..][..rows]),
                    false => matrix.column(first + at, 0..rows, &mut scratch),
                };
                *scale = vectorized!(|_| each_precision!(values, |values| quantise(values, levels)));
            }
        });
        Self { rows, levels, scales }
    }

    pub fn scan<P: Pack>(&self, profile: &Profile, residuals: &[Vec<P>], watch: &Watch) -> Vec<Reach> {
        // Spare lanes repeat the last, and all are scaled together into the range of the integers.
        let source = |lane: usize| {
            let lane = lane.min(residuals.len() * P::LANES - 1);
            (lane / P::LANES, lane % P::LANES)
        };
        let squares = residuals.iter().map(|residual| residual.iter().fold(P::ZERO, |sum, &value| sum + value * value));
        let length = squares.flat_map(|squares| squares.lanes().to_vec()).fold(0.0, f64::max).sqrt();
        let largest =
            residuals.iter().flatten().flat_map(P::lanes).fold(0.0, |largest, value| larger(largest, value.abs()));
        let unit = largest / f64::from(i16::MAX);
        let per_unit = if unit > 0.0 { unit.recip() } else { 0.0 };
        let mut pairs = vec![Pairs([[0; 2]; LANES]); self.rows.div_ceil(2)];
        for (lane, (pack, within)) in (0..LANES).map(source).enumerate() {
            for (row, value) in residuals[pack].iter().map(|residual| residual.lane(within) * per_unit).enumerate() {
                pairs[row / 2].0[lane][row % 2] = (value + 0.5f64.copysign(value)) as i16;
            }
        }
        let sums: Vec<P> = residuals.iter().map(|residual| P::total(residual)).collect();
        let sums: [f64; LANES] = std::array::from_fn(|lane| sums[source(lane).0].lane(source(lane).1));
        let (sum_low, sum_high) = (sums.into_iter().fold(sums[0], smaller), sums.into_iter().fold(sums[0], larger));
        // The error in steps from rounding the residuals, and from adding up the stages in single precision.
        let roundings = (self.rows / STAGE + 2) as f64 * f64::from(f32::EPSILON);
        let noise = TOP_LEVEL * (0.51 * unit * self.rows as f64 + roundings * length * (self.rows as f64).sqrt());

        let mut reach = vec![Reach::default(); self.scales.len()];
        parallel::fill(&mut reach, 1, parallel::grain(self.rows), |columns, reach| {
            if watch.cancelled() {
                return;
            }
            let mut stage = [[[0; 2]; STAGE]; BLOCK];
            vectorized!(|simd| {
                for (first, reach) in columns.step_by(BLOCK).zip(reach.chunks_mut(BLOCK)) {
                    let products = self.block_products(simd, first, &pairs, &mut stage);
                    for ((column, reach), product) in (first..).zip(reach).zip(&products) {
                        let Scale { middle, step, error } = self.scales[column];
                        let (factor, drift) = (step * unit, middle - profile.centre[column]);
                        let margin = error * length + noise * step;
                        let (low, high) = extremes(simd, product);
                        *reach = Reach {
                            high: high * factor + larger(drift * sum_low, drift * sum_high) + margin,
                            low: low * factor + smaller(drift * sum_low, drift * sum_high) - margin,
                            first: f64::from(product[0]) * factor + drift * sums[0],
                            last: f64::from(product[LANES - 1]) * factor + drift * sums[LANES - 1],
                        };
                    }
                }
            })
        });
        reach
    }

    #[inline(always)]
    fn block_products(
        &self,
        simd: impl Extended,
        first: usize,
        residuals: &[Pairs],
        stage: &mut [[[i16; 2]; STAGE]; BLOCK],
    ) -> [[f32; LANES]; BLOCK] {
        let mut out = [[0.0; LANES]; BLOCK];
        for (start, residuals) in (0..).step_by(2 * STAGE).zip(residuals.chunks(STAGE)) {
            for (k, stage) in stage.iter_mut().enumerate() {
                let levels = &self.levels[(first + k).min(self.scales.len() - 1) * self.rows + start..];
                // Whole vectors, running on into the next column where there is one, leave no slow remainder.
                let count = (2 * residuals.len()).next_multiple_of(64).min(levels.len());
                for (wide, &level) in stage.as_flattened_mut().iter_mut().zip(&levels[..count]) {
                    *wide = i16::from(level);
                }
            }
            let mut sums = [[0; LANES]; BLOCK];
            for (pair, residual) in (0..STAGE).zip(residuals) {
                for k in 0..BLOCK {
                    sums[k] = simd.add_pair_products(sums[k], &residual.0, stage[k][pair]);
                }
            }
            for (out, &sum) in out.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
                *out += sum as f32;
            }
        }
        out
    }
}

#[inline(always)]
fn extremes<S: Extended>(simd: S, values: &[f32; LANES]) -> (f64, f64) {
    let parts = S::as_simd_f32s(values).0;
    let (mut low, mut high) = (parts[0], parts[0]);
    for &part in &parts[1..] {
        (low, high) = (simd.min_f32s(low, part), simd.max_f32s(high, part));
    }
    (simd.reduce_min_f32s(low).into(), simd.reduce_max_f32s(high).into())
}

#[inline(always)]
fn quantise<T: Value>(values: &[T], levels: &mut [i8]) -> Scale {
    // Adding 1.5 * 2^52 rounds to an integer, and leaves it in the low bits.
    const ROUNDER: f64 = 6755399441055744.0;

    let (octets, rest) = values.as_chunks::<8>();
    let (mut low, mut high) = (Octet::splat(widen(values[0])), Octet::splat(widen(values[0])));
    for octet in octets {
        low = Octet::from_fn(|lane| smaller(low.0[lane], widen(octet[lane])));
        high = Octet::from_fn(|lane| larger(high.0[lane], widen(octet[lane])));
    }
    let (low, high) = std::hint::black_box((low, high));
    let low = rest.iter().map(|&value| widen(value)).chain(low.0).fold(f64::INFINITY, smaller);
    let high = rest.iter().map(|&value| widen(value)).chain(high.0).fold(f64::NEG_INFINITY, larger);
    let middle = 0.5 * low + 0.5 * high;
    let step = larger(high - middle, middle - low) / TOP_LEVEL;
    let per_step = if step > 0.0 { step.recip() } else { 0.0 };

    // Errors are counted in whole 1/256ths of a step, rounded up, because sums of integers vectorise.
    let mut squares = 0u64;
    for (level, &value) in levels.iter_mut().zip(values) {
        let fine = ((widen(value) - middle) * (256.0 * per_step) + ROUNDER).to_bits() as i32;
        let coarse = fine.wrapping_add(128) >> 8;
        *level = coarse as i8;
        let error = fine.wrapping_sub(coarse << 8).unsigned_abs() + 1;
        squares += u64::from(error * error);
    }
    Scale { middle, step, error: step * (squares as f64).sqrt() / 256.0 }
}
