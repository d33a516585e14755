//! A table that can be read any number of times, and the one loop that reads it on all cores.

use std::cell::Cell;
use std::io::Read;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use arrow_array::{RecordBatch, RecordBatchReader};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::batch::{Batch, Column, Want};
use crate::error::{Error, ErrorKind, Note, Result, option, quote};
use crate::names::Names;
use crate::options::ReadOptions;
use crate::read::{Bytes, Chunk, Part};

/// How far a pass over a table has come. Each pass starts again from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// Bytes read, as they are stored: for gzip, before they are unpacked.
    pub bytes_read: u64,
    /// Bytes in the whole table.
    pub total_bytes: u64,
    /// Which pass this is, counted from 1.
    pub pass: u32,
}

/// Where the names of a table's columns come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Naming {
    Header,
    Position { columns: usize },
    Libsvm,
}

type Watcher = Arc<dyn Fn(Progress) -> ControlFlow<()> + Send + Sync>;

/// Rows with named columns, in one or more files or in memory. Opening one reads little more than its header.
///
/// The format is recognised by content, whatever the file's name. Clones share the rows.
#[derive(Clone)]
pub struct Table {
    parts: Arc<[Part]>,
    names: Vec<String>,
    /// For each part, where each of its columns is in `names`.
    positions: Vec<Vec<usize>>,
    pub(crate) options: ReadOptions,
    watcher: Option<Watcher>,
    passes: Arc<AtomicU32>,
}

impl Table {
    /// Opens a file, or several with the same columns in any order. The path `-` is standard input.
    pub fn open(paths: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Self> {
        let open = |path: &Path| match path.to_str() {
            Some("-") => Part::open("standard input", Bytes::spool(std::io::stdin().lock()), options),
            _ => Part::open(&path.display().to_string(), Bytes::open(path), options),
        };
        Self::join(paths.iter().map(|path| open(path.as_ref())).collect::<Result<_>>()?, options)
    }

    /// Takes the content of a file, which messages call `name`.
    pub fn from_bytes(name: &str, bytes: impl Into<Vec<u8>>, options: &ReadOptions) -> Result<Self> {
        Self::join(vec![Part::open(name, Ok(Bytes::from(bytes.into())), options)?], options)
    }

    /// Takes the content of a file from a stream, by way of a temporary file.
    pub fn from_reader(name: &str, reader: impl Read, options: &ReadOptions) -> Result<Self> {
        Self::join(vec![Part::open(name, Bytes::spool(reader), options)?], options)
    }

    /// Takes Arrow batches and holds them in memory, without a copy.
    pub fn from_arrow(name: &str, batches: impl RecordBatchReader, options: &ReadOptions) -> Result<Self> {
        Self::join(vec![Part::hold_arrow(name, batches, options)?], options)
    }

    /// Takes one Arrow batch, without a copy.
    pub fn from_record_batch(name: &str, batch: RecordBatch, options: &ReadOptions) -> Result<Self> {
        let schema = batch.schema();
        Self::from_arrow(name, arrow_array::RecordBatchIterator::new([Ok(batch)], schema), options)
    }

    /// Takes Arrow batches that may not fit in memory, by way of a temporary file.
    pub fn from_arrow_stream(name: &str, batches: impl RecordBatchReader, options: &ReadOptions) -> Result<Self> {
        Self::join(vec![Part::spool_arrow(name, batches, options)?], options)
    }

    /// Calls `watcher` often during every pass, on the thread that asked for the pass. `Break` cancels it.
    #[must_use]
    pub fn watch(self, watcher: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { watcher: Some(Arc::new(watcher)), ..self }
    }

    /// The names of the columns.
    pub fn column_names(&self) -> &[String] {
        &self.names
    }

    /// The name of the file that an [`Origin`](crate::Origin) counts in, or of the first if there is no such file.
    pub fn file_name(&self, file: u32) -> &str {
        &self.parts.get(file as usize).unwrap_or(&self.parts[0]).name
    }

    /// The name of each file.
    pub fn file_names(&self) -> Vec<String> {
        self.parts.iter().map(|part| part.name.to_string()).collect()
    }

    /// The bytes that a pass reads, as they are stored.
    pub fn total_bytes(&self) -> u64 {
        self.parts.iter().map(Part::total_bytes).sum()
    }

    /// What was worked out about the files: lines above the table, no header, a decimal comma.
    pub fn notes(&self) -> Vec<Note> {
        let notes = self.parts.iter().flat_map(|part| part.notes.iter().map(move |note| (&part.name, note)));
        notes.map(|(file, note)| Note::new(format!("{file}: {note}"))).collect()
    }

    pub(crate) fn is_libsvm(&self) -> bool {
        self.parts[0].is_libsvm()
    }

    pub(crate) fn naming(&self) -> Naming {
        match &self.parts[0] {
            part if part.is_libsvm() => Naming::Libsvm,
            part if part.is_headerless() => Naming::Position { columns: self.names.len() },
            _ => Naming::Header,
        }
    }

    pub(crate) fn is_declared_category(&self, column: usize) -> bool {
        self.parts[0].is_declared_category(column)
    }

    pub(crate) fn error(&self, message: String) -> Error {
        Error::data(message).at(self.file_name(0))
    }

    /// Finds a column. `purpose` completes "there is no column x ...".
    pub(crate) fn find(&self, names: &Names, name: &str, purpose: &str) -> Result<usize> {
        names.find(name).ok_or_else(|| {
            let advice = if self.parts[0].is_headerless() {
                format!(
                    "The file seems to have no header, so its columns are 1 to {}. If it has one, give {}.",
                    self.names.len(),
                    option("header=true")
                )
            } else if self.names.len() == 1 {
                format!("The only column is {}. To split it, give {}.", quote(&self.names[0]), option("delimiter"))
            } else {
                names.suggest(name)
            };
            self.error(format!("there is no column {} {purpose}. {advice}", quote(name)))
        })
    }

    fn join(parts: Vec<Part>, options: &ReadOptions) -> Result<Self> {
        let first = parts.first().ok_or_else(|| Error::usage("no file was given"))?;
        // A LIBSVM file names only the columns up to the last that it uses.
        let widest = parts.iter().max_by_key(|part| part.columns.len()).filter(|_| first.is_libsvm()).unwrap_or(first);
        let names = widest.columns.clone();
        let lookup = Names::new(&names);
        let locate = |part: &Part| {
            let differs = |name: &str| {
                let (other, name) = (&widest.name, quote(name));
                Error::data(format!(
                    "only one of this file and {other} has the column {name}. Give files of one table."
                ))
                .at(&part.name)
            };
            let own = Names::new(&part.columns);
            let absent = names.iter().find(|name| own.find_exactly(name).is_none());
            if let Some(name) = absent.filter(|_| !(part.is_libsvm() && first.is_libsvm())) {
                return Err(differs(name));
            }
            if part.is_libsvm() != first.is_libsvm() {
                return Err(Error::data("LIBSVM cannot be mixed with other formats").at(&part.name));
            }
            part.columns.iter().map(|name| lookup.find_exactly(name).ok_or_else(|| differs(name))).collect()
        };
        let positions = parts.iter().map(locate).collect::<Result<_>>()?;
        Ok(Self {
            parts: parts.into(),
            names,
            positions,
            options: options.clone(),
            watcher: None,
            passes: Arc::default(),
        })
    }

    /// Reads the table once. `map` sees batches on all cores, and `reduce` sees its results in the order of the rows.
    ///
    /// Batches depend on the file alone, so no result depends on the number of threads. `reduce` may give up a want,
    /// which spares the batches that have not yet been read.
    pub(crate) fn scan<T: Send, E: From<Error>>(
        &self,
        wants: &[Cell<Want>],
        also_missing: &[String],
        map: impl Fn(Batch) -> Result<T> + Sync,
        mut reduce: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let also_missing = [also_missing, &self.options.missing].concat();
        let wave_size = (4 * rayon::current_num_threads()).min(32);
        let pass = self.passes.fetch_add(1, Ordering::Relaxed) + 1;
        let mut progress = Progress { bytes_read: 0, total_bytes: self.total_bytes(), pass };
        for (file, (part, positions)) in self.parts.iter().zip(&self.positions).enumerate() {
            let parse = |chunk: Result<Chunk>, own_wants: &[Want], share_read: f64| {
                let batch = chunk.and_then(|chunk| part.parse(chunk, own_wants, &also_missing));
                let mut batch = batch.map_err(|error| error.at(&part.name))?;
                (batch.file, batch.file_name, batch.share_read) = (file as u32, part.name.clone(), share_read);
                if !positions.is_sorted() {
                    let mut columns: Vec<Column> = positions.iter().map(|_| Column::Skipped).collect();
                    batch.columns.into_iter().zip(positions).for_each(|(column, &to)| columns[to] = column);
                    batch.columns = columns;
                }
                map(batch)
            };
            let bytes_before = progress.bytes_read;
            let mut chunks = part.chunks().map_err(|error| error.at(&part.name))?;
            let mut wave = chunks.next_wave(wave_size);
            while !wave.is_empty() {
                progress.bytes_read = bytes_before + chunks.bytes_read().min(part.total_bytes());
                self.report(progress)?;
                let share_read = progress.bytes_read.max(1) as f64 / progress.total_bytes.max(1) as f64;
                let own_wants: Vec<Want> = positions.iter().map(|&position| wants[position].get()).collect();
                let parse = |chunk| parse(chunk, &own_wants, share_read);
                let mut results = Vec::new();
                let current = std::mem::take(&mut wave);
                rayon::in_place_scope(|scope| {
                    scope.spawn(|_| results = current.into_par_iter().with_max_len(1).map(parse).collect());
                    wave = chunks.next_wave(wave_size);
                });
                results.into_iter().try_for_each(|result| reduce(result?))?;
            }
            progress.bytes_read = bytes_before + part.total_bytes();
        }
        Ok(self.report(progress)?)
    }

    fn report(&self, progress: Progress) -> Result<()> {
        match self.watcher.as_ref().map(|watcher| watcher(progress)) {
            Some(ControlFlow::Break(())) => Err(Error::new(ErrorKind::Cancelled, "cancelled")),
            _ => Ok(()),
        }
    }
}

impl std::fmt::Debug for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Table").field("file", &self.file_name(0)).field("columns", &self.names).finish_non_exhaustive()
    }
}
