//! A table that stays in its file: passes over it, and the moments that one pass leaves.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use riata::{Data, Dealer, Family, Options, Progress, Run, Summary};
use riata_table::{Design, Encoder, ErrorKind, Table};

use crate::error::{Error, Result};
use crate::labels::Names;
use crate::outline::Outline;
use crate::residence::{BLOCK_ROWS, block_bytes};
use crate::rows;

/// The blocks that are worked on at once may take this much together.
const IN_FLIGHT_BYTES: u64 = 96 << 20;

/// How rows are put in folds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Deal {
    /// All in one, as nothing is held out.
    None,
    ByColumn {
        folds: usize,
    },
    Random {
        folds: usize,
        seed: u64,
        by_class: bool,
    },
}

impl Deal {
    pub fn new(encoder: &Encoder, options: &Options, folded: bool) -> Self {
        match encoder.fold_names() {
            _ if !folded => Self::None,
            Some(names) => Self::ByColumn { folds: names.len() },
            None => {
                Self::Random { folds: options.folds, seed: options.seed, by_class: options.family == Family::Binomial }
            }
        }
    }

    pub fn folds(self) -> usize {
        match self {
            Self::None => 1,
            Self::ByColumn { folds } | Self::Random { folds, .. } => folds,
        }
    }

    /// Gives each block of a pass, in their order, the folds that its rows would get in memory.
    fn dealer(self) -> impl FnMut(&mut Design) {
        let mut dealer =
            if let Self::Random { folds, seed, .. } = self { Some(Dealer::new(folds, seed)) } else { None };
        move |block| {
            block.groups = None;
            if let (Self::Random { by_class, .. }, Some(dealer)) = (self, &mut dealer) {
                let deal =
                    |row| if rows::weight(block, row) > 0.0 { dealer.deal(by_class && block.y[row] > 0.0) } else { 0 };
                block.folds = Some((0..block.y.len()).map(deal).collect());
            } else if self == Self::None {
                block.folds = None;
            }
        }
    }
}

/// All that is kept of a pass.
pub(crate) struct Digest {
    pub deal: Deal,
    summary: Summary,
    pub outline: Outline,
    /// Whether each fold has a row with weight. The core counts only those that have.
    pub weighted_folds: Vec<bool>,
}

pub(crate) struct Stream {
    pub table: Table,
    encoder: Arc<Encoder>,
    threads: Option<usize>,
    latest: Mutex<Option<Arc<Digest>>>,
}

impl Stream {
    pub fn new(table: &Table, encoder: Arc<Encoder>, threads: Option<usize>) -> Self {
        Self { table: table.clone(), encoder, threads, latest: Mutex::default() }
    }

    /// The digest of the latest pass that made one.
    pub fn latest(&self) -> Option<Arc<Digest>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Asks the core a question that needs no rows in memory.
    pub fn run<T>(
        &self,
        options: &Options,
        deal: Deal,
        names: Names,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
        ask: impl FnOnce(Run) -> riata::Result<T>,
    ) -> Result<T> {
        let digest = match self.latest().filter(|latest| latest.deal == deal || deal == Deal::None) {
            Some(digest) => digest,
            None => Arc::new(self.digest(deal, names)?),
        };
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = Some(digest.clone());
        let mut failure = None;
        let pass = |probe: &riata::Probe| {
            let mut sums = Vec::new();
            let add = |tally: Vec<f64>| {
                sums.resize(tally.len(), 0.0);
                sums.iter_mut().zip(tally).for_each(|(sum, term)| *sum += term);
            };
            failure = self.pass(digest.deal, names, |_, data| probe.tally(data), add).err();
            failure.is_none().then_some(sums)
        };
        let answer = ask(Run::on_summary(&digest.summary, options).with_passes(pass).on_progress(progress));
        answer.map_err(|error| failure.unwrap_or_else(|| names.error(&error)))
    }

    fn digest(&self, deal: Deal, names: Names) -> Result<Digest> {
        let terms = Vec::from_iter(0..self.encoder.term_count());
        let empty = || Digest {
            deal,
            summary: Summary::new(terms.len(), deal.folds()),
            outline: Outline::default(),
            weighted_folds: vec![false; deal.folds()],
        };
        let of_block = |block: &Design, data: &Data| {
            let mut digest = Digest { outline: Outline::of(block, &terms, self.encoder.log_target()), ..empty() };
            for (row, &fold) in block.folds.iter().flatten().enumerate() {
                digest.weighted_folds[fold] |= rows::weight(block, row) > 0.0;
            }
            digest.summary.add(data).map(|()| digest)
        };
        let (mut all, mut merged) = (empty(), Ok(()));
        self.pass(deal, names, of_block, |block| {
            merged = merged.clone().and(all.summary.merge(&block.summary));
            all.outline.merge(block.outline);
            all.weighted_folds.iter_mut().zip(block.weighted_folds).for_each(|(all, block)| *all |= block);
        })?;
        merged.map(|()| all).map_err(|error| names.error(&error))
    }

    /// Reads the table once. `map` sees blocks on all threads, and `reduce` its results in the order of the rows.
    pub fn pass<T: Send>(
        &self,
        deal: Deal,
        names: Names,
        map: impl Fn(&Design, &Data) -> riata::Result<T> + Sync,
        mut reduce: impl FnMut(T) + Send,
    ) -> Result<()> {
        // The core's pool will not do: its threads may all be waiting for this pass.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0)).build();
        let pool = pool.map_err(|cause| Error::new(ErrorKind::Io, format!("threads could not be started: {cause}")))?;
        let fitting = IN_FLIGHT_BYTES / block_bytes(self.encoder.term_count(), deal.folds());
        let at_once = (2 * pool.current_num_threads()).min(fitting as usize);
        let of_block = |block: Design| {
            let names = Names { origins: &block.origins, ..names };
            rows::with_data(&block, |data| map(&block, data)).map_err(|error| names.error(&error))
        };
        let mut dealer = deal.dealer();
        pool.install(|| {
            self.encoder.stream(&self.table, BLOCK_ROWS, at_once, |mut blocks| {
                blocks.iter_mut().for_each(&mut dealer);
                let results: Vec<Result<T>> = blocks.into_par_iter().with_max_len(1).map(of_block).collect();
                results.into_iter().try_for_each(|result| result.map(&mut reduce))
            })
        })
    }
}
