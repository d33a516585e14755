//! Products of a matrix with one vector or with eight side by side.
//!
//! These read the matrix once, where it lies. A general matrix product would first repack it, which for so few
//! vectors costs as much as the product.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::Simd;

use super::simd::{Pack, vectorized};

/// Lines handled at once: enough independent sums to keep the multipliers busy.
pub const BLOCK: usize = 8;
/// Values of each line that are converted at a time; a block of them fits the first-level cache.
const STAGE: usize = 256;

/// The rows or the columns of a matrix, whichever are contiguous.
pub trait Lines {
    /// The line, if it can be read as it is stored.
    fn borrow(&self, line: usize) -> Option<&[f64]>;

    /// Writes a part of a line that has to be converted or shifted first.
    fn stage(&self, line: usize, part: Range<usize>, out: &mut [f64]);
}

/// Lines that are stored as they are needed.
pub struct Plain<'a, F: Fn(usize) -> &'a [f64]>(pub F);

impl<'a, F: Fn(usize) -> &'a [f64]> Lines for Plain<'a, F> {
    #[inline(always)]
    fn borrow(&self, line: usize) -> Option<&[f64]> {
        Some(self.0(line))
    }

    fn stage(&self, line: usize, part: Range<usize>, out: &mut [f64]) {
        out.copy_from_slice(&self.0(line)[part]);
    }
}

/// Adds to `out[k]` the product of line `k` with `vector`.
pub fn dots<P: Pack>(lines: &impl Lines, vector: &[P], out: &mut [P]) {
    let mut stage = Vec::new();
    vectorized!(|simd| {
        for (index, out) in out.chunks_mut(BLOCK).enumerate() {
            let block = std::array::from_fn(|k| index * BLOCK + k.min(out.len() - 1));
            visit_block(
                lines,
                block,
                vector.len(),
                &mut stage,
                #[inline(always)]
                |part, block| {
                    for (out, sum) in out.iter_mut().zip(dot_block(simd, block, &vector[part])) {
                        *out += sum;
                    }
                },
            );
        }
    })
}

/// Adds to `out` each line times its coefficient. Lines with a coefficient of zero are not read.
pub fn axpys<P: Pack>(lines: &impl Lines, coefficients: &[P], out: &mut [P]) {
    let mut stage = Vec::new();
    vectorized!(|simd| {
        let mut next = 0;
        loop {
            let (mut block, mut factors, mut count) = ([0; BLOCK], [P::ZERO; BLOCK], 0);
            while count < BLOCK && next < coefficients.len() {
                (block[count], factors[count]) = (next, coefficients[next]);
                count += usize::from(!coefficients[next].is_zero());
                next += 1;
            }
            if count == 0 {
                break;
            }
            let first = block[0];
            block[count..].fill(first);
            visit_block(
                lines,
                block,
                out.len(),
                &mut stage,
                #[inline(always)]
                |part, block| axpy_block(simd, block, &factors, &mut out[part]),
            );
        }
    })
}

#[inline(always)]
fn visit_block(
    lines: &impl Lines,
    block: [usize; BLOCK],
    len: usize,
    stage: &mut Vec<f64>,
    mut visit: impl FnMut(Range<usize>, [&[f64]; BLOCK]),
) {
    let mut borrowed = [None; BLOCK];
    for k in 0..BLOCK {
        borrowed[k] = lines.borrow(block[k]);
    }
    let staging = borrowed.contains(&None);
    if staging {
        stage.resize(BLOCK * STAGE, 0.0);
    }
    let mut start = 0;
    while start < len {
        let part = start..if staging { len.min(start + STAGE) } else { len };
        start = part.end;
        let mut parts: [&[f64]; BLOCK] = [&[]; BLOCK];
        let mut places = stage.chunks_exact_mut(STAGE);
        for k in 0..BLOCK {
            if let Some(line) = borrowed[k] {
                parts[k] = &line[part.clone()];
            } else if let Some(place) = places.next() {
                lines.stage(block[k], part.clone(), &mut place[..part.len()]);
                parts[k] = place;
            }
        }
        visit(part, parts);
    }
}

/// The products of eight lines with `vector`.
#[inline(always)]
pub fn dot_block<S: Simd, P: Pack>(simd: S, lines: [&[f64]; BLOCK], vector: &[P]) -> [P; BLOCK] {
    let (mut out, group) = ([P::ZERO; BLOCK], BLOCK / P::LANES.div_ceil(S::F64_LANES));
    for (lines, out) in lines.chunks_exact(group).zip(out.chunks_exact_mut(group)) {
        dot_group(simd, lines, vector, out);
    }
    out
}

/// Takes as many lines as fill eight registers with sums. Inlined into a larger function, those would be spilled.
#[inline(never)]
fn dot_group<S: Simd, P: Pack>(simd: S, lines: &[&[f64]], vector: &[P], out: &mut [P]) {
    vectorized!(@run simd, _, dot_lines(simd, lines, vector, out))
}

#[inline(always)]
fn dot_lines<S: Simd, P: Pack>(simd: S, group: &[&[f64]], vector: &[P], out: &mut [P]) {
    let parts = P::LANES.div_ceil(S::F64_LANES);
    let mut lines: [&[f64]; BLOCK] = [&[]; BLOCK];
    for k in 0..BLOCK / parts {
        lines[k] = &group[k][..vector.len()];
    }
    let mut sums = [simd.splat_f64s(0.0); BLOCK];
    if P::LANES == 1 {
        let (registers, tail) = S::as_simd_f64s(cast_slice(vector));
        let heads = heads::<S>(&lines, registers.len());
        for (i, &values) in registers.iter().enumerate() {
            for k in 0..BLOCK {
                sums[k] = simd.mul_add_e_f64s(heads[k][i], values, sums[k]);
            }
        }
        if !tail.is_empty() {
            let values = simd.partial_load_f64s(tail);
            for k in 0..BLOCK {
                let line = simd.partial_load_f64s(&lines[k][vector.len() - tail.len()..]);
                sums[k] = simd.mul_add_e_f64s(line, values, sums[k]);
            }
        }
        for k in 0..BLOCK {
            out[k] = P::splat(simd.reduce_sum_f64s(sums[k]));
        }
    } else {
        for (i, pack) in vector.iter().enumerate() {
            let values = S::as_simd_f64s(pack.lanes()).0;
            for k in 0..BLOCK {
                sums[k] = simd.mul_add_e_f64s(simd.splat_f64s(lines[k / parts][i]), values[k % parts], sums[k]);
            }
        }
        S::as_mut_simd_f64s(cast_slice_mut(out)).0.copy_from_slice(&sums);
    }
}

/// Adds eight lines, each times its factor, to `out`.
#[inline(never)]
pub fn axpy_block<S: Simd, P: Pack>(simd: S, lines: [&[f64]; BLOCK], factors: &[P; BLOCK], out: &mut [P]) {
    vectorized!(@run simd, _, axpy_lines(simd, lines, factors, out))
}

#[inline(always)]
fn axpy_lines<S: Simd, P: Pack>(simd: S, mut lines: [&[f64]; BLOCK], factors: &[P; BLOCK], out: &mut [P]) {
    let len = out.len();
    for line in &mut lines {
        *line = &line[..len];
    }
    let mut held = [simd.splat_f64s(0.0); BLOCK];
    if P::LANES == 1 {
        for k in 0..BLOCK {
            held[k] = simd.splat_f64s(factors[k].lane(0));
        }
        let (registers, tail) = S::as_mut_simd_f64s(cast_slice_mut(out));
        let heads = heads::<S>(&lines, registers.len());
        for (i, sum) in registers.iter_mut().enumerate() {
            for k in 0..BLOCK {
                *sum = simd.mul_add_e_f64s(heads[k][i], held[k], *sum);
            }
        }
        if !tail.is_empty() {
            let mut sum = simd.partial_load_f64s(tail);
            for k in 0..BLOCK {
                sum = simd.mul_add_e_f64s(simd.partial_load_f64s(&lines[k][len - tail.len()..]), held[k], sum);
            }
            simd.partial_store_f64s(tail, sum);
        }
    } else {
        // As many packs at a time as fill eight registers with sums.
        let parts = P::LANES / S::F64_LANES;
        let (factors, group) = (S::as_simd_f64s(cast_slice(factors)).0, BLOCK / parts);
        let whole = len / group * group;
        for start in (0..whole).step_by(group) {
            let place = S::as_mut_simd_f64s(cast_slice_mut(&mut out[start..start + group])).0;
            held.copy_from_slice(place);
            for k in 0..BLOCK {
                let values = &lines[k][start..start + group];
                for at in 0..BLOCK {
                    held[at] = simd.mul_add_e_f64s(
                        simd.splat_f64s(values[at / parts]),
                        factors[k * parts + at % parts],
                        held[at],
                    );
                }
            }
            place.copy_from_slice(&held);
        }
        for i in whole..len {
            for (part, sum) in S::as_mut_simd_f64s(out[i].lanes_mut()).0.iter_mut().enumerate() {
                for k in 0..BLOCK {
                    *sum = simd.mul_add_e_f64s(simd.splat_f64s(lines[k][i]), factors[k * parts + part], *sum);
                }
            }
        }
    }
}

#[inline(always)]
fn heads<'a, S: Simd>(lines: &[&'a [f64]; BLOCK], len: usize) -> [&'a [S::f64s]; BLOCK] {
    let mut heads: [&[S::f64s]; BLOCK] = [&[]; BLOCK];
    for k in 0..BLOCK {
        heads[k] = &S::as_simd_f64s(lines[k]).0[..len];
    }
    heads
}

/// The product of two vectors.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_tail), (b, b_tail)) = (S::as_simd_f64s(a), S::as_simd_f64s(&b[..a.len()]));
    // Four running sums, so that each addition need not wait for the last.
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [simd.splat_f64s(0.0); 4];
    sums[0] = simd.mul_f64s(simd.partial_load_f64s(a_tail), simd.partial_load_f64s(b_tail));
    for (a, b) in a.iter().zip(b) {
        for k in 0..4 {
            sums[k] = simd.mul_add_e_f64s(a[k], b[k], sums[k]);
        }
    }
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        sums[1] = simd.mul_add_e_f64s(a, b, sums[1]);
    }
    simd.reduce_sum_f64s(simd.add_f64s(simd.add_f64s(sums[0], sums[1]), simd.add_f64s(sums[2], sums[3])))
}

/// As [`dot`], outside vectorised code.
pub fn plain_dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn add_into<P: Pack>(sum: &mut [P], other: &[P]) {
    for (sum, &other) in sum.iter_mut().zip(other) {
        *sum += other;
    }
}
