//! The ways in which a command ends early, and their exit statuses.

use std::io;

use riata_analysis::{Error, ErrorKind};

use crate::console;

const BAD_DATA: u8 = 1;
pub const BAD_USAGE: u8 = 2;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    Refused(Error),
    /// The results could not be written.
    Output(io::Error),
}

impl Failure {
    pub fn usage(message: impl AsRef<str>) -> Self {
        Self::Refused(Error::new(ErrorKind::Usage, message))
    }

    /// Tells the user, and gives the exit status.
    pub fn report(self) -> u8 {
        match self {
            Self::Refused(error) => {
                console::tell("error", &error.to_string());
                if error.kind() == ErrorKind::Usage { BAD_USAGE } else { BAD_DATA }
            }
            // Whoever was reading, such as `head`, has all that they wanted.
            Self::Output(cause) if cause.kind() == io::ErrorKind::BrokenPipe => 0,
            Self::Output(cause) => {
                console::tell("error", &format!("standard output cannot be written: {cause}"));
                BAD_DATA
            }
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<riata_table::Error> for Failure {
    fn from(error: riata_table::Error) -> Self {
        Self::Refused(error.into())
    }
}

impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Self {
        Self::Output(cause)
    }
}

impl From<Failure> for io::Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused(error) => Self::other(error),
            Failure::Output(cause) => cause,
        }
    }
}
