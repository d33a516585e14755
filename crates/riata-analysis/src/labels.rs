//! Puts the core's errors in terms of files, rows, columns and options.

use riata_table::{ErrorKind, Origin, Spelling, quote};

use crate::error::Error;

/// The names by which a user knows the things that the core only numbers. What is empty keeps its number.
#[derive(Clone, Copy, Default)]
pub(crate) struct Names<'a> {
    pub files: &'a [String],
    pub origins: &'a [Origin],
    pub terms: &'a [String],
    pub target: Option<&'a str>,
}

impl Names<'_> {
    pub fn error(self, error: &riata::Error) -> Error {
        let kind = match error {
            riata::Error::Cancelled => ErrorKind::Cancelled,
            // These are refused for what the table holds; the others would be refused with any table.
            riata::Error::Option { name: "folds" | "metric" | "select" | "stability", .. } => ErrorKind::Data,
            riata::Error::Option { .. } => ErrorKind::Usage,
            _ => ErrorKind::Data,
        };
        self.error_of_kind(kind, error)
    }

    pub fn error_of_kind(self, kind: ErrorKind, error: &riata::Error) -> Error {
        let place = match self.files {
            [file] if kind == ErrorKind::Data => format!("{file}: "),
            _ => String::new(),
        };
        Error::spelt(kind, |spelling| place.clone() + &error.describe(&Labels { names: self, spelling }))
    }

    /// A row as an editor shows it, with its file if there are several.
    pub fn row(self, row: usize) -> String {
        match self.origins.get(row) {
            Some(origin) if self.files.len() > 1 => {
                format!("row {} of {}", origin.row, self.files[origin.file as usize])
            }
            Some(origin) => format!("row {}", origin.row),
            None => format!("row {row}"),
        }
    }
}

struct Labels<'a> {
    names: Names<'a>,
    spelling: Spelling,
}

impl riata::Labels for Labels<'_> {
    fn option(&self, name: &str) -> String {
        match (self.spelling, name) {
            (Spelling::CommandLine, _) => self.spelling.option(name),
            (Spelling::Python, "lambda") => "lam".to_owned(),
            (Spelling::Python, _) => name.to_owned(),
        }
    }

    fn input(&self, name: &str) -> String {
        match (name, self.names.target) {
            ("y", Some(target)) => format!("the target {}", quote(target)),
            ("x", _) if !self.names.files.is_empty() => "the table".to_owned(),
            ("x" | "y" | "model", _) => name.to_owned(),
            ("folds", _) => self.option("fold_column"),
            _ => self.option(name),
        }
    }

    fn row(&self, row: usize) -> String {
        self.names.row(row)
    }

    fn column(&self, column: usize) -> String {
        self.names.terms.get(column).map_or_else(|| format!("column {column}"), |name| quote(name))
    }
}
