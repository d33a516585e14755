//! Products of rows with rows, which on wide data are fewer than those of columns with columns.

use faer::{Mat, MatRef};

use super::Design;
use crate::numeric::buffer::padded;
use crate::numeric::kernels::dot;
use crate::numeric::parallel;
use crate::numeric::products::add_triangle;
use crate::numeric::simd::vectorized;

/// Columns per product.
const BAND: usize = 256;

impl Design<'_> {
    /// The lower triangle of `Z Z'`, where `Z` has these columns, each times its stretch and if `centred` less its
    /// weighted mean, with each row times the root of its weight. The weights sum to 1.
    pub fn kernel(&self, columns: &[usize], stretches: &[f64], weights: &[f64], centred: bool) -> Mat<f64> {
        let (rows, stride) = (weights.len(), padded(weights.len()));
        let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
        let piece = |part: std::ops::Range<usize>| {
            let (mut kernel, mut band) = (Mat::zeros(rows, rows), vec![0.0; stride * BAND]);
            let bands = columns[part.clone()].chunks(BAND).zip(stretches[part].chunks(BAND));
            for (columns, stretches) in bands.take_while(|_| !self.watch.cancelled()) {
                self.matrix.copy_columns(0..rows, columns, &mut band, stride);
                vectorized!(|simd| {
                    for (column, stretch) in band.chunks_mut(stride).zip(stretches) {
                        let mean = if centred { dot(simd, weights, column) } else { 0.0 };
                        column
                            .iter_mut()
                            .zip(&roots)
                            .for_each(|(value, root)| *value = (*value - mean) * stretch * root);
                    }
                });
                let block = MatRef::from_column_major_slice(&band, stride, BAND).submatrix(0, 0, rows, columns.len());
                add_triangle(kernel.as_mut(), block.transpose());
            }
            kernel
        };
        parallel::reduce(0..columns.len(), (8 * rows).max(4 * BAND), &piece, &|ours, theirs| *ours += theirs)
    }
}
