//! Which columns the next lambdas are likely to need.

use super::working::Working;
use crate::design::Reach;
use crate::numeric::simd::larger;

/// This many of the most likely columns are taken whatever they cost.
const FEWEST: usize = 16;

/// What the last scan saw of every column.
pub struct Forecast {
    /// Gradients are scaled to the last of the scan's lambdas.
    pub reach: Vec<Reach>,
    /// The scan's first and last lambda.
    pub lambdas: (f64, f64),
    /// Whether the scan found columns that its solutions lacked.
    pub failed: bool,
}

impl Forecast {
    /// Adds to the columns that are already `wanted` down to `lambda`, and says whether it took all that can move.
    ///
    /// Columns that are expected to enter may double the cost of the working set. Spare ones are bought until they
    /// cost as much as the `waste` that a missing one would cause. `daring` multiplies both limits.
    pub fn choose(
        &self,
        working: &Working,
        lambda: f64,
        price: impl Fn(usize, usize) -> f64,
        waste: f64,
        daring: usize,
        wanted: &mut [bool],
    ) -> bool {
        let (problem, design) = (working.problem, working.rows.design);
        let (first, last) = self.lambdas;
        let onward = if first > last { ((last - lambda) / (first - last)).min(2.0) } else { 0.0 };
        let (back, ahead, per_unit) = (first / last, lambda / last, problem.unit().max(f64::MIN_POSITIVE).recip());
        // How far each column is from entering, in its own standard deviations.
        let mut ranked: Vec<(f32, u32)> = Vec::with_capacity(wanted.len());
        let (mut held, mut held_entries) = (0, 0);
        for (column, (term, reach)) in problem.terms.iter().zip(&self.reach).enumerate() {
            if wanted[column] || term.rest() != 0.0 || (term.can_move() && term.l1 * lambda == 0.0) {
                wanted[column] = true;
                (held, held_entries) = (held + 1, held_entries + design.matrix.column_entries(column));
            } else if term.can_move() {
                // Gradients move in straight lines between changes of the active set.
                let forecast = reach.last + onward * (reach.last - reach.first * back);
                let seen = if self.failed { term.push(reach.low, reach.high) * ahead } else { f64::NEG_INFINITY };
                let distance = lambda * term.l1 - larger(term.push(forecast, forecast), seen);
                ranked.push(((distance * per_unit / problem.scales[column]) as f32, column as u32));
            }
        }
        let most = ((2.0 * (wanted.len() as f64).sqrt()) as usize).max(held).max(2 * FEWEST).saturating_mul(daring);
        // With all columns in the working set no scan is needed any more, which is worth a few times the waste.
        let for_all = price(wanted.len(), design.matrix.entries()) - price(held, held_entries);
        if ranked.len() <= 4 * FEWEST
            || (most >= ranked.len() / 2 && for_all <= 4.0 * waste * daring as f64 + price(held, held_entries))
        {
            ranked.iter().for_each(|&(_, column)| wanted[column as usize] = true);
            return true;
        }
        let nearest_first = |a: &(f32, u32), b: &(f32, u32)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
        if most < ranked.len() {
            ranked.select_nth_unstable_by(most, nearest_first);
        }
        ranked.truncate(most);
        ranked.sort_unstable_by(nearest_first);

        let mut old = working.columns.clone();
        old.sort_unstable();
        let mut for_spare = waste * daring as f64;
        let mut for_expected = 2.0 * for_spare + price(held, held_entries) * daring as f64;
        for (rank, &(distance, column)) in ranked.iter().enumerate() {
            let (column, entries) = (column as usize, design.matrix.column_entries(column as usize));
            let added = price(held + 1, held_entries + entries) - price(held, held_entries);
            // The products of a column that is there already have been paid for.
            let cost = if old.binary_search(&column).is_ok() { 0.2 * added } else { added };
            let budget = if distance < 0.0 { &mut for_expected } else { &mut for_spare };
            if cost <= *budget || rank < FEWEST {
                *budget -= cost;
                wanted[column] = true;
                (held, held_entries) = (held + 1, held_entries + entries);
            } else if distance < 0.0 {
                for_spare = 0.0;
            }
        }
        false
    }
}
