//! Large matrix products, shared between threads.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, MatRef, Par};

use super::parallel;
use super::simd::has_avx2_only;

/// A product of more multiplications than this is shared between threads.
const SHARED_PRODUCT: usize = 4 << 20;

/// Adds `left' right` to `out`.
pub fn add_rectangle(out: MatMut<f64>, left: MatRef<f64>, right: MatRef<f64>) {
    let (height, width) = (out.nrows(), out.ncols());
    if height * width * left.nrows() < SHARED_PRODUCT || height.max(width) < 512 {
        matmul(out, Accum::Add, left.transpose(), right, 1.0, Par::Seq);
    } else if height > width {
        let half = (height / 2).next_multiple_of(8);
        let (out, left) = (out.split_at_row_mut(half), left.split_at_col(half));
        parallel::join(|| add_rectangle(out.0, left.0, right), || add_rectangle(out.1, left.1, right));
    } else {
        let (out, right) = (out.split_at_col_mut(width / 2), right.split_at_col(width / 2));
        parallel::join(|| add_rectangle(out.0, left, right.0), || add_rectangle(out.1, left, right.1));
    }
}

/// Adds the lower triangle of `block' block` to `out`. Entries above the diagonal may change too.
pub fn add_triangle(mut out: MatMut<f64>, block: MatRef<f64>) {
    let size = out.nrows();
    if size < 384 && has_avx2_only() {
        // With AVX2, faer's best kernel is twelve rows high, and its triangular product often takes a lower one.
        for end in (1..=size).rev().step_by(12) {
            let top = end.saturating_sub(12);
            let strip = out.as_mut().submatrix_mut(top, 0, end - top, end);
            add_rectangle(strip, block.subcols(top, end - top), block.subcols(0, end));
        }
    } else if size < 384 {
        let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        triangular::matmul(out, lower, Accum::Add, block.transpose(), full, block, full, 1.0, Par::Seq);
    } else {
        let half = (size / 2).next_multiple_of(8);
        let ((top, _, corner, bottom), (early, late)) = (out.split_at_mut(half, half), block.split_at_col(half));
        parallel::join(
            || add_rectangle(corner, late, early),
            || parallel::join(|| add_triangle(top, early), || add_triangle(bottom, late)),
        );
    }
}
