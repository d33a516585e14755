//! The two streams: results on standard output, and notes and progress on standard error.

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use riata::Progress;
use riata_analysis::Stage;

use crate::show::text::{WIDTH, printable};

/// Work that is over sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(400);

/// Writes a result to standard output.
pub fn print(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush())
}

/// Writes a message to standard error. In a log it stays on one line, where it can be searched for.
pub fn tell(label: &str, message: &str) {
    let mut text = format!("{label}: {}", printable(message));
    if io::stderr().is_terminal() {
        text = textwrap::fill(&text, crate::show::text::wrapping(WIDTH).subsequent_indent("  "));
    }
    // A closed standard error must not stop the results.
    let _ = writeln!(io::stderr(), "{text}");
}

/// Notes and progress, unless the user asked for quiet.
#[derive(Clone)]
pub struct Console {
    quiet: bool,
    started: Instant,
    bar: ProgressBar,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, started: Instant::now(), bar: ProgressBar::hidden().with_finish(ProgressFinish::AndClear) }
    }

    pub fn tell(&self, label: &str, message: &str) {
        if !self.quiet {
            self.bar.suspend(|| tell(label, message));
        }
    }

    pub fn reading(&self, progress: riata_table::Progress) -> ControlFlow<()> {
        let label = if progress.pass > 1 { format!("reading, pass {}", progress.pass) } else { "reading".to_owned() };
        self.draw(&label, "{bytes} of {total_bytes}", progress.bytes_read, progress.total_bytes)
    }

    pub fn solving(&self, stage: Stage, progress: Progress) -> ControlFlow<()> {
        let label = match stage {
            Stage::Fitting => "fitting",
            Stage::Resampling => "resampling",
        };
        self.working(label, progress)
    }

    pub fn working(&self, label: &str, progress: Progress) -> ControlFlow<()> {
        self.draw(label, "{percent}%", progress.done as u64, progress.total.max(1) as u64)
    }

    /// Takes the bar off the screen for good.
    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }

    fn draw(&self, label: &str, amount: &str, done: u64, total: u64) -> ControlFlow<()> {
        if self.quiet || self.started.elapsed() < PATIENCE {
            return ControlFlow::Continue(());
        }
        if self.bar.message() != label || done < self.bar.position() {
            let style = ProgressStyle::with_template(&format!("{{msg}} [{{bar:30}}] {amount}, {{eta}} left"));
            self.bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "));
            self.bar.set_message(label.to_owned());
            self.bar.reset();
        }
        if self.bar.is_hidden() {
            // This stays hidden unless standard error is a terminal.
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.update(|state| {
            state.set_len(total);
            state.set_pos(done);
        });
        ControlFlow::Continue(())
    }
}
