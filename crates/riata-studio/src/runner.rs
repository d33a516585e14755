//! The many calls to the solver that one page takes, under one progress callback.

use std::fmt;
use std::ops::ControlFlow;

use riata::{Error, Labels, Options, Progress, Result, Run};

use crate::Studio;

/// What is being computed. It displays as a few words for a progress bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// The chosen model, and cross-validation.
    Fit,
    /// The half-samples.
    Stability,
    /// The paths of the lasso, the elastic net and ridge.
    Paths,
    /// Each term's least-squares value and threshold.
    Thresholds,
    /// Predicted against actual.
    Predictions,
    /// Coordinate descent and subgradient descent.
    Solvers,
}

impl fmt::Display for Stage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Fit => "fitting",
            Self::Stability => "resampling",
            Self::Paths => "comparing penalties",
            Self::Thresholds => "explaining terms",
            Self::Predictions => "predicting",
            Self::Solvers => "replaying solvers",
        })
    }
}

type Callback<'a> = dyn FnMut(Stage, Progress) -> ControlFlow<()> + 'a;

pub(crate) struct Runner<'a> {
    pub studio: &'a Studio<'a>,
    pub notes: Vec<String>,
    callback: &'a mut Callback<'a>,
}

impl<'a> Runner<'a> {
    pub fn new(studio: &'a Studio<'a>, callback: &'a mut Callback<'a>) -> Self {
        Self { studio, notes: Vec::new(), callback }
    }

    pub fn poll(&mut self, stage: Stage, done: usize, total: usize) -> Result<()> {
        match (self.callback)(stage, Progress { done, total }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Cancelled),
        }
    }

    pub fn run<'r>(&'r mut self, stage: Stage, options: &'r Options) -> Result<Run<'r>> {
        // A short call ends before the solver would call back.
        self.poll(stage, 0, 0)?;
        let data = self.studio.data;
        Ok(Run::new(&data, options).on_progress(move |progress| (self.callback)(stage, progress)))
    }

    /// Turns the failure of a part that the page can do without into a note.
    pub fn optional<T>(&mut self, part: &str, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Error::Cancelled) => Err(Error::Cancelled),
            Err(cause) => {
                self.notes.push(format!("{part} is left out: {}.", cause.describe(&Names(self.studio.names))));
                Ok(None)
            }
        }
    }
}

struct Names<'a>(&'a [String]);

impl Labels for Names<'_> {
    fn column(&self, column: usize) -> String {
        self.0.get(column).cloned().unwrap_or_default()
    }
}
