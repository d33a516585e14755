//! Threads, progress and cancellation for one call.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Work of fewer cycles than this, a fraction of a millisecond, is over before other threads have woken.
const SMALL_CYCLES: f64 = 1.5e6;

/// How far a call has come, in fits: one for each lambda and fold. The total can grow.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// Fits finished.
    pub done: usize,
    /// Fits planned so far.
    pub total: usize,
}

/// Called on the caller's thread about twenty times a second; `Break` ends the call with [`Error::Cancelled`].
pub type Callback<'a> = dyn FnMut(Progress) -> ControlFlow<()> + 'a;

/// What the working threads and the waiting caller share.
#[derive(Default)]
pub(crate) struct Watch {
    done: AtomicUsize,
    total: AtomicUsize,
    cancelled: AtomicBool,
}

impl Watch {
    pub fn plan(&self, fits: usize) {
        self.total.fetch_add(fits, Relaxed);
    }

    pub fn advance(&self, fits: usize) {
        self.done.fetch_add(fits, Relaxed);
    }

    /// Long loops that cannot fail stop early on this, and leave the error to the next [`check`](Self::check).
    pub fn cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        if self.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// Runs `work`, of roughly this many cycles, on a thread pool while the calling thread polls `callback`.
pub(crate) fn supervise<T: Send>(
    threads: Option<usize>,
    cycles: f64,
    mut callback: Option<&mut Callback>,
    work: impl FnOnce(&Watch) -> Result<T> + Send,
) -> Result<T> {
    let watch = &Watch::default();
    if cycles < SMALL_CYCLES {
        return work(watch);
    }
    let (sender, receiver) = mpsc::channel();
    let result = pool(threads)?.in_place_scope(|scope| {
        scope.spawn(move |_| drop(sender.send(work(watch))));
        loop {
            match receiver.recv_timeout(POLL_INTERVAL) {
                Ok(result) => return result,
                // The work panicked, which the scope passes on.
                Err(RecvTimeoutError::Disconnected) => return Err(Error::Cancelled),
                Err(RecvTimeoutError::Timeout) => {
                    let progress = Progress { done: watch.done.load(Relaxed), total: watch.total.load(Relaxed) };
                    if callback.as_mut().is_some_and(|callback| callback(progress).is_break()) {
                        watch.cancelled.store(true, Relaxed);
                        callback = None;
                    }
                }
            }
        }
    });
    watch.check().and(result)
}

/// A pool of this many threads, or one per core, kept for later calls and rebuilt in a forked child.
pub fn pool(threads: Option<usize>) -> Result<Arc<ThreadPool>> {
    struct Kept {
        process: u32,
        threads: Option<usize>,
        pool: Arc<ThreadPool>,
    }
    static KEPT: Mutex<Option<Kept>> = Mutex::new(None);

    // A fork can copy the lock while it is held, so never wait for it.
    let mut kept = KEPT.try_lock().ok();
    if let Some(slot) = kept.as_deref_mut() {
        // The threads of an inherited pool do not exist here, and cannot be told to stop.
        std::mem::forget(slot.take_if(|kept| kept.process != std::process::id()));
        if let Some(kept) = slot.as_ref().filter(|kept| kept.threads == threads) {
            return Ok(kept.pool.clone());
        }
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
    let pool = Arc::new(pool.map_err(|cause| Error::option("threads", format!("could not be started: {cause}")))?);
    if let Some(slot) = kept.as_deref_mut() {
        *slot = Some(Kept { process: std::process::id(), threads, pool: pool.clone() });
    }
    Ok(pool)
}
