//! LIBSVM text: a label, then `index:value` for each cell that is not zero.
//!
//! Column 0 of the table is the label, and column `index + 1` is named by its index.

use rayon::prelude::*;

use super::blocks::{Block, Blocks};
use crate::batch::{Batch, Column, Entry, TextBuilder, Want};
use crate::cell::Marks;
use crate::error::{Error, Result, quote};
use crate::limits;

pub(crate) const LABEL: &str = "label";

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split('#').next().unwrap_or_default().split_ascii_whitespace().filter(|word| !word.starts_with("qid:"))
}

fn parse_pair(word: &str) -> Option<(u64, f64)> {
    let (index, value) = word.split_once(':')?;
    Some((index.parse().ok()?, fast_float2::parse(value).ok().filter(|value: &f64| value.is_finite())?))
}

pub(super) fn is_libsvm(sample: &str) -> bool {
    let mut lines = sample.lines().map(words).filter_map(|mut words| Some((words.next()?, words.next())));
    let is_label = |word: &str| word.parse::<f64>().is_ok();
    let first_with_more = lines.find(|&(label, next)| !is_label(label) || next.is_some());
    first_with_more.is_some_and(|(label, next)| is_label(label) && next.and_then(parse_pair).is_some())
}

/// Reads the whole file, as nothing else says how many columns it has.
pub(super) fn column_names(mut blocks: Blocks) -> Result<Vec<String>> {
    let mut largest = 0;
    let largest_in = |block: &Block| {
        let mut largest = 0;
        read_rows(block, |_, _| {}, |index, _| largest = largest.max(index)).map(|()| largest)
    };
    loop {
        let wave: Vec<Block> = blocks.by_ref().take(16).collect::<Result<_>>()?;
        if wave.is_empty() {
            return Ok([LABEL.to_owned()].into_iter().chain((0..=largest).map(|index| index.to_string())).collect());
        }
        for found in wave.par_iter().map(largest_in).collect::<Vec<_>>() {
            largest = largest.max(found?);
        }
    }
}

pub(super) fn parse(block: &Block, wants: &[Want], also_missing: &[String]) -> Result<Batch> {
    let (mut rows, mut labels, mut entries) = (Vec::new(), TextBuilder::new(also_missing), Vec::new());
    let row_count = std::cell::Cell::new(0);
    let start_row = |line, label: &str| {
        rows.push(line);
        labels.push(label.strip_prefix('+').unwrap_or(label));
        row_count.update(|count| count + 1);
    };
    read_rows(block, start_row, |index, value| {
        if value != 0.0 && wants.get(index as usize + 1).is_some_and(|&want| want != Want::Nothing) {
            entries.push(Entry { column: index + 1, row: row_count.get() - 1, value });
        }
    })?;
    entries.sort_unstable_by_key(|entry| (entry.column, entry.row));
    Ok(Batch { entries, ..Batch::new(rows, vec![Column::Text(Box::new(labels.finish()))], Marks::Point) })
}

fn read_rows(block: &Block, mut start_row: impl FnMut(u64, &str), mut cell: impl FnMut(u32, f64)) -> Result<()> {
    let mut indices = Vec::new();
    for (line, row) in block.text()?.lines().zip(block.first_line..) {
        let mut words = words(line);
        let Some(label) = words.next() else { continue };
        if label.contains(':') {
            return Err(Error::data(format!("row {row} starts with {}, but LIBSVM needs a label first", quote(label))));
        }
        start_row(row, label);
        indices.clear();
        for word in words {
            let (index, value) = parse_pair(word).ok_or_else(|| {
                Error::data(format!("row {row} has {} where LIBSVM needs index:number, such as 3:0.5", quote(word)))
            })?;
            if index > limits::COLUMNS as u64 {
                let limit = limits::COLUMNS;
                return Err(Error::limit(format!("row {row} has the index {index}, past the limit of {limit}")));
            }
            indices.push(index);
            cell(index as u32, value);
        }
        indices.sort_unstable();
        if let Some(pair) = indices.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::data(format!("row {row} has the index {} twice. Remove one.", pair[0])));
        }
    }
    Ok(())
}
