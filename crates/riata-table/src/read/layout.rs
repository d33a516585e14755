//! Works out from its first rows how delimited text is laid out: the delimiter, the header and the decimal mark.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::fields::Fields;
use crate::cell::{self, Marks, parse_number_with};
use crate::error::{Error, Result, counted, option};
use crate::limits;
use crate::options::{Decimal, ReadOptions};

const SAMPLE_ROWS: usize = 1_000;
const SAMPLE_CELLS: usize = 100_000;
/// How far down a header is looked for.
const TITLE_ROWS: usize = 50;

pub(super) struct Layout {
    pub delimiter: u8,
    pub marks: Marks,
    pub has_header: bool,
    pub lines_before_data: usize,
}

struct Row<'a> {
    cells: Vec<Cow<'a, str>>,
    lines_before: usize,
    lines_through: usize,
}

/// The sample as one delimiter splits it, without blank rows.
struct Split<'a> {
    delimiter: u8,
    rows: Vec<Row<'a>>,
    /// The commonest number of cells in a row, and the share of rows that have it.
    width: usize,
    share: f64,
    /// What stopped the splitting early.
    error: Option<Error>,
}

/// The layout, the column names as written, and notes for the user. The sample starts below `skip_rows`.
pub(super) fn work_out(sample: &str, options: &ReadOptions) -> Result<(Layout, Vec<String>, Vec<String>)> {
    let skipped = options.skip_rows.unwrap_or(0);

    let split = match options.delimiter {
        Some(delimiter) => Split::new(sample, delimiter.0, skipped),
        None => choose_delimiter(sample, skipped),
    };
    if split.rows.is_empty() {
        let below = if skipped > 0 { format!(" below {}", option("skip_rows")) } else { String::new() };
        return Err(split.error.unwrap_or_else(|| Error::data(format!("the file is empty{below}"))));
    }
    if split.width > limits::COLUMNS {
        return Err(super::too_many_columns());
    }
    let start = if options.skip_rows.is_some() { 0 } else { split.first_table_row() };
    let (first, below) = (&split.rows[start], &split.rows[start + 1..]);
    let has_header = match options.header {
        Some(given) => given,
        None => is_header(first, below, split.width, &options.missing)?,
    };
    if start > 0 && !has_header && options.header.is_none() {
        return Err(Error::data(format!(
            "row {} has {} where the rows of data have {}. If it is the header, fix it or give {}. If the table \
             starts lower down, give {}.",
            split.rows[start - 1].lines_before + 1,
            counted(split.rows[start - 1].cells.len() as u64, "cell"),
            split.width,
            option("delimiter"),
            option("skip_rows")
        )));
    }

    let data = if has_header { below } else { &split.rows[start..] };
    let marks = options.decimal.map_or_else(|| choose_marks(data, split.delimiter), Marks::from);
    let mut notes = Vec::new();
    if start > 0 {
        notes.push(format!("skipped {} above the table", counted(first.lines_before as u64, "line")));
    }
    if !has_header && options.header.is_none() {
        notes.push(format!("there is no header, so the columns are named 1 to {}", first.cells.len()));
    }
    if marks == Marks::Comma && options.decimal.is_none() {
        notes.push("numbers have a decimal comma".to_owned());
    }
    let (names, lines_before_data) = match has_header {
        true => (header_names(first, below, split.width), first.lines_through),
        false => ((1..=first.cells.len()).map(|number| number.to_string()).collect(), first.lines_before),
    };
    Ok((Layout { delimiter: split.delimiter, marks, has_header, lines_before_data }, names, notes))
}

impl<'a> Split<'a> {
    fn new(text: &'a str, delimiter: u8, lines_above: usize) -> Self {
        let mut fields = Fields::new(text, delimiter, lines_above as u64);
        let (mut rows, mut cell_count, mut error) = (Vec::new(), 0, None);
        while !fields.rest().is_empty() && rows.len() < SAMPLE_ROWS && (cell_count < SAMPLE_CELLS || rows.len() < 8) {
            let lines_before = fields.line as usize;
            // Messages count lines from 1.
            fields.line += 1;
            let cells = read_row(&mut fields);
            fields.line -= 1;
            match cells {
                Ok(cells) if cells.iter().all(|cell| cell.is_empty()) => {}
                Ok(cells) => {
                    cell_count += cells.len();
                    let lines_through = (fields.line as usize).max(lines_before + 1);
                    rows.push(Row { cells, lines_before, lines_through });
                }
                Err(stopped) => {
                    error = Some(stopped);
                    break;
                }
            }
        }
        let mut widths = BTreeMap::new();
        rows.iter().for_each(|row| *widths.entry(row.cells.len()).or_insert(0) += 1);
        let (width, count) = widths.into_iter().max_by_key(|&(_, count)| count).unwrap_or((0, 0));
        let share = f64::from(count) / (rows.len() + usize::from(error.is_some())).max(1) as f64;
        Self { delimiter, rows, width, share, error }
    }

    /// The index of the header, or of the first row of data. Rows above it are a title.
    fn first_table_row(&self) -> usize {
        let filled = |row: &Row| row.cells.iter().filter(|cell| !cell.is_empty()).count();
        let fits = |row: &Row| row.cells.len() == self.width || row.cells.len() + 1 == self.width && self.width > 2;
        let top = &self.rows[..self.rows.len().min(TITLE_ROWS)];
        let first_fit = top.iter().position(|row| fits(row) || filled(row) > self.width).unwrap_or(0);
        // Spreadsheets pad a title to the table's width. The header is then a fuller row of names above numbers.
        let (mut start, mut most_filled) = (first_fit, filled(&top[first_fit]));
        for (index, row) in top.iter().enumerate().skip(first_fit + 1) {
            if filled(row) > most_filled && fits(row) && !row.cells.iter().any(|cell| is_value(cell)) {
                if names_numbers(row, &self.rows[index + 1..], self.width, &[]) {
                    start = index;
                }
                break;
            }
            most_filled = most_filled.max(filled(row));
        }
        start
    }
}

fn read_row<'a>(fields: &mut Fields<'a>) -> Result<Vec<Cow<'a, str>>> {
    let mut cells = Vec::new();
    while cells.len() <= limits::COLUMNS {
        let (cell, ends_row) = fields.cell()?;
        cells.push(cell);
        if ends_row {
            return Ok(cells);
        }
    }
    Err(super::too_many_columns())
}

fn choose_delimiter(text: &str, lines_above: usize) -> Split<'_> {
    let split = |delimiter| Split::new(text, delimiter, lines_above);
    let starts_unsplit = |split: &Split| split.rows.first().is_some_and(|row| row.cells.len() == 1);
    let is_too_wide = |split: &Split| split.error.as_ref().is_some_and(|error| error.kind() == crate::ErrorKind::Limit);
    // Commas come last and lose ties, as they may be decimal marks.
    let mut best: Option<Split> = None;
    for candidate in [b'\t', b';', b'|', b','].into_iter().map(split) {
        if is_too_wide(&candidate) {
            return candidate;
        }
        let beats = |best: &Split| candidate.share > best.share && !could_be_decimal_marks(&candidate, best);
        if candidate.width > 1 && best.as_ref().is_none_or(beats) {
            best = Some(candidate);
        }
    }
    let spaces = split(b' ');
    let has_values = spaces.rows.iter().flat_map(|row| &row.cells).any(|cell| is_value(cell));
    let is_even = spaces.width > 1 && spaces.share == 1.0;
    match best {
        Some(best) if !(is_even && has_values && starts_unsplit(&best) && best.delimiter == b',') => best,
        _ if is_even || spaces.width > 1 && has_values && (spaces.width > 2 || !starts_unsplit(&spaces)) => spaces,
        // One column, or too few rows to tell: the first row decides.
        _ => [b',', b';'].into_iter().map(split).find(|split| !starts_unsplit(split)).unwrap_or_else(|| split(b'\t')),
    }
}

/// A title or one ragged row can make the commas in `1,5;2,5` look more even than the semicolons.
fn could_be_decimal_marks(commas: &Split, other: &Split) -> bool {
    let has_decimal_comma = |cell: &Cow<str>| cell.contains(',') && is_value(cell);
    commas.delimiter == b','
        && other.share >= 0.5
        && other.rows.iter().any(|row| row.cells.len() > 1 && row.cells.iter().any(has_decimal_comma))
}

/// Whether a cell is a number or a date in any reading.
fn is_value(cell: &str) -> bool {
    [Decimal::Point, Decimal::Comma].into_iter().any(|decimal| parse_number_with(cell, decimal).is_some())
        || cell::date_in_either_order(cell) != [None; 2]
}

/// The cells under one of a row's cells. A row that is one cell short is aligned to the right, as R writes it.
fn cells_under<'a>(
    row: &Row,
    column: usize,
    below: &'a [Row],
    width: usize,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let shift = usize::from(row.cells.len() + 1 == width);
    below.iter().filter_map(move |row| row.cells.get(column + shift)).map(|cell| &**cell)
}

/// Whether the row has text on top of some column of numbers.
fn names_numbers(row: &Row, below: &[Row], width: usize, also_missing: &[String]) -> bool {
    let is_present = |cell: &&str| !cell::is_missing(cell, also_missing);
    row.cells.iter().enumerate().filter(|(_, cell)| is_present(&&***cell) && !is_value(cell)).any(|(column, _)| {
        let present = || cells_under(row, column, below, width).filter(is_present);
        2 * present().filter(|cell| is_value(cell)).count() > present().count()
    })
}

fn is_header(row: &Row, below: &[Row], width: usize, also_missing: &[String]) -> Result<bool> {
    let ambiguous = |why: &str| {
        let (line, yes, no) = (row.lines_before + 1, option("header=true"), option("header=false"));
        Err(Error::data(format!("row {line} could be the header or data, as {why}. Give {yes} or {no}.")))
    };
    let counts_from =
        |cells: &[Cow<str>], start: usize| cells.iter().zip(start..).all(|(cell, n)| cell.parse() == Ok(n));
    let recurs = |(column, cell): (usize, &Cow<str>)| cells_under(row, column, below, width).any(|other| other == cell);
    let values = row.cells.iter().filter(|cell| is_value(cell)).count();
    if names_numbers(row, below, width, also_missing) {
        // One slip in a first row of measurements must not turn it into names.
        let has_fractions = row.cells.iter().any(|cell| is_value(cell) && cell.contains(['.', ',']));
        if has_fractions && 2 * values > row.cells.len() { ambiguous("most of it is numbers") } else { Ok(true) }
    } else if values == 0 {
        if row.cells.iter().enumerate().all(recurs) { ambiguous("its cells recur below it") } else { Ok(true) }
    } else if row.cells.len() > 2 && row.cells[0].is_empty() && counts_from(&row.cells[1..], 0) {
        Ok(true)
    } else if row.cells.len() > 2 && counts_from(&row.cells, 0) {
        ambiguous("it counts 0, 1, 2 like the names that pandas gives")
    } else {
        Ok(false)
    }
}

fn header_names(header: &Row, below: &[Row], width: usize) -> Vec<String> {
    let mut names: Vec<String> = header.cells.iter().map(|cell| cell.to_string()).collect();
    if names.len() + 1 == width {
        let labels: Vec<String> = below.iter().map(|row| row.cells[0].to_string()).collect();
        let are_row_names = crate::names::first_duplicate(&labels).is_none()
            && labels.iter().all(|label| label.parse::<u64>().is_ok() || !is_value(label));
        if below.iter().all(|row| row.cells.last().is_some_and(|cell| cell.is_empty())) {
            names.push(String::new());
        } else if are_row_names && below.len() > 1 {
            // R writes no name above its row names.
            names.insert(0, String::new());
        }
    } else if names.len() == width + 1 && names[width].is_empty() {
        names.pop();
    }
    names
}

/// Counts the cells that are numbers with only one of the marks, such as 0.5 or 12,5.
fn choose_marks(rows: &[Row], delimiter: u8) -> Marks {
    let (mut points, mut commas) = (0, 0);
    for cell in rows.iter().flat_map(|row| &row.cells) {
        match (parse_number_with(cell, Decimal::Point), parse_number_with(cell, Decimal::Comma)) {
            (Some(_), None) => points += 1,
            (None, Some(_)) => commas += 1,
            _ => {}
        }
    }
    match delimiter {
        _ if commas > points => Marks::Comma,
        _ if points > 0 => Marks::Point,
        b',' => Marks::Point,
        b';' => Marks::Unknown,
        _ => Marks::LikelyPoint,
    }
}
