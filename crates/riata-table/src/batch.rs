//! Some rows of a table, column by column: what every reader gives and the encoder takes.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::cell::{self, Marks};
use crate::error::{Error, quote};

/// What a pass needs of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Want {
    Nothing,
    /// Numbers where every cell of the batch is one, and text otherwise.
    Typed,
    Text,
}

impl Want {
    /// Wants as a pass takes them, open to change while it runs.
    pub fn cells(wants: &[Self]) -> Vec<Cell<Self>> {
        wants.iter().copied().map(Cell::new).collect()
    }
}

pub(crate) struct Batch {
    pub file: u32,
    pub file_name: Arc<str>,
    /// The number of each row in its file.
    pub rows: Vec<u64>,
    pub columns: Vec<Column>,
    /// The non-zero cells of the columns after `columns`, sorted by column and then row.
    pub entries: Vec<Entry>,
    /// How to read numbers that are still text.
    pub marks: Marks,
    /// The last row's number, if its label is a word such as "Total".
    pub total_row: Option<u64>,
    /// The share of the table that had been read when these rows were, which is at least the share up to them.
    pub share_read: f64,
}

/// In numbers and dates, NaN is a missing cell.
pub(crate) enum Column {
    Skipped,
    Numbers(Vec<f64>),
    Dates(Vec<f64>),
    Text(Box<Text>),
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub column: u32,
    pub row: u32,
    pub value: f64,
}

/// A view of one column of a batch.
#[derive(Clone, Copy)]
pub(crate) enum Cells<'a> {
    Numbers(&'a [f64]),
    Dates(&'a [f64]),
    Text(&'a Text),
    Sparse(&'a [Entry]),
}

impl Batch {
    pub fn new(rows: Vec<u64>, columns: Vec<Column>, marks: Marks) -> Self {
        Self {
            file: 0,
            file_name: "".into(),
            rows,
            columns,
            entries: Vec::new(),
            marks,
            total_row: None,
            share_read: 1.0,
        }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn cells(&self, column: usize) -> Cells<'_> {
        match self.columns.get(column) {
            Some(Column::Numbers(values)) => Cells::Numbers(values),
            Some(Column::Dates(days)) => Cells::Dates(days),
            Some(Column::Text(text)) => Cells::Text(text),
            Some(Column::Skipped) | None => {
                let start = self.entries.partition_point(|entry| (entry.column as usize) < column);
                let length = self.entries[start..].partition_point(|entry| entry.column as usize == column);
                Cells::Sparse(&self.entries[start..start + length])
            }
        }
    }

    /// A column that was read with [`Want::Text`]. A sparse one is written out here.
    pub fn text(&self, column: usize) -> std::borrow::Cow<'_, Text> {
        let values = match self.cells(column) {
            Cells::Text(text) => return std::borrow::Cow::Borrowed(text),
            Cells::Numbers(values) | Cells::Dates(values) => values.to_vec(),
            Cells::Sparse(entries) => densify(entries, self.len()),
        };
        let mut text = TextBuilder::new(&[]);
        values.iter().for_each(|value| text.push(&value.to_string()));
        std::borrow::Cow::Owned(text.finish())
    }

    /// Removes the rows in which a column is missing, and counts them.
    pub fn drop_rows_without(&mut self, column: usize) -> usize {
        let keep: Vec<bool> = match self.cells(column) {
            Cells::Numbers(values) | Cells::Dates(values) => values.iter().map(|value| !value.is_nan()).collect(),
            Cells::Text(text) => text.codes.iter().map(|&code| text.value(code).is_some()).collect(),
            Cells::Sparse(_) => return 0,
        };
        let dropped = keep.iter().filter(|&&kept| !kept).count();
        if dropped == 0 {
            return 0;
        }
        retain(&mut self.rows, &keep);
        for column in &mut self.columns {
            match column {
                Column::Skipped => {}
                Column::Numbers(values) | Column::Dates(values) => retain(values, &keep),
                Column::Text(text) => retain(&mut text.codes, &keep),
            }
        }
        let count_before =
            |kept_so_far: &mut u32, &kept| Some(std::mem::replace(kept_so_far, *kept_so_far + u32::from(kept)));
        let new_row: Vec<u32> = keep.iter().scan(0, count_before).collect();
        self.entries.retain(|entry| keep[entry.row as usize]);
        self.entries.iter_mut().for_each(|entry| entry.row = new_row[entry.row as usize]);
        dropped
    }

    pub fn bytes(&self) -> u64 {
        let bytes_of = |column: &Column| match column {
            Column::Skipped => 0,
            Column::Numbers(values) | Column::Dates(values) => size_of_val(&values[..]),
            Column::Text(text) => size_of_val(&text.codes[..]) + size_of_val(&text.values[..]) + text.characters.len(),
        };
        (size_of_val(&self.rows[..])
            + size_of_val(&self.entries[..])
            + self.columns.iter().map(bytes_of).sum::<usize>()) as u64
    }

    /// The file and row of the batch's row at `index`, for a message.
    pub fn place(&self, index: usize) -> String {
        format!("{}: row {}", self.file_name, self.rows[index])
    }

    pub fn error(&self, index: usize, column: &str, problem: &str) -> Error {
        Error::data(format!("{}, column {}: {problem}", self.place(index), quote(column)))
    }
}

fn retain<T>(values: &mut Vec<T>, keep: &[bool]) {
    let mut keep = keep.iter();
    values.retain(|_| keep.next() == Some(&true));
}

pub(crate) fn densify(entries: &[Entry], rows: usize) -> Vec<f64> {
    let mut values = vec![0.0; rows];
    entries.iter().for_each(|entry| values[entry.row as usize] = entry.value);
    values
}

/// The cells of a column as they were written, less their quotes and the spaces around them.
#[derive(Clone, Debug, Default)]
pub struct Text {
    /// For each row, an index into `values`. Each distinct text is held, and later interpreted, only once.
    pub(crate) codes: Vec<u32>,
    values: Vec<Value>,
    characters: String,
}

#[derive(Clone, Debug)]
struct Value {
    span: std::ops::Range<usize>,
    missing: bool,
}

impl Text {
    /// The text in a row.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn get(&self, row: usize) -> &str {
        self.written(self.codes[row])
    }

    /// The text in each row.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.codes.iter().map(|&code| self.written(code))
    }

    fn written(&self, code: u32) -> &str {
        &self.characters[self.values[code as usize].span.clone()]
    }

    /// The text with a code, unless it means missing.
    pub(crate) fn value(&self, code: u32) -> Option<&str> {
        (!self.values[code as usize].missing).then(|| self.written(code))
    }

    /// Each distinct text, in the order of the codes.
    pub(crate) fn distinct(&self) -> impl Iterator<Item = Option<&str>> {
        (0..self.values.len() as u32).map(|code| self.value(code))
    }
}

pub(crate) struct TextBuilder<'a> {
    text: Text,
    codes_by_hash: HashTable<u32>,
    hasher: RandomState,
    /// Short cells seen lately, with their codes. Most cells of a category are found here in one comparison.
    recent: Vec<(u64, u32)>,
    also_missing: &'a [String],
}

impl<'a> TextBuilder<'a> {
    pub fn new(also_missing: &'a [String]) -> Self {
        Self {
            text: Text::default(),
            codes_by_hash: HashTable::new(),
            hasher: Default::default(),
            recent: Vec::new(),
            also_missing,
        }
    }

    #[inline]
    pub fn push(&mut self, cell: &str) {
        const SLOT_BITS: u32 = 8;
        // A wide table has few rows in a batch, and would spend more on the slots than they save.
        let code = if cell.len() < size_of::<u64>() && self.text.codes.len() >= 1 << SLOT_BITS {
            // The leading 1 tells lengths apart, and keeps every key from that of an empty slot.
            let key = cell.bytes().fold(1_u64, |key, byte| key << 8 | u64::from(byte));
            let slot = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOT_BITS)) as usize;
            if self.recent.get(slot).is_none_or(|recent| recent.0 != key) {
                self.recent.resize(1 << SLOT_BITS, (0, 0));
                self.recent[slot] = (key, self.code_of(cell));
            }
            self.recent[slot].1
        } else {
            self.code_of(cell)
        };
        self.text.codes.push(code);
    }

    fn code_of(&mut self, cell: &str) -> u32 {
        let Self { text, codes_by_hash, hasher, also_missing, .. } = self;
        let hash = hasher.hash_one(cell);
        codes_by_hash.find(hash, |&code| text.written(code) == cell).copied().unwrap_or_else(|| {
            let (code, start) = (text.values.len() as u32, text.characters.len());
            text.characters.push_str(cell);
            text.values.push(Value { span: start..start + cell.len(), missing: cell::is_missing(cell, also_missing) });
            codes_by_hash.insert_unique(hash, code, |&code| hasher.hash_one(text.written(code)));
            code
        })
    }

    pub fn finish(self) -> Text {
        self.text
    }
}
