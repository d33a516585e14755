//! One pass over the rows that yields their moments, for all rows together or for each fold.

use std::ops::Range;

use pulp::Simd;

use super::Moments;
use crate::design::{Matrix, Order, Picks, Values};
use crate::numeric::buffer::Grid;
use crate::numeric::kernels::dot;
use crate::numeric::parallel;
use crate::numeric::products::{add_rectangle, add_triangle};
use crate::numeric::simd::vectorized;
use crate::watch::Watch;

/// Rows per product: deep enough to hide the reading and writing of its result.
const DEPTH: usize = 256;
/// Values per tile that still leave room in the second-level cache.
const TILE_VALUES: usize = 32 << 10;

/// Which moments to take.
pub struct Survey<'a> {
    pub matrix: &'a Matrix<'a>,
    pub columns: &'a [usize],
    /// One more column, after the others.
    pub target: Option<&'a [f64]>,
    /// Products are taken with the columns from this position on.
    pub first: usize,
    pub weights: &'a [f64],
    pub watch: &'a Watch,
}

/// The rows of one fold within a tile. They are followed there by one spare row, which carries the change of mean,
/// so that a single product both adds the rows and merges them.
#[derive(Default)]
struct Segment {
    /// Counted from the tile's first row of the matrix.
    rows: Vec<usize>,
    /// Where the segment starts in the tile.
    place: usize,
    weight: f64,
    /// Each row's share of `weight`, and the root of its own weight.
    shares: Vec<f64>,
    roots: Vec<f64>,
}

impl Segment {
    /// Moves a column's mean to take in this segment's, and gives the value for the spare row.
    #[inline(always)]
    fn merge_mean(&self, mean: f64, shift: &mut f64, (share, root): (f64, f64)) -> f64 {
        let apart = mean - *shift;
        *shift += share * apart;
        apart * root
    }

    fn merge_factors(&self, earlier_weight: f64) -> (f64, f64) {
        let share = self.weight / (earlier_weight + self.weight);
        (share, (earlier_weight * share).sqrt())
    }
}

impl Survey<'_> {
    fn width(&self) -> usize {
        self.columns.len() + usize::from(self.target.is_some())
    }

    pub fn whole(&self) -> Moments {
        self.by_fold(1, &|_| 0).swap_remove(0)
    }

    pub fn by_fold(&self, folds: usize, fold_of: &(impl Fn(usize) -> usize + Sync)) -> Vec<Moments> {
        if let Some(moments) = self.by_fold_sparsely(folds, fold_of) {
            return moments;
        }
        let (rows, width) = (self.matrix.rows(), self.width());
        // Each piece of rows has moments of its own to clear and merge, which its rows must outweigh.
        let grain = parallel::grain(width * (width - self.first) / 32 + width)
            .max(folds * DEPTH.max(2 * (width - self.first)))
            .max(rows / 32);
        let merge =
            |ours: &mut Vec<Moments>, theirs: Vec<Moments>| ours.iter_mut().zip(&theirs).for_each(|(a, b)| a.merge(b));
        parallel::reduce(0..rows, grain, &|rows| self.piece(rows, folds, fold_of), &merge)
    }

    fn piece(&self, rows: Range<usize>, folds: usize, fold_of: &impl Fn(usize) -> usize) -> Vec<Moments> {
        let (width, order) = (self.width(), self.matrix.order());
        let mut moments: Vec<Moments> = (0..folds).map(|_| Moments::empty(width, self.first)).collect();
        // Columns are read in runs as long as the tile is high, and short runs arrive slowly.
        let depth = if order == Order::ColumnMajor { 2 * DEPTH - 1 } else { DEPTH };
        let most = (TILE_VALUES / width.max(1)).min(4096).max(depth.max(folds.min(32) * DEPTH / 2));
        let height = rows.len().div_ceil(rows.len().div_ceil(most).max(1)).max(1);
        let mut tile = match order {
            Order::ColumnMajor => Grid::zeroed(height + folds, width),
            Order::RowMajor => Grid::zeroed(width, height + folds),
        };
        let mut segments: Vec<Segment> = (0..folds).map(|_| Segment::default()).collect();
        for start in rows.clone().step_by(height).take_while(|_| !self.watch.cancelled()) {
            let rows = start..rows.end.min(start + height);
            self.deal(rows.clone(), fold_of, &mut segments);
            if order == Order::ColumnMajor {
                vectorized!(|simd| self.load_columns(simd, rows.clone(), &segments, &mut moments, &mut tile));
            }
            for (segment, moments) in segments.iter().zip(&mut moments).filter(|(segment, _)| segment.weight > 0.0) {
                let block = match order {
                    Order::ColumnMajor => tile.view().subrows(segment.place, segment.rows.len() + 1),
                    Order::RowMajor => {
                        vectorized!(|_| self.load_rows(start, segment, moments, &mut tile));
                        tile.view().transpose().subrows(0, segment.rows.len() + 1)
                    }
                };
                let (earlier, fresh) = block.split_at_col(self.first);
                let (rectangle, triangle) = moments.products.view_mut().split_at_row_mut(self.first);
                add_rectangle(rectangle, earlier, fresh);
                add_triangle(triangle, fresh);
                moments.weight += segment.weight;
            }
        }
        moments
    }

    fn deal(&self, rows: Range<usize>, fold_of: &impl Fn(usize) -> usize, segments: &mut [Segment]) {
        for segment in segments.iter_mut() {
            segment.rows.clear();
            segment.shares.clear();
        }
        for row in rows.clone().filter(|&row| self.weights[row] > 0.0) {
            let segment = &mut segments[fold_of(row)];
            segment.rows.push(row - rows.start);
            segment.shares.push(self.weights[row]);
        }
        let mut place = 0;
        for segment in segments {
            segment.place = place;
            place += segment.rows.len() + 1;
            segment.weight = segment.shares.iter().sum();
            segment.roots.clear();
            segment.roots.extend(segment.shares.iter().map(|weight| weight.sqrt()));
            segment.shares.iter_mut().for_each(|share| *share /= segment.weight);
        }
    }

    /// Fills a column-major tile for all folds at once, so that each column of the matrix is read once.
    #[inline(always)]
    fn load_columns(
        &self,
        simd: impl Simd,
        rows: Range<usize>,
        segments: &[Segment],
        moments: &mut [Moments],
        tile: &mut Grid,
    ) {
        let plans: Vec<_> = segments
            .iter()
            .zip(&*moments)
            .map(|(s, moments)| (Picks::of(&s.rows), s.merge_factors(moments.weight)))
            .collect();
        let mut scratch = Vec::new();
        for at in 0..self.width() {
            let values = match self.columns.get(at) {
                Some(&column) => self.matrix.column(column, rows.clone(), &mut scratch),
                None => Values::Double(&self.target.unwrap_or_default()[rows.clone()]),
            };
            for ((segment, &(picks, factors)), moments) in segments.iter().zip(&plans).zip(&mut *moments) {
                let Some(&first_row) = segment.rows.first() else { continue };
                if moments.weight == 0.0 {
                    moments.origin[at] = values.get(first_row);
                }
                let (out, spare) = tile.column_mut(at)[segment.place..].split_at_mut(segment.rows.len());
                values.pick(picks, moments.origin[at], out);
                let mean = dot(simd, out, &segment.shares);
                for (out, root) in out.iter_mut().zip(&segment.roots) {
                    *out = (*out - mean) * root;
                }
                spare[0] = segment.merge_mean(mean, &mut moments.shift[at], factors);
            }
        }
    }

    /// Fills a row-major tile for one fold.
    #[inline(always)]
    fn load_rows(&self, start: usize, segment: &Segment, moments: &mut Moments, tile: &mut Grid) {
        let picks = Picks::of(self.columns);
        let mut means = vec![0.0; self.width()];
        for (at, (&row, &share)) in segment.rows.iter().zip(&segment.shares).enumerate() {
            let out = tile.column_mut(at);
            if let Some(values) = self.matrix.row(start + row) {
                values.pick(picks, 0.0, &mut out[..self.columns.len()]);
            }
            if let Some(target) = self.target {
                out[self.columns.len()] = target[start + row];
            }
            if at == 0 && moments.weight == 0.0 {
                moments.origin.copy_from_slice(out);
            }
            for ((mean, value), origin) in means.iter_mut().zip(&*out).zip(&moments.origin) {
                *mean += share * (value - origin);
            }
        }
        for (at, &root) in segment.roots.iter().enumerate() {
            for ((out, mean), origin) in tile.column_mut(at).iter_mut().zip(&means).zip(&moments.origin) {
                *out = (*out - origin - mean) * root;
            }
        }
        let factors = segment.merge_factors(moments.weight);
        for ((spare, &mean), shift) in
            tile.column_mut(segment.rows.len()).iter_mut().zip(&means).zip(&mut moments.shift)
        {
            *spare = segment.merge_mean(mean, shift, factors);
        }
    }
}
