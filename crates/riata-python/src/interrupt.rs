//! Lets Python's signal handlers, such as Ctrl-C's, end work that runs without the GIL.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use pyo3::prelude::*;

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The exception, if any, that Python has raised in the middle of a call.
#[derive(Default)]
pub struct Interruption(OnceLock<PyErr>);

impl Interruption {
    /// Takes the GIL for a moment. Handlers run only on Python's main thread, so call this on the caller's.
    pub fn poll(&self) -> ControlFlow<()> {
        Python::try_attach(|py| self.catch(py.check_signals()));
        if self.0.get().is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub fn catch<T>(&self, result: PyResult<T>) -> Option<T> {
        result.map_err(|exception| self.0.set(exception)).ok()
    }

    /// The exception takes the place of the "cancelled" that it caused.
    pub fn or<T>(self, result: PyResult<T>) -> PyResult<T> {
        self.0.into_inner().map_or(result, Err)
    }
}

/// A table reports its progress on a pool's threads, where no signal is seen, so it is told by this flag.
#[derive(Clone, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn poll(&self) -> ControlFlow<()> {
        if self.0.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Does `work` on another thread, while this one looks out for signals.
    pub fn supervise<T: Send>(&self, py: Python, work: impl FnOnce() -> PyResult<T> + Send) -> PyResult<T> {
        let interruption = Interruption::default();
        let result = py.detach(|| {
            std::thread::scope(|scope| {
                let (running, ended) = mpsc::channel::<()>();
                let worker = std::thread::Builder::new().spawn_scoped(scope, move || {
                    let _running = running;
                    work()
                })?;
                while ended.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    self.0.fetch_or(interruption.poll().is_break(), Relaxed);
                }
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        });
        self.0.store(false, Relaxed);
        interruption.or(result)
    }
}
