//! What can go wrong, in words that an interface can fill with its own names.

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why no model could be fitted or applied. Rows and columns are counted from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}", self.describe(&Indices))]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Error {
    /// An option has a value that it cannot take.
    Option { name: &'static str, problem: String },
    /// An input as a whole is unusable: `x`, `y`, `weights`, `offset`, `groups` or `folds`.
    Input { name: &'static str, problem: String },
    /// One row of an input holds an unusable value.
    Row { name: &'static str, row: usize, problem: String },
    /// An entry of the matrix is NaN or infinite.
    Entry { row: usize, column: usize, value: f64 },
    /// A column, or an option's value for it, is unusable.
    Column { column: usize, problem: String },
    /// The closed form was asked for, but these two columns, the most correlated, are not orthogonal.
    NotOrthogonal { first: usize, second: usize, correlation: f64 },
    /// Unpenalised terms predict some rows perfectly, so no finite model is best.
    Separation,
    /// The training rows of one cross-validation fold cannot be fitted.
    Fold { fold: usize, cause: Box<Error> },
    /// The progress callback asked to stop.
    Cancelled,
}

/// How an interface refers to the things that an [`Error`] is about.
pub trait Labels {
    /// An option, given its name in [`Options`](crate::Options).
    fn option(&self, name: &str) -> String {
        name.to_owned()
    }

    /// An input such as `y` or `weights`.
    fn input(&self, name: &str) -> String {
        name.to_owned()
    }

    /// A row of the data.
    fn row(&self, row: usize) -> String {
        format!("row {row}")
    }

    /// A column of the matrix.
    fn column(&self, column: usize) -> String {
        format!("column {column}")
    }
}

struct Indices;

impl Labels for Indices {}

impl Error {
    /// The message, with the caller's names for options, rows and columns.
    pub fn describe(&self, labels: &dyn Labels) -> String {
        match self {
            Self::Option { name, problem } => format!("{} {problem}", labels.option(name)),
            Self::Input { name, problem } => format!("{} {problem}", labels.input(name)),
            Self::Row { name, row, problem } => format!("{}, {}: {problem}", labels.input(name), labels.row(*row)),
            Self::Entry { row, column, value } => format!(
                "{} contains {} at {}, {}: replace the value or leave the row out",
                labels.input("x"),
                spell(*value),
                labels.row(*row),
                labels.column(*column)
            ),
            Self::Column { column, problem } => format!("{} {problem}", labels.column(*column)),
            Self::NotOrthogonal { first, second, correlation } => format!(
                "the closed form holds for orthogonal columns only, but {} and {} have a correlation of \
                 {correlation:.3e}: set {} to coordinate or auto",
                labels.column(*first),
                labels.column(*second),
                labels.option("solver")
            ),
            Self::Separation => format!(
                "separation: terms with no penalty predict some rows perfectly, so their coefficients would grow \
                 without end. Use a {} above 0, and penalise or drop those terms",
                labels.option("lambda")
            ),
            Self::Fold { fold, cause } => format!(
                "without the rows of cross-validation fold {}, {}. Other folds, or a fixed {}, avoid this",
                fold + 1,
                cause.describe(labels),
                labels.option("lambda")
            ),
            Self::Cancelled => "the fit was cancelled".to_owned(),
        }
    }

    pub(crate) fn option(name: &'static str, problem: impl Into<String>) -> Self {
        Self::Option { name, problem: problem.into() }
    }

    pub(crate) fn input(name: &'static str, problem: impl Into<String>) -> Self {
        Self::Input { name, problem: problem.into() }
    }
}

pub(crate) fn spell(value: f64) -> String {
    if value.is_infinite() { "infinity".to_owned() } else { value.to_string() }
}
