//! What a user can say about a file and its columns. Each field is named like its option.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, option, quote};

/// How to read a file. Whatever is `None` is worked out from the file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// What separates the cells of a row.
    pub delimiter: Option<Delimiter>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// Whether the first row holds names. Without names the columns are 1, 2, 3...
    pub header: Option<bool>,
    /// The number of lines above the table, blank ones included.
    pub skip_rows: Option<usize>,
    /// The sheet of a workbook, by name.
    pub sheet: Option<String>,
    /// The text encoding, such as `windows-1252`.
    pub encoding: Option<String>,
    /// How to read a date such as 01/02/2024.
    pub date_order: Option<DateOrder>,
    /// Spellings of a missing cell beyond the usual ones, such as `?`.
    pub missing: Vec<String>,
}

/// What separates the cells of a row. Parses from a character, `tab` or `space`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delimiter(pub(crate) u8);

impl FromStr for Delimiter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.as_bytes() {
            b"tab" | b"\\t" | b"\t" => Ok(Self(b'\t')),
            b"space" | b" " => Ok(Self(b' ')),
            b"comma" => Ok(Self(b',')),
            b"semicolon" => Ok(Self(b';')),
            &[byte] if byte.is_ascii_punctuation() && !b"\".+-".contains(&byte) => Ok(Self(byte)),
            _ => Err(invalid("delimiter", text, "comma, semicolon, tab, space or a character such as |")),
        }
    }
}

/// The decimal mark. The other mark may separate thousands. Parses from `point`, `comma` or the mark itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "." | "point" => Ok(Self::Point),
            "," | "comma" => Ok(Self::Comma),
            _ => Err(invalid("decimal", text, "point or comma")),
        }
    }
}

/// How to read a date such as 01/02/2024. Parses from `dmy` or `mdy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DateOrder {
    /// The first of February.
    #[serde(rename = "dmy")]
    DayFirst,
    /// The second of January.
    #[serde(rename = "mdy")]
    MonthFirst,
}

impl FromStr for DateOrder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "dmy" => Ok(Self::DayFirst),
            "mdy" => Ok(Self::MonthFirst),
            _ => Err(invalid("date_order", text, "dmy or mdy")),
        }
    }
}

fn invalid(name: &str, given: &str, wanted: &str) -> Error {
    Error::usage(format!("{} takes {wanted}, not {}", option(name), quote(given)))
}

/// What the target must hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TargetKind {
    /// Any numbers.
    #[default]
    Number,
    /// Numbers that are not negative.
    Count,
    /// Two values of any type, which become 0 and 1.
    TwoClasses,
}

/// Which columns do what.
#[derive(Clone, Debug)]
pub struct EncodeOptions {
    /// The column to predict. Only LIBSVM needs none.
    pub target: Option<String>,
    /// What the target must hold.
    pub target_kind: TargetKind,
    /// The class that becomes 1. By default it is the later of the two in sorted order.
    pub event: Option<String>,
    /// Encode the natural logarithm of the target.
    pub log_target: bool,
    /// Columns that are no predictors.
    pub drop: Vec<String>,
    /// If any are given, the only predictors besides `categorical`. They are never left out as row labels.
    pub features: Vec<String>,
    /// Columns whose values are levels, even if they are numbers or row labels.
    pub categorical: Vec<String>,
    /// Add the product of each pair of terms from different columns.
    pub interactions: bool,
    /// The column of row weights.
    pub weights: Option<String>,
    /// A column that is added to the linear predictor.
    pub offset: Option<String>,
    /// A column whose logarithm is added to the linear predictor.
    pub exposure: Option<String>,
    /// The column whose equal values mark rows that share a fold.
    pub groups: Option<String>,
    /// The column that gives each row's fold.
    pub fold_column: Option<String>,
    /// The most bytes that a table may take in memory. It never gets more than is free.
    pub memory_limit: u64,
}

impl EncodeOptions {
    /// The defaults, with a target.
    pub fn for_target(target: impl Into<String>) -> Self {
        Self { target: Some(target.into()), ..Self::default() }
    }
}

impl Default for EncodeOptions {
    fn default() -> Self {
        Self {
            target: None,
            target_kind: TargetKind::default(),
            event: None,
            log_target: false,
            drop: Vec::new(),
            features: Vec::new(),
            categorical: Vec::new(),
            interactions: false,
            weights: None,
            offset: None,
            exposure: None,
            groups: None,
            fold_column: None,
            memory_limit: u64::MAX,
        }
    }
}
