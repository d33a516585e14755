//! A copy of a dense matrix in one byte per value, for finding the few columns that need an exact look.
//!
//! Scanning it moves an eighth of the memory and does sixteen residuals at once in single precision. By the
//! Cauchy-Schwarz inequality a product is off by at most the length of the column's rounding error times the length
//! of the residual, and every [`Reach`] is widened by that.

use pulp::Simd;

use super::dense::{Order, Values, each_precision, widen};
use super::{Matrix, Profile, Reach, Value};
use crate::numeric::buffer::{Buffer, padded};
use crate::numeric::kernels::BLOCK;
use crate::numeric::parallel;
use crate::numeric::simd::{Octet, Pack, larger, smaller, vectorized};
use crate::watch::Watch;

const LANES: usize = 16;
const TOP_LEVEL: f64 = 127.0;
/// Rows that are converted to single precision at a time.
const STAGE: usize = 256;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Singles([f32; LANES]);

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
        // Spare lanes repeat the last, and all are scaled together into the range of single precision.
        let source = |lane: usize| {
            let lane = lane.min(residuals.len() * P::LANES - 1);
            (lane / P::LANES, lane % P::LANES)
        };
        let largest = |sum: fn(&[P]) -> P| {
            residuals.iter().flat_map(|residual| sum(residual).lanes().to_vec()).map(f64::abs).fold(0.0, f64::max)
        };
        let length = largest(|residual| residual.iter().fold(P::ZERO, |sum, &value| sum + value * value)).sqrt();
        let unit = if length > 0.0 { length.recip() } else { 0.0 };
        let singles: Vec<Singles> = (0..self.rows)
            .map(|row| {
                Singles(std::array::from_fn(|lane| (residuals[source(lane).0][row].lane(source(lane).1) * unit) as f32))
            })
            .collect();
        let sums: Vec<P> = residuals.iter().map(|residual| P::total(residual)).collect();
        let sums: [f64; LANES] = std::array::from_fn(|lane| sums[source(lane).0].lane(source(lane).1));
        let (sum_low, sum_high) = (sums.into_iter().fold(sums[0], smaller), sums.into_iter().fold(sums[0], larger));
        // No sum in single precision passes through more roundings than this.
        let roundings = (STAGE + self.rows / STAGE + 4) as f64;
        let noise = roundings * f64::from(f32::EPSILON) * TOP_LEVEL * (self.rows as f64).sqrt();

        let mut reach = vec![Reach::default(); self.scales.len()];
        parallel::fill(&mut reach, 1, parallel::grain(self.rows), |columns, reach| {
            if watch.cancelled() {
                return;
            }
            let mut stage = [[0.0; STAGE]; BLOCK];
            vectorized!(|simd| {
                for (first, reach) in columns.step_by(BLOCK).zip(reach.chunks_mut(BLOCK)) {
                    let products = self.block_products(simd, first, &singles, &mut stage);
                    for ((column, reach), product) in (first..).zip(reach).zip(&products) {
                        let Scale { middle, step, error } = self.scales[column];
                        let (factor, drift) = (step * length, middle - profile.centre[column]);
                        let margin = (error + noise * step) * length;
                        let (low, high) = extremes(simd, product);
                        *reach = Reach {
                            high: high * factor + larger(drift * sum_low, drift * sum_high) + margin,
                            low: low * factor + smaller(drift * sum_low, drift * sum_high) - margin,
                            first: f64::from(product.0[0]) * factor + drift * sums[0],
                            last: f64::from(product.0[LANES - 1]) * factor + drift * sums[LANES - 1],
                        };
                    }
                }
            })
        });
        reach
    }

    #[inline(always)]
    fn block_products<S: Simd>(
        &self,
        simd: S,
        first: usize,
        residuals: &[Singles],
        stage: &mut [[f32; STAGE]; BLOCK],
    ) -> [Singles; BLOCK] {
        let mut out = [Singles([0.0; LANES]); BLOCK];
        for (start, residuals) in (0..).step_by(STAGE).zip(residuals.chunks(STAGE)) {
            for (k, stage) in stage.iter_mut().enumerate() {
                let levels = &self.levels[(first + k).min(self.scales.len() - 1) * self.rows + start..];
                // Whole vectors, running on into the next column where there is one, leave no slow remainder.
                let count = residuals.len().next_multiple_of(64).min(levels.len());
                for (single, &level) in stage.iter_mut().zip(&levels[..count]) {
                    *single = f32::from(level);
                }
            }
            for part in 0..LANES / S::F32_LANES {
                let mut sums = [simd.splat_f32s(0.0); BLOCK];
                for (row, residual) in (0..STAGE).zip(residuals) {
                    let residual = S::as_simd_f32s(&residual.0).0[part];
                    for k in 0..BLOCK {
                        sums[k] = simd.mul_add_e_f32s(simd.splat_f32s(stage[k][row]), residual, sums[k]);
                    }
                }
                for k in 0..BLOCK {
                    let total = &mut S::as_mut_simd_f32s(&mut out[k].0).0[part];
                    *total = simd.add_f32s(*total, sums[k]);
                }
            }
        }
        out
    }
}

#[inline(always)]
fn extremes<S: Simd>(simd: S, values: &Singles) -> (f64, f64) {
    let parts = S::as_simd_f32s(&values.0).0;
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
