//! How to read a file, where it cannot be worked out.

use clap::Args;
use riata_table::{DateOrder, Decimal, Delimiter, ReadOptions};

#[derive(Args)]
#[command(next_help_heading = "Reading (worked out from the file unless given)")]
pub struct ReadingArgs {
    /// comma, semicolon, tab, space or a character
    #[arg(long, value_name = "MARK")]
    delimiter: Option<Delimiter>,
    /// The decimal mark: point or comma
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// The first row holds names
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row is data, and the columns are named 1, 2, 3...
    #[arg(long)]
    no_header: bool,
    /// The number of lines above the table
    #[arg(long, value_name = "N")]
    skip_rows: Option<usize>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The text encoding, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// How to read 01/02/2024: dmy or mdy
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// More spellings of a missing cell, such as '?,-999'
    #[arg(long, value_name = "TEXTS", value_delimiter = ',', allow_hyphen_values = true)]
    missing: Vec<String>,
}

impl ReadingArgs {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            delimiter: self.delimiter,
            decimal: self.decimal,
            header: (self.header || self.no_header).then_some(self.header),
            skip_rows: self.skip_rows,
            sheet: self.sheet.clone(),
            encoding: self.encoding.clone(),
            date_order: self.date_order,
            missing: self.missing.clone(),
        }
    }
}
