//! Writes a sheet of a workbook as CSV with a line per row, so that titles, headers and cells follow one set of rules.

use std::fmt::Display;
use std::io::{self, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::bytes::{Bytes, ReadSeek};
use crate::error::{Error, Result, option, quote, quote_some};
use crate::limits;
use crate::names::Names;
use crate::options::Decimal;

type Workbook = Xlsx<Box<dyn ReadSeek>>;

/// The text and the name of the given sheet, or of the only one that holds anything.
///
/// Numbers are written with `decimal`, the mark of those that the sheet holds as text.
pub(super) fn sheet_as_text(bytes: &Bytes, sheet: Option<&str>, decimal: Decimal) -> Result<(Vec<u8>, String)> {
    check_unpacked_size(bytes)?;
    let mut workbook: Workbook = Xlsx::new(bytes.stored()?).map_err(damaged)?;
    let name = match sheet {
        Some(wanted) => {
            let all = workbook.sheet_names();
            let names = Names::new(&all);
            let absent = || Error::data(format!("there is no sheet {}. {}", quote(wanted), names.suggest(wanted)));
            all[names.find(wanted).ok_or_else(absent)?].clone()
        }
        None => only_sheet(&mut workbook)?,
    };
    Ok((write_sheet(&mut workbook, &name, decimal)?, name))
}

fn damaged(error: impl Display) -> Error {
    Error::data(format!("this is a zip file, but not a readable xlsx workbook ({error}). Unzip it, or save it again."))
}

fn too_large() -> Error {
    let limit = limits::WORKBOOK_BYTES >> 30;
    Error::limit(format!("the workbook unpacks to more than the limit of {limit} GiB. Save the sheet as CSV."))
}

/// The sizes that an archive declares may be false, so its members are also unpacked and counted.
fn check_unpacked_size(bytes: &Bytes) -> Result<()> {
    let mut archive = zip::ZipArchive::new(bytes.stored()?).map_err(damaged)?;
    let mut allowed = limits::WORKBOOK_BYTES;
    for index in 0..archive.len() {
        let member = archive.by_index(index).map_err(damaged)?;
        if member.size() > allowed {
            return Err(too_large());
        }
        let unpacked = io::copy(&mut member.take(allowed + 1), &mut io::sink()).map_err(damaged)?;
        allowed = allowed.checked_sub(unpacked).ok_or_else(too_large)?;
    }
    Ok(())
}

fn only_sheet(workbook: &mut Workbook) -> Result<String> {
    let mut filled = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(damaged)?;
            while let Some(cell) = cells.next_cell().map_err(damaged)? {
                if *cell.get_value() != DataRef::Empty {
                    filled.push(sheet.name);
                    break;
                }
            }
        }
    }
    match filled.len() {
        0 => Err(Error::data("the workbook is empty")),
        1 => Ok(filled.remove(0)),
        _ => {
            Err(Error::data(format!("it has the sheets {}. Choose one with {}.", quote_some(&filled), option("sheet"))))
        }
    }
}

fn write_sheet(workbook: &mut Workbook, name: &str, decimal: Decimal) -> Result<Vec<u8>> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let (mut texts, mut cells) = (String::new(), Vec::new());
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        let start = texts.len();
        write_cell(cell.get_value(), decimal, &mut texts);
        if texts.len() as u64 > limits::WORKBOOK_BYTES {
            return Err(too_large());
        }
        if texts.len() > start {
            cells.push((cell.get_position(), start..texts.len()));
        }
    }
    cells.sort_by_key(|(position, _)| *position);
    let columns = || cells.iter().map(|((_, column), _)| *column);
    let (left, right) = (columns().min().unwrap_or(0), columns().max().unwrap_or(0));
    let last_row = cells.last().map_or(0, |((row, _), _)| *row);
    if (u64::from(last_row) + 1) * u64::from(right - left).saturating_add(1) > limits::WORKBOOK_BYTES {
        return Err(too_large());
    }
    let (mut csv, mut line) = (Vec::new(), 0);
    let repeat = |csv: &mut Vec<u8>, byte, count: u32| csv.extend(std::iter::repeat_n(byte, count as usize));
    for row in cells.chunk_by(|(a, _), (b, _)| a.0 == b.0) {
        let ((number, _), _) = row[0];
        repeat(&mut csv, b'\n', number - line);
        line = number;
        let mut at = left;
        for ((_, column), span) in row {
            repeat(&mut csv, b',', column - at);
            csv.extend(texts[span.clone()].as_bytes());
            at = *column;
        }
        repeat(&mut csv, b',', right - at);
    }
    Ok(csv)
}

fn write_cell(value: &DataRef, decimal: Decimal, csv: &mut String) {
    let quoted = |text: &str| match crate::cell::tidy(text) {
        text if text.is_empty() => String::new(),
        text => format!("\"{}\"", text.replace('"', "\"\"")),
    };
    let real = |number: f64| match decimal {
        Decimal::Point => number.to_string(),
        Decimal::Comma => quoted(&number.to_string().replace('.', ",")),
    };
    *csv += &match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => real(*number),
        DataRef::Bool(boolean) => boolean.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::SharedString(text) => quoted(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => quoted(text),
        // A time of day, a duration and a day past the year 9999 stay the number that the sheet holds.
        DataRef::DateTime(moment) if moment.is_duration() || !(1.0..2_958_466.0).contains(&moment.as_f64()) => {
            real(moment.as_f64())
        }
        DataRef::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, milli) => {
                format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
            }
        },
    };
}
