//! The moments of a sparse matrix from the pairs of entries that share a row, where those are few.

use super::{Moments, Survey};
use crate::design::{Design, Matrix, Panel, Profile};
use crate::numeric::parallel;

impl Survey<'_> {
    /// The cycles that the moments of all columns take, and whether the sparse way is the cheaper.
    pub fn cycles(matrix: &Matrix, folds: usize) -> (f64, bool) {
        let (rows, entries, pairs) = (matrix.rows() as f64, matrix.entries() as f64, (matrix.columns() as f64).powi(2));
        // A blocked product does five multiplications in a cycle, and half of the pairs.
        let dense = rows * pairs / 10.0;
        let sparse = 4.0 * entries * entries / rows + folds as f64 * (15.0 * entries + 20.0 * rows + 4.0 * pairs);
        if matrix.is_sparse() && sparse < dense { (sparse, true) } else { (dense, false) }
    }

    /// `None` where the dense way is cheaper, or a value is unusable, which that way's caller will report.
    pub(super) fn by_fold_sparsely(
        &self,
        folds: usize,
        fold_of: &(impl Fn(usize) -> usize + Sync),
    ) -> Option<Vec<Moments>> {
        let everything = self.first == 0 && self.columns.iter().copied().eq(0..self.matrix.columns());
        let target = self.target.filter(|_| everything && Self::cycles(self.matrix, folds).1)?;
        let weights = |fold: usize| {
            self.weights
                .iter()
                .enumerate()
                .map(|(row, &weight)| if fold_of(row) == fold { weight } else { 0.0 })
                .collect()
        };
        parallel::map((0..folds).collect(), |fold| self.sparsely(target, weights(fold))).into_iter().collect()
    }

    fn sparsely(&self, target: &[f64], mut shares: Vec<f64>) -> Option<Moments> {
        let (width, weight) = (self.columns.len(), shares.iter().sum::<f64>());
        let mut moments = Moments { weight, ..Moments::empty(width + 1, 0) };
        let Some(anchor) = shares.iter().position(|&share| share > 0.0) else { return Some(moments) };
        shares.iter_mut().for_each(|share| *share /= weight);
        let shift: f64 = target.iter().zip(&shares).map(|(y, share)| share * (y - target[anchor])).sum();
        let apart = || target.iter().map(|y| y - target[anchor] - shift);
        let residual: Vec<f64> = apart().zip(&shares).map(|(apart, share)| apart * share).collect();

        let profile = Profile::new(self.matrix, &shares, &residual, true, self.watch).ok()?;
        let panel = Panel::new(&Design::new(self.matrix, 0, self.watch), self.columns, &profile, &shares, None);
        let block = panel.covariance(&shares, self.columns, 0);
        for column in 0..width {
            let products = block.covariance.column(column).iter().chain([&profile.gradient[column]]);
            moments
                .products
                .column_mut(column)
                .iter_mut()
                .zip(products)
                .skip(column)
                .for_each(|(sum, mean)| *sum = weight * mean);
            // The centre of a column far from zero is rounded, and this is what it lacks.
            moments.shift[column] = if profile.origin(column) == 0.0 { 0.0 } else { block.means[column] };
        }
        moments.products.column_mut(width)[width] =
            weight * apart().zip(&residual).map(|(apart, r)| apart * r).sum::<f64>();
        (moments.origin, moments.shift[width]) = ([&profile.centre[..], &[target[anchor]]].concat(), shift);
        Some(moments)
    }
}
