//! Parses a block of delimited text into a batch.

use super::blocks::Block;
use super::fields::Fields;
use super::layout::Layout;
use crate::batch::{Batch, Column, TextBuilder, Want};
use crate::cell;
use crate::error::{Error, Result, counted, option};

enum Builder<'a> {
    Skipped,
    Numbers(Vec<f64>),
    Text(Box<TextBuilder<'a>>),
    /// Text came after numbers, whose own text is gone: the block must be read again for this column.
    Mixed,
}

pub(super) fn parse(block: &Block, layout: &Layout, wants: &[Want], also_missing: &[String]) -> Result<Batch> {
    let text = block.text()?;
    // In a table of one column a blank line is a missing cell, but not after the last row.
    let text = if block.is_last && wants.len() == 1 { text.trim_end() } else { &text };
    let most_rows = block.line_ends.min(text.len() / wants.len()) + 1;
    let start = |want: Want| match want {
        Want::Nothing => Builder::Skipped,
        Want::Typed => Builder::Numbers(Vec::with_capacity(most_rows)),
        Want::Text => Builder::Text(Box::new(TextBuilder::new(also_missing))),
    };
    let mut builders: Vec<Builder> = wants.iter().copied().map(start).collect();
    let rows = read_rows(text, block.first_line, layout, &mut builders, also_missing)?;
    if builders.iter().any(|builder| matches!(builder, Builder::Mixed)) {
        let again = |builder: &Builder| start(if let Builder::Mixed = builder { Want::Text } else { Want::Nothing });
        let mut second: Vec<Builder> = builders.iter().map(again).collect();
        read_rows(text, block.first_line, layout, &mut second, also_missing)?;
        let mixed = builders.iter_mut().zip(second).filter(|(builder, _)| matches!(builder, Builder::Mixed));
        mixed.for_each(|(builder, text)| *builder = text);
    }
    let finish = |builder| match builder {
        Builder::Skipped | Builder::Mixed => Column::Skipped,
        Builder::Numbers(values) => Column::Numbers(values),
        Builder::Text(text) => Column::Text(Box::new(text.finish())),
    };
    let total_row = rows.last().copied().filter(|_| block.is_last && ends_with_total(text, layout.delimiter));
    Ok(Batch { total_row, ..Batch::new(rows, builders.into_iter().map(finish).collect(), layout.marks) })
}

/// Gives each cell to its column's builder, and returns the line on which each row starts.
fn read_rows<'a>(
    text: &str,
    first_line: u64,
    layout: &Layout,
    builders: &mut [Builder<'a>],
    also_missing: &'a [String],
) -> Result<Vec<u64>> {
    let (width, trust_points) = (builders.len(), layout.marks.trusts_points());
    // A code such as -999 must be seen as text before it is taken for a number.
    let numbers_are_present = also_missing.iter().all(|spelling| layout.marks.parse(spelling).is_none());
    let mut fields = Fields::new(text, layout.delimiter, first_line);
    let mut rows = Vec::new();
    while !fields.rest().is_empty() {
        let line = fields.line;
        if width > 1 && fields.skip_blank_line() {
            continue;
        }
        let (mut count, mut ended) = (0, false);
        while !ended {
            let mut builder = builders.get_mut(count);
            count += 1;
            if let Some(Builder::Numbers(values)) = &mut builder
                && numbers_are_present
                && let Some((value, ends_row)) = fields.plain_number(trust_points)
            {
                values.push(value);
                ended = ends_row;
                continue;
            }
            let (cell, ends_row) = fields.cell()?;
            ended = ends_row;
            if let Some(builder) = builder {
                builder.push(&cell, layout, also_missing);
            }
        }
        if count != width {
            return Err(Error::data(format!(
                "row {line} has {} where the table has {width}. Fix or remove the row, quote any cell that holds the \
                 delimiter, or check {} and {}.",
                counted(count as u64, "cell"),
                option("delimiter"),
                option("skip_rows")
            )));
        }
        rows.push(line);
    }
    Ok(rows)
}

impl<'a> Builder<'a> {
    fn push(&mut self, cell: &str, layout: &Layout, also_missing: &'a [String]) {
        match self {
            Self::Skipped | Self::Mixed => {}
            Self::Text(text) => text.push(cell),
            Self::Numbers(values) if cell::is_missing(cell, also_missing) => values.push(f64::NAN),
            Self::Numbers(values) => match layout.marks.parse(cell) {
                Some(value) => values.push(value),
                None if values.iter().all(|value| value.is_nan()) => {
                    let mut text = TextBuilder::new(also_missing);
                    values.iter().for_each(|_| text.push(""));
                    text.push(cell);
                    *self = Self::Text(Box::new(text));
                }
                None => *self = Self::Mixed,
            },
        }
    }
}

fn ends_with_total(text: &str, delimiter: u8) -> bool {
    let last_line = text.trim_end().rsplit('\n').next().unwrap_or_default();
    last_line.split(char::from(delimiter)).any(|cell| {
        let word = cell.trim_matches(|c: char| !c.is_alphanumeric());
        ["total", "totals", "grand total", "sum", "summe"].iter().any(|total| word.eq_ignore_ascii_case(total))
    })
}
