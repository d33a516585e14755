//! Which rows are held out together.

use std::collections::HashMap;

use crate::data::Data;
use crate::error::{Error, Result};
use crate::loss::Outcome;
use crate::options::{Family, Options};

/// Deals rows to folds one at a time, like cards, so that a file can be streamed and get the folds that it would get
/// in memory. Every round of the deal is shuffled anew, and the two classes of a binomial outcome have a deal each.
#[derive(Clone, Debug)]
pub struct Dealer {
    /// For each class: what is left of its round, and what shuffles the next.
    hands: [(Vec<u32>, fastrand::Rng); 2],
    folds: u32,
}

impl Dealer {
    /// A deal into this many folds, at least one.
    pub fn new(folds: usize, seed: u64) -> Self {
        let (folds, mut random) = (folds.max(1) as u32, fastrand::Rng::with_seed(seed));
        let mut round: Vec<u32> = (0..folds).collect();
        random.shuffle(&mut round);
        // The classes start from opposite ends, so that no fold gets a second row before all have one.
        let reversed = round.iter().rev().copied().collect();
        Self { hands: [(round, random.fork()), (reversed, random.fork())], folds }
    }

    /// The fold of the next row that has weight. `event` is false except for the events of a binomial outcome.
    pub fn deal(&mut self, event: bool) -> usize {
        let (round, random) = &mut self.hands[usize::from(event)];
        if round.is_empty() {
            round.extend(0..self.folds);
            random.shuffle(round);
        }
        round.pop().unwrap_or(0) as usize
    }
}

pub(crate) struct Folds {
    pub of_row: Vec<u32>,
    /// Each of them has weight.
    pub count: usize,
}

impl Folds {
    pub fn new(data: &Data, outcome: &Outcome, shares: &[f64], options: &Options) -> Result<Self> {
        match data.folds {
            Some(labels) => Self::given(labels, shares),
            None => Self::random(data.groups, outcome, shares, options.folds, options.seed),
        }
    }

    fn given(labels: &[u64], shares: &[f64]) -> Result<Self> {
        let used = labels.iter().zip(shares).filter(|(_, share)| **share > 0.0).map(|(&label, _)| label);
        let distinct: Vec<u64> = used.fold(Vec::new(), |mut distinct, label| {
            if let Err(at) = distinct.binary_search(&label) {
                distinct.insert(at, label);
            }
            distinct
        });
        if distinct.len() < 2 {
            return Err(Error::input("folds", "must put rows with weight in at least two folds"));
        }
        let of_row = labels.iter().map(|label| distinct.binary_search(label).unwrap_or(0) as u32).collect();
        Ok(Self { of_row, count: distinct.len() })
    }

    pub fn random(groups: Option<&[u64]>, outcome: &Outcome, shares: &[f64], count: usize, seed: u64) -> Result<Self> {
        let is_event = |row: usize| outcome.family == Family::Binomial && outcome.y[row] > 0.0;
        let weighted = || (0..shares.len()).filter(|&row| shares[row] > 0.0);
        let enough = |units: usize, what: &str| match count <= units {
            true => Ok(()),
            false => Err(Error::option(
                "folds",
                format!("is {count}, which is more than the number of {what}, {units}: use fewer folds"),
            )),
        };
        let Some(groups) = groups else {
            enough(weighted().count(), "rows")?;
            let mut dealer = Dealer::new(count, seed);
            let deal = |row: usize| if shares[row] > 0.0 { dealer.deal(is_event(row)) as u32 } else { 0 };
            return Ok(Self { of_row: (0..shares.len()).map(deal).collect(), count });
        };

        // Groups are numbered as they appear, so that their labels do not matter.
        let (mut numbers, mut sizes) = (HashMap::new(), Vec::<[usize; 2]>::new());
        for row in weighted() {
            let number = *numbers.entry(groups[row]).or_insert(sizes.len());
            sizes.resize(sizes.len().max(number + 1), [0; 2]);
            sizes[number][usize::from(is_event(row))] += 1;
        }
        enough(sizes.len(), "groups")?;
        let fold_of = balance(&sizes, count, seed);
        Ok(Self {
            of_row: groups.iter().map(|label| numbers.get(label).map_or(0, |&number| fold_of[number])).collect(),
            count,
        })
    }
}

/// Gives each group, the large ones first, to the fold that has least of its rarer class, and then of all rows.
fn balance(sizes: &[[usize; 2]], count: usize, seed: u64) -> Vec<u32> {
    let total = |class: usize| sizes.iter().map(|size| size[class]).sum::<usize>();
    let rare = usize::from(total(1) <= total(0));
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut order);
    // Sizes count only to within a factor of two, which leaves the seed something to decide.
    order.sort_by_key(|&group| (sizes[group][rare] == 0, (sizes[group][0] + sizes[group][1]).leading_zeros()));
    let (mut loads, mut fold_of) = (vec![(0, 0); count], vec![0; sizes.len()]);
    for group in order {
        let load = |&fold: &usize| (if sizes[group][rare] > 0 { loads[fold].0 } else { 0 }, loads[fold].1);
        let fold = (0..count).min_by_key(load).unwrap_or(0);
        loads[fold] = (loads[fold].0 + sizes[group][rare], loads[fold].1 + sizes[group][0] + sizes[group][1]);
        fold_of[group] = fold as u32;
    }
    fold_of
}
