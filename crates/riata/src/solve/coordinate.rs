//! Coordinate descent on a quadratic model of the loss, with a lambda in each vector lane.
//!
//! Sparse columns seldom overlap, so there a sweep gains as much as a step of conjugate gradients, for a fraction of
//! its cost. Every few sweeps a jump follows to where they are heading (Bertrand and Massias 2021). The unknown is the
//! step from an exact point, so single precision is enough, and that halves the memory which the sweeps wait for.

use bytemuck::Zeroable;

use crate::design::{Column, Compact};
use crate::numeric::buffer::Buffer;
use crate::numeric::parallel;
use crate::numeric::simd::{Octet, Pack, vectorized};
use crate::numeric::singles::Singles;

/// Sweeps between jumps.
const CYCLE: usize = 7;

/// There are `L` lanes. What depends on the rows' curvatures has `C`: for squared error, one serves all.
pub struct Model<'a, const L: usize, const C: usize> {
    columns: &'a Compact,
    /// Each row's share of the curvature.
    shares: Buffer<Singles<C>>,
    pub coordinates: Vec<Coordinate<L, C>>,
    /// The changes of each coordinate in the sweeps since the last jump.
    changes: Vec<[Singles<L>; CYCLE]>,
    /// What the step adds to each row's linear predictor, times the row's share; and the sum of that, which centring
    /// takes off again.
    moved: Buffer<Singles<L>>,
    drift: Singles<L>,
}

/// One coefficient, in the units of its compact column.
#[derive(Clone, Copy, Zeroable)]
pub struct Coordinate<const L: usize, const C: usize> {
    pub step: Singles<L>,
    /// The step that would bring it to zero, and its gradient at the start less the penalty's above and below there.
    pub kink: Singles<L>,
    pub above: Singles<L>,
    pub below: Singles<L>,
    pub ridge: Singles<L>,
    /// The column's mean under the rows' shares, and its mean square about that.
    pub mean: Singles<C>,
    square: Singles<C>,
    pub bounds: (f32, f32),
    /// One over the imbalance that it may be left with.
    pub strictness: f32,
}

impl<'a, const L: usize, const C: usize> Model<'a, L, C> {
    pub fn new(columns: &'a Compact, shares: Buffer<Singles<C>>, centred: bool) -> Self {
        let mut coordinates = vec![Coordinate::zeroed(); columns.centres.len()];
        let grain = parallel::grain(3 * columns.entries() / coordinates.len().max(1) + 10);
        parallel::fill(&mut coordinates, 1, grain, |part, coordinates| {
            let shares = &*shares;
            vectorized!(|_| {
                for (Column(entries), coordinate) in columns.columns().skip(part.start).zip(coordinates) {
                    let (mut sum, mut square) = (Singles::ZERO, Singles::ZERO);
                    // One running sum would lose the end of a long column.
                    for stretch in entries.chunks(1024) {
                        let mut parts = (Singles::ZERO, Singles::ZERO);
                        for &(row, value) in stretch {
                            parts.0 += shares[row as usize] * value;
                            parts.1 += shares[row as usize] * (value * value);
                        }
                        (sum, square) = (sum + parts.0, square + parts.1);
                    }
                    coordinate.mean = if centred { sum } else { Singles::ZERO };
                    // Rounding must not make it too small, or steps would overshoot.
                    coordinate.square = square * 1.0001 - coordinate.mean * coordinate.mean;
                }
            })
        });
        let (changes, moved) = (vec![[Singles::ZERO; CYCLE]; coordinates.len()], Buffer::zeroed(shares.len()));
        Self { columns, shares, coordinates, changes, moved, drift: Singles::ZERO }
    }

    /// Sweeps from a step of zero until the worst imbalance, in allowances, is at most what `goal` makes of the first
    /// sweep's, or `stop` says so of the sweeps taken. Gives their number, and the last imbalance.
    pub fn minimise(&mut self, goal: impl Fn(f64) -> f64, stop: impl Fn(usize) -> bool) -> (usize, f64) {
        self.coordinates.iter_mut().for_each(|coordinate| coordinate.step = Singles::ZERO);
        self.moved.fill(Singles::ZERO);
        self.drift = Singles::ZERO;
        let mut worst = self.sweep(0);
        let (goal, mut sweeps) = (goal(worst), 1);
        while worst > goal && !stop(sweeps) {
            if sweeps % CYCLE == 0 {
                self.jump();
            }
            worst = self.sweep(sweeps % CYCLE);
            sweeps += 1;
        }
        (sweeps, worst)
    }

    /// Only the first sweep of a cycle looks at the coefficients that are zero in every lane.
    fn sweep(&mut self, turn: usize) -> f64 {
        let Self { columns, shares, coordinates, changes, moved, drift } = self;
        let worst = vectorized!(|_| {
            let (shares, moved, mut sum, mut worst) = (&shares[..moved.len()], &mut moved[..], *drift, Singles::ZERO);
            for ((column, coordinate), changes) in columns.columns().zip(coordinates).zip(changes) {
                let Coordinate { step, kink, above, below, mean, square, strictness, .. } = *coordinate;
                if turn > 0 && (step - kink).is_zero() {
                    changes[turn] = Singles::ZERO;
                    continue;
                }
                let bend = coordinate.bend();
                let per_bend = Singles::from_fn(|lane| bend.0[lane].recip());
                let pull = step * square.spread() - column.dot(moved) + sum * mean.spread();
                let (low, high) = coordinate.limits();
                coordinate.step = kink.clamp((above + pull) * per_bend, (below + pull) * per_bend).clamp(low, high);
                let change = coordinate.step - step;
                changes[turn] = change;
                if !change.is_zero() {
                    sum += change * mean.spread();
                    let imbalance = change * bend * strictness;
                    worst = Singles::from_fn(|lane| imbalance.0[lane].abs()).clamp(worst, Singles([f32::MAX; L]));
                    for &(row, value) in column.0 {
                        moved[row as usize] += change * value * shares[row as usize].spread();
                    }
                }
            }
            *drift = sum;
            worst
        });
        worst.0.into_iter().fold(0.0, f32::max).into()
    }

    /// Goes toward the mixture of the cycle's iterates whose changes cancel best, as far as the model falls.
    fn jump(&mut self) {
        let weights = self.jump_weights();
        let Self { columns, shares, coordinates, changes, moved, drift } = self;
        let mut along = Buffer::<Singles<L>>::zeroed(moved.len());
        let (along, moved, shares) = (&mut *along, &mut **moved, &**shares);
        vectorized!(|_| {
            let [mut mean, mut slope, mut bend] = [Singles::<L>::ZERO; 3];
            for ((column, coordinate), changes) in columns.columns().zip(&*coordinates).zip(&mut *changes) {
                let (Coordinate { step, kink, above, below, ridge, .. }, (low, high)) =
                    (*coordinate, coordinate.limits());
                let target = (1..CYCLE).fold(step, |sum, turn| sum - changes[turn] * weights[turn - 1]);
                let by_side = |up: Singles<L>, down: Singles<L>, neither: Singles<L>| {
                    Singles::from_fn(|lane| {
                        if step.0[lane] > kink.0[lane] {
                            up.0[lane]
                        } else if step.0[lane] < kink.0[lane] {
                            down.0[lane]
                        } else {
                            neither.0[lane]
                        }
                    })
                };
                let change = target.clamp(by_side(kink, low, kink), by_side(high, kink, kink)).clamp(low, high) - step;
                changes[0] = change;
                if !change.is_zero() {
                    column.0.iter().for_each(|&(row, value)| along[row as usize] += change * value);
                    mean += change * coordinate.mean.spread();
                    slope += change * (by_side(above, below, below) - ridge * step);
                    bend += change * change * ridge;
                }
            }
            for ((along, &moved), share) in along.iter_mut().zip(&*moved).zip(shares) {
                slope = slope - (*along - mean) * (moved - *drift * share.spread());
                bend += (*along - mean) * (*along - mean) * share.spread();
                *along = *along * share.spread();
            }
            let length = Singles::from_fn(|lane| if bend.0[lane] > 0.0 { slope.0[lane] / bend.0[lane] } else { 0.0 });
            let length = length.clamp(Singles::ZERO, Singles([1.0; L]));
            moved.iter_mut().zip(&*along).for_each(|(moved, &along)| *moved += length * along);
            coordinates
                .iter_mut()
                .zip(&*changes)
                .for_each(|(coordinate, changes)| coordinate.step += length * changes[0]);
            *drift += length * mean;
        });
    }

    /// The least-squares fit of the cycle's last change by the differences of its changes.
    fn jump_weights(&self) -> [Singles<L>; CYCLE - 1] {
        let products = vectorized!(|_| {
            let mut products = [[Singles::<L>::ZERO; CYCLE]; CYCLE - 1];
            for (coordinate, &(mut changes)) in self.coordinates.iter().zip(&self.changes) {
                for turn in 1..CYCLE {
                    changes[turn - 1] = changes[turn] - changes[turn - 1];
                }
                for row in 0..CYCLE - 1 {
                    let weighted = changes[row] * coordinate.square.spread();
                    for column in row..CYCLE {
                        products[row][column] += weighted * changes[column];
                    }
                }
            }
            products
        });
        let mut rows = products.map(|row| row.map(Singles::widen::<Octet>));
        for pivot in 0..CYCLE - 1 {
            let (own, row) = (products[pivot][pivot].widen::<Octet>(), rows[pivot]);
            // A difference that the others all but explain is left out.
            let per_pivot =
                Octet::from_fn(
                    |lane| if row[pivot].0[lane] > 1e-5 * own.0[lane] { row[pivot].0[lane].recip() } else { 0.0 },
                );
            rows[pivot] = row.map(|entry| entry * per_pivot);
            for other in (0..CYCLE - 1).filter(|&other| other != pivot) {
                let factor = if other < pivot { rows[other][pivot] } else { row[other] };
                let scaled = rows[pivot];
                rows[other].iter_mut().zip(scaled).skip(pivot + 1).for_each(|(entry, by)| *entry -= factor * by);
            }
        }
        rows.map(|row| Singles::narrow(row[CYCLE - 1]))
    }
}

impl<const L: usize, const C: usize> Coordinate<L, C> {
    /// The model's second derivative along it.
    #[inline(always)]
    pub fn bend(&self) -> Singles<L> {
        self.square.spread() + self.ridge
    }

    /// The steps that would bring it to its bounds.
    #[inline(always)]
    pub fn limits(&self) -> (Singles<L>, Singles<L>) {
        (self.kink + self.bounds.0, self.kink + self.bounds.1)
    }
}
