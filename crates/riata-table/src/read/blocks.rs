//! Cuts text into blocks of whole rows, so that threads can parse them apart.

use std::borrow::Cow;
use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memrchr};

use super::bytes::{Bytes, Counter};
use super::fields;
use crate::error::{Error, Result, option, quote};
use crate::limits;

pub(super) const BLOCK_BYTES: usize = 1 << 20;

pub(crate) struct Block {
    bytes: Vec<u8>,
    encoding: &'static Encoding,
    pub first_line: u64,
    pub line_ends: usize,
    pub is_last: bool,
}

impl Block {
    pub fn text(&self) -> Result<Cow<'_, str>> {
        let decode = |bytes| self.encoding.decode_without_bom_handling_and_without_replacement(bytes);
        decode(&self.bytes).ok_or_else(|| {
            let good_lines = self.bytes.split(|&byte| byte == b'\n').take_while(|line| decode(line).is_some()).count();
            let (row, name) = (self.first_line + good_lines as u64, self.encoding.name());
            Error::data(format!("row {row} is not {name} text, as the rest seems to be. Give {}.", option("encoding")))
        })
    }
}

pub(super) struct Blocks {
    reader: Box<dyn Read>,
    /// Without a delimiter, quotes are ordinary characters.
    delimiter: Option<u8>,
    /// Settled by the first text that is not ASCII, which may come late.
    encoding: Option<&'static Encoding>,
    size: usize,
    lines_to_skip: usize,
    next_line: u64,
    pending: Vec<u8>,
    at_end: bool,
}

impl Blocks {
    pub fn new(
        bytes: &Bytes,
        encoding: Option<&str>,
        delimiter: Option<u8>,
        lines_to_skip: usize,
        size: usize,
        counter: Counter,
    ) -> Result<Self> {
        let find = |label: &str| {
            Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                let (name, label) = (option("encoding"), quote(label));
                Error::usage(format!("{name} takes a name such as utf-8, utf-16le or windows-1252, not {label}"))
            })
        };
        let given = encoding.map(find).transpose()?;
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(given).utf8_passthru(true).strip_bom(true).bom_override(true);
        Ok(Self {
            reader: Box::new(decoder.build(bytes.unpacked(counter)?)),
            delimiter,
            encoding: given.map(|_| UTF_8),
            size,
            lines_to_skip,
            next_line: 1,
            pending: Vec::new(),
            at_end: false,
        })
    }

    /// The first lines, enough to work out the layout from, and the encoding that they were read in.
    pub fn sample(mut self) -> Result<(String, &'static Encoding)> {
        let (mut sample, mut lines) = (String::new(), 0);
        for block in &mut self {
            let block = block?;
            sample += &block.text()?;
            lines += block.line_ends;
            if lines >= 50 || lines >= 3 && sample.len() > 8 * BLOCK_BYTES {
                break;
            }
        }
        if sample.bytes().take(400).filter(|&byte| byte == 0).count() > sample.len().min(400) / 20 {
            return Err(Error::data(format!(
                "this is not text, gzip, Parquet or xlsx. If it is UTF-16 with no byte-order mark, give {}.",
                option("encoding=utf-16le")
            )));
        }
        Ok((sample, self.encoding.unwrap_or(UTF_8)))
    }

    fn fill(&mut self) -> Result<()> {
        // Doubling keeps the search for the end of a very long row linear.
        let (start, wanted) = (self.pending.len(), self.size.max(self.pending.len()));
        self.pending.reserve_exact(wanted);
        let count = self.reader.by_ref().take(wanted as u64).read_to_end(&mut self.pending).map_err(Error::io)?;
        self.at_end = count < wanted;
        // A lone CR ends a line. One that ends the buffer waits for the byte after it.
        let mut from = start.saturating_sub(1);
        while let Some(offset) = memchr(b'\r', &self.pending[from..]) {
            from += offset + 1;
            if self.pending.get(from).is_some_and(|&next| next != b'\n' && next != b'\r') {
                self.pending[from - 1] = b'\n';
            }
        }
        let skipped = memchr_iter(b'\n', &self.pending).take(self.lines_to_skip).enumerate().last();
        if let Some((index, line_end)) = skipped {
            self.pending.drain(..=line_end);
            self.lines_to_skip -= index + 1;
            self.next_line += index as u64 + 1;
        }
        Ok(())
    }

    fn read_block(&mut self) -> Result<Option<Block>> {
        let end = loop {
            if self.at_end {
                return Ok(None);
            }
            self.fill()?;
            let last_row_end = match self.delimiter {
                _ if self.lines_to_skip > 0 => None,
                _ if self.at_end => Some(self.pending.len()),
                Some(delimiter) => fields::end_of_last_row(&self.pending, delimiter),
                None => memrchr(b'\n', &self.pending).map(|line_end| line_end + 1),
            };
            match last_row_end {
                Some(end) => break end,
                None if self.pending.len() >= limits::ROW_BYTES => {
                    let (row, limit) = (self.next_line, limits::ROW_BYTES >> 20);
                    return Err(Error::limit(format!(
                        "row {row} is longer than the limit of {limit} MiB. Look for a quote that is never closed."
                    )));
                }
                None => {}
            }
        };
        let rest = self.pending.split_off(end);
        let bytes = std::mem::replace(&mut self.pending, rest);
        if self.encoding.is_none() && !bytes.is_ascii() {
            let start = Encoding::ascii_valid_up_to(&bytes).saturating_sub(16);
            let end = bytes.len().min(start + (64 << 10));
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&bytes[start..end], end == bytes.len());
            self.encoding = Some(detector.guess(None, Utf8Detection::Allow));
        }
        let (first_line, line_ends) = (self.next_line, memchr_iter(b'\n', &bytes).count());
        self.next_line += line_ends as u64;
        Ok(Some(Block { bytes, encoding: self.encoding.unwrap_or(UTF_8), first_line, line_ends, is_last: self.at_end }))
    }
}

impl Iterator for Blocks {
    type Item = Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_block().transpose()
    }
}
