//! The rows that are kept while an encoder is learned, so that a table that fits is read only once.

use sysinfo::System;

use super::Learned;
use crate::batch::Batch;
use crate::encode::{Design, Training};
use crate::error::{Error, Result, option};
use crate::options::EncodeOptions;
use crate::table::Table;

/// What [`learn_holding`](crate::learn_holding) has kept of a table: all of its rows, or none.
#[derive(Default)]
pub struct Held {
    /// `None` once they have been let go.
    batches: Option<Vec<Batch>>,
    budget: u64,
    /// What the rows so far take, whether or not they are kept.
    pub(super) bytes: u64,
}

impl Held {
    pub(super) fn up_to(budget: u64) -> Self {
        Self { batches: Some(Vec::new()), budget, bytes: 0 }
    }

    /// Takes the next batch, and foresees the bytes of the whole table.
    pub(super) fn push(&mut self, batch: Batch) -> u64 {
        self.bytes += batch.bytes();
        let foreseen = (self.bytes as f64 / batch.share_read) as u64;
        match &mut self.batches {
            Some(batches) if foreseen <= self.budget => batches.push(batch),
            _ => self.batches = None,
        }
        foreseen
    }

    /// Encodes the whole table, which is read again unless it is held. It is refused if it would not fit in memory.
    pub fn into_design(self, table: &Table, learned: &Learned, options: &EncodeOptions) -> Result<Design> {
        let limit = memory_limit(options).saturating_add(if self.batches.is_some() { self.bytes } else { 0 });
        if learned.memory_bytes > limit.min(options.memory_limit) {
            let what = format!("{} rows of {} terms", learned.rows, learned.encoder.term_count());
            return Err(too_large(table, &what, learned.memory_bytes, options));
        }
        let training = Training::new(&learned.encoder, table)?;
        training.encode(self.batches.map_or_else(|| training.read_all(), Ok)?)
    }
}

/// The bytes that may be taken now: what the machine and its container have free, or less if the options say so.
pub fn memory_limit(options: &EncodeOptions) -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    // A system that does not tell reports nothing free.
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    // A container's own count of free memory takes cached files for used.
    let container = machine.and_then(|_| system.cgroup_limits()).map(|it| it.total_memory.saturating_sub(it.rss));
    machine.into_iter().chain(container).fold(options.memory_limit, u64::min)
}

pub(super) fn too_large(table: &Table, what: &str, bytes: u64, options: &EncodeOptions) -> Error {
    let fewer = if options.interactions { option("interactions=false") } else { option("drop") };
    let limit = memory_limit(options);
    let bound =
        if limit == options.memory_limit { format!("the {} of", option("memory_limit")) } else { "the free".into() };
    let (needed, limit) = (bytes.div_ceil(1 << 20), limit >> 20);
    Error::memory(format!(
        "{what} would take about {needed} MiB of memory, which is past {bound} {limit} MiB. Use fewer rows, or fewer \
         terms with {fewer}."
    ))
    .at(table.file_name(0))
}
