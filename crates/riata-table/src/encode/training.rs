//! Encodes rows for fitting: the terms, with the target and the other columns that have a job.

use rayon::prelude::*;

use super::Encoder;
use super::matrix::{Matrix, Plan};
use super::values::{LevelIndex, NO_LEVEL, Source};
use crate::batch::{Batch, Want};
use crate::error::{Error, Result, option, quote};
use crate::names::Names;
use crate::table::Table;

/// Where a row came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The file, counted from 0, as [`Table::file_name`] takes it.
    pub file: u32,
    /// The line of a text file or the row of a sheet, as an editor shows it. Arrow and Parquet rows count from 1.
    pub row: u64,
}

impl Origin {
    pub(super) fn of_each_row(batch: &Batch) -> impl Iterator<Item = Self> {
        batch.rows.iter().map(|&row| Self { file: batch.file, row })
    }
}

/// The rows that have a target, ready for a solver. Every number is finite.
#[derive(Clone, Debug, PartialEq)]
pub struct Design {
    /// A column for each of [`Encoder::term_names`].
    pub x: Matrix,
    /// The target, its logarithm, or 0 and 1 for two classes.
    pub y: Vec<f64>,
    /// Row weights, none of them negative.
    pub weights: Option<Vec<f64>>,
    /// The offset plus the logarithm of the exposure.
    pub offset: Option<Vec<f64>>,
    /// A well-mixed hash of each row's group, the same in every batch, run and file format.
    pub groups: Option<Vec<u64>>,
    /// Each row's index in [`Encoder::fold_names`].
    pub folds: Option<Vec<usize>>,
    /// Where each row came from.
    pub origins: Vec<Origin>,
}

impl Encoder {
    /// Reads the table once, in bounded memory, and encodes it in blocks of at least `rows` rows, but for the last.
    ///
    /// `consume` gets up to `at_once` blocks at a time, in the order of the rows, on the calling thread. No block is
    /// empty, where they are cut depends on the file and `rows` alone, and together they are the design that
    /// [`load`](crate::load) gives.
    pub fn stream<E: From<Error>>(
        &self,
        table: &Table,
        rows: usize,
        at_once: usize,
        mut consume: impl FnMut(Vec<Design>) -> Result<(), E>,
    ) -> Result<(), E> {
        let training = Training::new(self, table)?;
        let mut flush = |blocks: Vec<Vec<Batch>>| {
            let designs: Vec<_> = blocks.into_par_iter().with_max_len(1).map(|block| training.encode(block)).collect();
            consume(designs.into_iter().collect::<Result<_>>()?)
        };
        let (mut blocks, mut block) = (Vec::new(), Vec::new());
        training.read(|batch| {
            block.push(batch);
            if block.iter().map(Batch::len).sum::<usize>() >= rows {
                blocks.push(std::mem::take(&mut block));
            }
            if blocks.len() >= at_once.max(1) { flush(std::mem::take(&mut blocks)) } else { Ok(()) }
        })?;
        blocks.extend((!block.is_empty()).then_some(block));
        if blocks.is_empty() { Ok(()) } else { flush(blocks) }
    }
}

/// The offset and the exposure, which fitting and prediction both need.
pub(super) struct Offsets<'a> {
    offset: Option<Source<'a>>,
    exposure: Option<Source<'a>>,
}

pub(super) fn locate<'a>(table: &Table, names: &Names, name: &'a str, job: &str) -> Result<Source<'a>> {
    Ok(Source { column: table.find(names, name, &format!("for {}", option(job)))?, name })
}

impl<'a> Offsets<'a> {
    pub fn new(encoder: &'a Encoder, table: &Table, names: &Names) -> Result<Self> {
        let find =
            |name: &'a Option<String>, job| name.as_ref().map(|name| locate(table, names, name, job)).transpose();
        Ok(Self {
            offset: find(&encoder.saved.offset, "offset")?,
            exposure: find(&encoder.saved.exposure, "exposure")?,
        })
    }

    pub fn sources(&self) -> impl Iterator<Item = Source<'a>> {
        self.offset.into_iter().chain(self.exposure)
    }

    /// The offset plus the logarithm of the exposure, or zeros without either.
    pub fn read(&self, batch: &Batch) -> Result<Vec<f64>> {
        let mut sums = match self.offset {
            Some(offset) => offset.numbers_that_are(batch, "a number to be an offset", |_| true)?,
            None => vec![0.0; batch.len()],
        };
        if let Some(exposure) = self.exposure {
            let exposures = exposure.numbers_that_are(batch, "above 0 to be an exposure", |value| value > 0.0)?;
            sums.iter_mut().zip(exposures).for_each(|(sum, exposure)| *sum += exposure.ln());
        }
        Ok(sums)
    }
}

/// An encoder matched to the columns of one table.
pub(crate) struct Training<'a> {
    encoder: &'a Encoder,
    table: &'a Table,
    plan: Plan<'a>,
    target: Source<'a>,
    classes: Option<LevelIndex<'a>>,
    weights: Option<Source<'a>>,
    offsets: Offsets<'a>,
    groups: Option<Source<'a>>,
    folds: Option<(Source<'a>, LevelIndex<'a>)>,
}

impl<'a> Training<'a> {
    pub fn new(encoder: &'a Encoder, table: &'a Table) -> Result<Self> {
        let (saved, names) = (&encoder.saved, Names::new(table.column_names()));
        let find = |name: &'a String, job| locate(table, &names, name, job);
        let folds =
            |folds: &'a super::Folds| Ok((find(&folds.column, "fold_column")?, LevelIndex::new(&folds.levels, false)));
        Ok(Self {
            encoder,
            table,
            plan: Plan::new(encoder, &Vec::from_iter(0..encoder.term_count()), table, &names)?,
            target: find(&saved.target.column, "target")?,
            classes: encoder.classes().map(|classes| LevelIndex::new(classes, false)),
            weights: saved.weights.as_ref().map(|name| find(name, "weights")).transpose()?,
            offsets: Offsets::new(encoder, table, &names)?,
            groups: saved.groups.as_ref().map(|name| find(name, "groups")).transpose()?,
            folds: saved.folds.as_ref().map(folds).transpose()?,
        })
    }

    fn wants(&self) -> Vec<Want> {
        let mut wants = self.plan.wants(self.table);
        let classes = self.classes.as_ref().map(|_| self.target);
        for source in self.offsets.sources().chain(self.weights).chain([self.target]) {
            wants[source.column] = Want::Typed;
        }
        for source in self.groups.into_iter().chain(classes).chain(self.folds.as_ref().map(|(source, _)| *source)) {
            wants[source.column] = Want::Text;
        }
        wants
    }

    /// Reads the rows that have a target, in batches that are not empty.
    fn read<E: From<Error>>(&self, mut take: impl FnMut(Batch) -> Result<(), E>) -> Result<(), E> {
        let with_target = |mut batch: Batch| {
            batch.drop_rows_without(self.target.column);
            Ok(batch)
        };
        let take_any = |batch: Batch| if batch.len() > 0 { take(batch) } else { Ok(()) };
        self.table.scan(&Want::cells(&self.wants()), &self.encoder.saved.missing, with_target, take_any)
    }

    pub fn read_all(&self) -> Result<Vec<Batch>> {
        let mut batches = Vec::new();
        self.read(|batch| {
            batches.push(batch);
            Ok::<_, Error>(())
        })?;
        Ok(batches)
    }

    /// Encodes batches from which the rows without a target have been dropped.
    pub fn encode(&self, batches: Vec<Batch>) -> Result<Design> {
        let batches = &batches[..];
        let weights = |source: Source| {
            concatenate(batches, |batch| {
                source.numbers_that_are(batch, "0 or more to be a weight", |weight| weight >= 0.0)
            })
        };
        let folds = |(source, index): &(Source, LevelIndex)| {
            concatenate(batches, |batch| known_levels(*source, index, batch, "a fold", |fold| fold as usize))
        };
        Ok(Design {
            y: concatenate(batches, |batch| self.read_target(batch))?,
            weights: self.weights.map(weights).transpose()?,
            offset: self
                .offsets
                .sources()
                .next()
                .map(|_| concatenate(batches, |batch| self.offsets.read(batch)))
                .transpose()?,
            groups: self.groups.map(|source| concatenate(batches, |batch| read_groups(source, batch))).transpose()?,
            folds: self.folds.as_ref().map(folds).transpose()?,
            origins: batches.iter().flat_map(Origin::of_each_row).collect(),
            x: self.plan.matrix(&in_order(batches, |batch| self.plan.decode(batch, self.table))?)?,
        })
    }

    fn read_target(&self, batch: &Batch) -> Result<Vec<f64>> {
        let target = &self.encoder.saved.target;
        if let Some(classes) = &self.classes {
            known_levels(self.target, classes, batch, "one of the two classes", f64::from)
        } else if target.log {
            let rule = format!("above 0 for {}", option("log_target=true"));
            Ok(self.target.numbers_that_are(batch, &rule, |value| value > 0.0)?.into_iter().map(f64::ln).collect())
        } else {
            self.target.numbers_that_are(batch, "0 or more to be a count", |value| !target.count || value >= 0.0)
        }
    }
}

/// Reads batches on all cores. Of several errors, the first in the file is the one that is reported.
fn in_order<'b, T: Send>(batches: &'b [Batch], read: impl Fn(&'b Batch) -> Result<T> + Sync) -> Result<Vec<T>> {
    batches.par_iter().map(&read).collect::<Vec<_>>().into_iter().collect()
}

fn concatenate<T: Clone + Send>(batches: &[Batch], read: impl Fn(&Batch) -> Result<Vec<T>> + Sync) -> Result<Vec<T>> {
    Ok(in_order(batches, read)?.concat())
}

fn known_levels<T>(
    source: Source,
    index: &LevelIndex,
    batch: &Batch,
    what: &str,
    convert: fn(u32) -> T,
) -> Result<Vec<T>> {
    let levels = index.levels_of(source, batch);
    let Some(row) = levels.iter().position(|&level| level == NO_LEVEL) else {
        return Ok(levels.into_iter().map(convert).collect());
    };
    let cell = quote(batch.text(source.column).get(row));
    Err(batch.error(row, source.name, &format!("{cell} is not {what}. Fix or remove the row.")))
}

fn read_groups(source: Source, batch: &Batch) -> Result<Vec<u64>> {
    let missing = |row| batch.error(row, source.name, "the group is missing. Fill it in, or remove the row.");
    let hashes = source.map_levels(batch, |level| level.map(stable_hash));
    hashes.into_iter().enumerate().map(|(row, hash)| hash.ok_or_else(|| missing(row))).collect()
}

/// FNV-1a, then SplitMix64's finaliser. Folds follow from it, so it must not change with a library's version.
fn stable_hash(text: &str) -> u64 {
    let hash = text
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    let hash = (hash ^ (hash >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let hash = (hash ^ (hash >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    hash ^ (hash >> 31)
}
