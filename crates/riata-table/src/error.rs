//! Errors and notes, whose option names can be spelt for the command line or for Python.

use std::fmt;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How a message writes the name of an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// `--skip-rows`, `--no-header`, `--family binomial`. `Display` uses this.
    CommandLine,
    /// `skip_rows=`, `header=False`, `family="binomial"`.
    Python,
}

impl Spelling {
    /// Writes an option that is given as `name` or `name=value`.
    pub fn option(self, setting: &str) -> String {
        let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
        let flag = name.replace('_', "-");
        match (self, value) {
            (Self::CommandLine, "" | "true") => format!("--{flag}"),
            (Self::CommandLine, "false") => format!("--no-{flag}"),
            (Self::CommandLine, _) => format!("--{flag} {value}"),
            (Self::Python, "") => format!("{name}="),
            (Self::Python, "true") => format!("{name}=True"),
            (Self::Python, "false") => format!("{name}=False"),
            (Self::Python, _) => format!("{name}=\"{value}\""),
        }
    }
}

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The table is damaged or ambiguous, or lacks a column.
    Data,
    /// The options are invalid, whatever the table holds.
    Usage,
    /// A file could not be read.
    Io,
    /// One of the [`limits`](crate::limits) was passed.
    Limit,
    /// The callback of [`Table::watch`](crate::Table::watch) asked to stop.
    Cancelled,
}

/// A failure, with a message that says where it is and what to do.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    is_out_of_memory: bool,
}

impl Error {
    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether the limit that was passed is that on memory.
    pub fn is_out_of_memory(&self) -> bool {
        self.is_out_of_memory
    }

    /// The message, with its options in the given spelling.
    pub fn spell(&self, spelling: Spelling) -> String {
        spell(&self.message, spelling)
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), is_out_of_memory: false }
    }

    pub(crate) fn memory(message: String) -> Self {
        Self { is_out_of_memory: true, ..Self::limit(message) }
    }

    pub(crate) fn data(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Data, message)
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    pub(crate) fn io(error: std::io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self::new(ErrorKind::Io, format!("cannot be read: {error}")))
    }

    /// Puts the name of a file, or another place, before the message.
    pub(crate) fn at(self, place: &str) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell(Spelling::CommandLine))
    }
}

impl std::error::Error for Error {}

/// A decision that was taken about a table or some of its columns, as a sentence for the report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The column that it is about, if it is about one.
    pub column: Option<String>,
    /// Whether rows or columns were left out, so that even a short report should show it.
    pub left_out: bool,
    message: String,
}

impl Note {
    /// The sentence, with its options in the given spelling.
    pub fn spell(&self, spelling: Spelling) -> String {
        spell(&self.message, spelling)
    }

    pub(crate) fn new(message: String) -> Self {
        Self { column: None, left_out: false, message }
    }

    pub(crate) fn about(column: &str, message: &str) -> Self {
        Self { column: Some(column.to_owned()), left_out: false, message: format!("{}: {message}", quote(column)) }
    }

    /// The note as the next clause of an error's message.
    pub(crate) fn as_clause(&self) -> String {
        format!("; {}", self.message)
    }

    pub(crate) fn leaving_out(self) -> Self {
        Self { left_out: true, ..self }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell(Spelling::CommandLine))
    }
}

/// Encloses an option in a message. `quote` escapes it, so the text of a table cannot pose as an option.
const OPTION_MARK: char = '\u{1}';

/// Marks `name` or `name=value` as an option, to be spelt when the message is shown.
pub(crate) fn option(setting: &str) -> String {
    format!("{OPTION_MARK}{setting}{OPTION_MARK}")
}

fn spell(message: &str, spelling: Spelling) -> String {
    let pieces = message.split(OPTION_MARK).enumerate();
    pieces.map(|(i, piece)| if i % 2 == 1 { spelling.option(piece) } else { piece.to_owned() }).collect()
}

/// Text from a table, made short and safe to print.
pub fn quote(text: &str) -> String {
    const SHOWN: usize = 60;
    let mut shown = String::from('"');
    for character in text.chars().take(SHOWN) {
        if character.is_control() { shown.extend(character.escape_default()) } else { shown.push(character) }
    }
    shown + if text.chars().nth(SHOWN).is_some() { "...\"" } else { "\"" }
}

/// The first few of some names or values, quoted.
pub(crate) fn quote_some(texts: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 8;
    let shown = texts.iter().take(SHOWN).map(|text| quote(text.as_ref())).collect::<Vec<_>>().join(", ");
    if texts.len() > SHOWN { format!("{shown} and {} more", texts.len() - SHOWN) } else { shown }
}

/// "1 row", "2 rows".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
