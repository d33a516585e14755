//! Readers. Each cuts its file into chunks, in order, and parses any chunk into a batch, on any thread.

mod arrow;
mod blocks;
mod bytes;
mod decimal;
mod delimited;
mod fields;
mod layout;
mod libsvm;
mod xlsx;

use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchReader};

use crate::batch::{Batch, Want};
use crate::cell::{self, Marks};
use crate::error::{Error, Result, option, quote};
use crate::options::{Decimal, Delimiter, ReadOptions};
use crate::{limits, names};
use arrow::Columnar;
use blocks::{BLOCK_BYTES, Block, Blocks};
pub(crate) use bytes::Bytes;
use bytes::Counter;
use layout::Layout;
pub(crate) use libsvm::LABEL;

/// The name of a first column that has none, which is how pandas and R write their index.
pub(crate) const UNNAMED_INDEX: &str = "unnamed_1";

/// One file of a table.
pub(crate) struct Part {
    pub name: Arc<str>,
    pub columns: Vec<String>,
    pub notes: Vec<String>,
    format: Format,
}

enum Format {
    Delimited { bytes: Bytes, encoding: Option<String>, layout: Layout },
    Libsvm { bytes: Bytes, encoding: Option<String> },
    Columnar(Columnar, Marks),
}

pub(crate) enum Chunk {
    Text(Block),
    Arrow { batch: RecordBatch, first_row: u64 },
}

impl Part {
    pub fn open(name: &str, bytes: Result<Bytes>, options: &ReadOptions) -> Result<Self> {
        let name = cell::tidy(name);
        bytes.and_then(|bytes| Self::recognise(&name, bytes, options)).map_err(|error| error.at(&name))
    }

    pub fn hold_arrow(name: &str, batches: impl RecordBatchReader, options: &ReadOptions) -> Result<Self> {
        Columnar::hold(batches).and_then(|source| Self::columnar(name, source, options)).map_err(|error| error.at(name))
    }

    pub fn spool_arrow(name: &str, batches: impl RecordBatchReader, options: &ReadOptions) -> Result<Self> {
        Columnar::spool(batches)
            .and_then(|source| Self::columnar(name, source, options))
            .map_err(|error| error.at(name))
    }

    fn recognise(name: &str, bytes: Bytes, options: &ReadOptions) -> Result<Self> {
        let unsupported = |what: &str| Err(Error::data(format!("{what}. Save it as CSV, gzip, Parquet or xlsx.")));
        match &bytes.magic()?[..] {
            b"PAR1" => Self::columnar(name, Columnar::parquet(bytes)?, options),
            b"PK\x03\x04" => {
                let decimal = options.decimal.unwrap_or(Decimal::Point);
                let (text, sheet) = xlsx::sheet_as_text(&bytes, options.sheet.as_deref(), decimal)?;
                let (delimiter, decimal) = (Some(Delimiter(b',')), Some(decimal));
                let options = ReadOptions { delimiter, decimal, encoding: None, ..options.clone() };
                Self::text(&format!("{name}, sheet {}", quote(&sheet)), text.into(), &options)
            }
            b"\xd0\xcf\x11\xe0" => unsupported("this is an old or password-protected Excel workbook"),
            b"\x28\xb5\x2f\xfd" | b"\xfd7zX" | [b'B', b'Z', b'h', b'1'..=b'9'] => {
                unsupported("this is compressed with zstd, xz or bzip2")
            }
            _ => Self::text(name, bytes, options),
        }
    }

    fn text(name: &str, bytes: Bytes, options: &ReadOptions) -> Result<Self> {
        let encoding = options.encoding.clone();
        let skipped = options.skip_rows.unwrap_or(0);
        let blocks =
            || Blocks::new(&bytes, options.encoding.as_deref(), None, skipped, BLOCK_BYTES, Counter::default());
        let (sample, guessed_encoding) = blocks()?.sample()?;
        if options.delimiter.is_none() && skipped == 0 && libsvm::is_libsvm(&sample) {
            let columns = libsvm::column_names(blocks()?)?;
            return Self::new(name, columns, Vec::new(), Format::Libsvm { bytes, encoding });
        }
        let (layout, columns, mut notes) = layout::work_out(&sample, options)?;
        if guessed_encoding != encoding_rs::UTF_8 {
            notes.push(format!(
                "the text seems to be {} ({} sets another)",
                guessed_encoding.name(),
                option("encoding")
            ));
        }
        Self::new(name, columns, notes, Format::Delimited { bytes, encoding, layout })
    }

    fn columnar(name: &str, source: Columnar, options: &ReadOptions) -> Result<Self> {
        let marks = options.decimal.map_or(Marks::LikelyPoint, Marks::from);
        Self::new(name, source.column_names(), Vec::new(), Format::Columnar(source, marks))
    }

    fn new(name: &str, columns: Vec<String>, notes: Vec<String>, format: Format) -> Result<Self> {
        // LIBSVM has its label and an index 0 besides.
        if columns.len() > limits::COLUMNS + 2 {
            return Err(too_many_columns());
        }
        let named = |(name, position): (&String, usize)| match cell::tidy(name) {
            name if name.is_empty() => format!("unnamed_{position}"),
            name => name.into_owned(),
        };
        let columns: Vec<String> = columns.iter().zip(1..).map(named).collect();
        if let Some(twice) = names::first_duplicate(&columns) {
            let mut message = format!("two columns are named {}. Rename one", quote(twice));
            if let Format::Delimited { .. } = format {
                let (none, skip) = (option("header=false"), option("skip_rows"));
                message += &format!(" or, if that row is not the header, give {none} or {skip}");
            }
            return Err(Error::data(message + "."));
        }
        Ok(Self { name: name.into(), columns, notes, format })
    }

    pub fn is_libsvm(&self) -> bool {
        matches!(self.format, Format::Libsvm { .. })
    }

    pub fn is_headerless(&self) -> bool {
        matches!(&self.format, Format::Delimited { layout, .. } if !layout.has_header)
    }

    pub fn is_declared_category(&self, column: usize) -> bool {
        matches!(&self.format, Format::Columnar(source, _) if source.is_dictionary(column))
    }

    pub fn total_bytes(&self) -> u64 {
        match &self.format {
            Format::Delimited { bytes, .. } | Format::Libsvm { bytes, .. } => bytes.len(),
            Format::Columnar(source, _) => source.total_bytes(),
        }
    }

    pub fn chunks(&self) -> Result<Chunks<'_>> {
        let counter = Counter::default();
        // Each batch costs something per column, so wide tables need larger ones.
        let size = (self.columns.len() * 256).clamp(BLOCK_BYTES, 16 * BLOCK_BYTES);
        let text = |bytes, encoding: &Option<String>, delimiter, skip| {
            let blocks = Blocks::new(bytes, encoding.as_deref(), delimiter, skip, size, counter.clone());
            blocks.map(|blocks| Box::new(blocks.map(|block| block.map(Chunk::Text))))
        };
        let chunks: Box<dyn Iterator<Item = _>> = match &self.format {
            Format::Delimited { bytes, encoding, layout } => {
                text(bytes, encoding, Some(layout.delimiter), layout.lines_before_data)?
            }
            Format::Libsvm { bytes, encoding } => text(bytes, encoding, None, 0)?,
            Format::Columnar(source, _) => Box::new(source.chunks(counter.clone())?),
        };
        Ok(Chunks { chunks, counter })
    }

    pub fn parse(&self, chunk: Chunk, wants: &[Want], also_missing: &[String]) -> Result<Batch> {
        match (&self.format, chunk) {
            (Format::Delimited { layout, .. }, Chunk::Text(block)) => {
                delimited::parse(&block, layout, wants, also_missing)
            }
            (Format::Libsvm { .. }, Chunk::Text(block)) => libsvm::parse(&block, wants, also_missing),
            (Format::Columnar(_, marks), Chunk::Arrow { batch, first_row }) => {
                arrow::parse(&batch, first_row, wants, also_missing, *marks)
            }
            _ => unreachable!("a part parses only its own chunks"),
        }
    }
}

fn too_many_columns() -> Error {
    Error::limit(format!("there are more columns than the limit of {}", limits::COLUMNS))
}

/// The chunks of one pass over a file.
pub(crate) struct Chunks<'a> {
    chunks: Box<dyn Iterator<Item = Result<Chunk>> + 'a>,
    counter: Counter,
}

impl Chunks<'_> {
    /// Up to `size` chunks. An error takes its turn after the rows before it, and nothing is read past it.
    pub fn next_wave(&mut self, size: usize) -> Vec<Result<Chunk>> {
        let mut wave = Vec::new();
        while wave.len() < size
            && let Some(chunk) = self.chunks.next()
        {
            if chunk.is_err() {
                self.chunks = Box::new(std::iter::empty());
            }
            wave.push(chunk);
        }
        wave
    }

    pub fn bytes_read(&self) -> u64 {
        self.counter.get()
    }
}
