//! Errors, whose option names can be spelt for the command line or for Python.

use std::fmt;

use riata_table::{ErrorKind, Spelling};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A sentence in both spellings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Message {
    command_line: String,
    python: String,
}

impl Message {
    pub fn new(spell: impl Fn(Spelling) -> String) -> Self {
        Self { command_line: spell(Spelling::CommandLine), python: spell(Spelling::Python) }
    }

    pub fn spell(&self, spelling: Spelling) -> &str {
        match spelling {
            Spelling::CommandLine => &self.command_line,
            Spelling::Python => &self.python,
        }
    }
}

/// A failure, with a message that says where it is and what to do.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: Message,
}

impl Error {
    /// An error whose message names no option.
    pub fn new(kind: ErrorKind, message: impl AsRef<str>) -> Self {
        Self::spelt(kind, |_| message.as_ref().to_owned())
    }

    pub(crate) fn spelt(kind: ErrorKind, spell: impl Fn(Spelling) -> String) -> Self {
        Self { kind, message: Message::new(spell) }
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The message, with its options in the given spelling.
    pub fn spell(&self, spelling: Spelling) -> &str {
        self.message.spell(spelling)
    }
}

impl From<riata_table::Error> for Error {
    fn from(error: riata_table::Error) -> Self {
        Self::spelt(error.kind(), |spelling| error.spell(spelling))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.spell(Spelling::CommandLine))
    }
}

impl std::error::Error for Error {}
