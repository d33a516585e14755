//! The three forms in which observations reach the solver.

use std::ops::ControlFlow;

use pyo3::prelude::*;
use riata::{Model, Options, Run};

use crate::errors::analysis_error;
use crate::input::DataInput;
use crate::interrupt::Interruption;
use crate::spark::MomentsInput;
use crate::table::Encoded;

type Poll<'a> = dyn Fn() -> ControlFlow<()> + 'a;

#[derive(FromPyObject)]
pub enum Source<'py> {
    Arrays(DataInput<'py>),
    Table(Bound<'py, Encoded>),
    Moments(MomentsInput<'py>),
}

impl Source<'_> {
    /// Asks the core a question, without the GIL and until a signal handler raises.
    pub fn solve<T: Send>(
        &self,
        options: &Options,
        start: Option<&Model>,
        ask: impl FnOnce(Run) -> riata::Result<T> + Send,
    ) -> PyResult<T> {
        match self {
            Self::Moments(moments) => moments.solve(options, start, ask),
            Self::Table(table) if table.get().analysis.is_streamed() => {
                let Encoded { analysis, stop } = table.get();
                let ask = |run: Run| ask(run.start_from(start).on_progress(|_| stop.poll()));
                stop.supervise(table.py(), || analysis.run(options, ask).map_err(analysis_error))
            }
            _ => self.with_rows(|data, poll| ask(Run::new(data, options).start_from(start).on_progress(|_| poll()))),
        }
    }

    /// Likewise, for work that needs the rows themselves.
    pub fn with_rows<T: Send>(&self, work: impl FnOnce(&riata::Data, &Poll) -> riata::Result<T> + Send) -> PyResult<T> {
        match self {
            Self::Arrays(arrays) => {
                let interruption = Interruption::default();
                let result = arrays.detached(|data| work(data, &|| interruption.poll()));
                interruption.or(result)
            }
            Self::Table(table) => {
                let Encoded { analysis, stop } = table.get();
                let work = || analysis.with_data(|data| work(data, &|| stop.poll())).map_err(analysis_error);
                stop.supervise(table.py(), work)
            }
            Self::Moments(_) => {
                Err(pyo3::exceptions::PyValueError::new_err("this needs the rows, which stay in Spark"))
            }
        }
    }
}
