//! One self-contained HTML page that shows a lasso path, and whether to trust its selection.
//!
//! ```
//! use riata::{Data, Matrix, Options};
//! use riata_studio::{Call, Studio, Target};
//!
//! let x = Matrix::column_major(6, 2, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 2.0, 0.0, 1.0, 3.0, 0.0, 2.0])?;
//! let studio = Studio {
//!     data: Data::new(&x, &[2.0, 1.0, 4.0, 7.0, 4.0, 8.0]),
//!     options: &Options { folds: 3, ..Default::default() },
//!     names: &["age".to_owned(), "dose".to_owned()],
//!     target: Target::named("response"),
//!     call: Call::Command("riata fit trial.csv --target response"),
//! };
//! let page = studio.render()?;
//! assert!(page.fit.converged() && page.html.starts_with("<!doctype html>"));
//! # Ok::<(), riata::Error>(())
//! ```

mod call;
mod html;
mod number;
mod paths;
mod race;
mod ranking;
mod report;
mod runner;
mod sample;
mod stops;
mod terms;

use std::ops::ControlFlow;

use riata::{Data, Fit, Options, Progress, Result};

pub use call::Call;
pub use runner::Stage;

/// What a page is made from.
#[derive(Clone, Copy)]
pub struct Studio<'a> {
    /// The observations.
    pub data: Data<'a>,
    /// The page opens at the model that [`riata::fit`] gives with these.
    pub options: &'a Options,
    /// A name for each column of the matrix.
    pub names: &'a [String],
    /// How to speak of the outcome.
    pub target: Target<'a>,
    /// How to reproduce a model.
    pub call: Call<'a>,
}

/// How the page speaks of the outcome.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    /// Its name.
    pub name: &'a str,
    /// Whether [`Data::y`] holds its logarithm.
    pub logged: bool,
    /// For the binomial family, the label of the event; by default the larger of the two values.
    pub event: Option<&'a str>,
}

impl<'a> Target<'a> {
    /// An outcome that is shown as it is.
    pub fn named(name: &'a str) -> Self {
        Self { name, logged: false, event: None }
    }
}

/// A finished page.
#[derive(Clone, Debug)]
pub struct Page {
    /// The whole document. It needs no other file and no network.
    pub html: String,
    /// The fit that it opens at. Check [`Fit::converged`] before saving: the page itself only warns.
    pub fit: Fit,
    /// What could not be computed for this data, and why. The page says so too.
    pub notes: Vec<String>,
}

impl Studio<'_> {
    /// Fits everything that the page shows, and writes it.
    pub fn render(&self) -> Result<Page> {
        self.render_with(|_, _| ControlFlow::Continue(()))
    }

    /// As [`render`](Self::render), calling back on this thread at the start of each stage and about twenty times a
    /// second within it. `Break` ends the call with [`riata::Error::Cancelled`].
    pub fn render_with(&self, mut progress: impl FnMut(Stage, Progress) -> ControlFlow<()>) -> Result<Page> {
        let (names, columns) = (self.names.len(), self.data.x.columns());
        if names != columns {
            let problem = format!("has {names} values for {columns} columns: give one for each column");
            return Err(riata::Error::Input { name: "names", problem });
        }
        let mut runner = runner::Runner::new(self, &mut progress);
        let fit = runner.run(Stage::Fit, self.options)?.fit()?;
        let report = report::Report::gather(&mut runner, &fit)?;
        Ok(Page { html: html::document(&report), fit, notes: report.notes })
    }
}
