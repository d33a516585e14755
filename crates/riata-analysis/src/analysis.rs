//! A table, encoded once and then asked any number of questions.

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use riata::{CrossValidation, Data, Fit, Options, Progress, Run};
use riata_table::{Design, EncodeOptions, Encoder, Held, Learned, Table};

use crate::error::Result;
use crate::held_out::HeldOut;
use crate::labels::Names;
use crate::model::{Class, Inputs, Model, Penalty};
use crate::note::Note;
use crate::outline::Outline;
use crate::report::{Candidate, FitReport, PathReport, kept_terms};
use crate::residence::{self, Obstacle};
use crate::settings::Settings;
use crate::stream::{Deal, Digest, Stream};
use crate::{diagnose, rows};

/// The paths of all folds are kept while they cannot take more than this. Otherwise two lambdas are solved again.
const FOLD_PATH_BYTES: f64 = (256 << 20) as f64;

/// The part of the work that some progress belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// A fit, a path or a cross-validation.
    Fitting,
    /// Stability selection.
    Resampling,
}

/// Called on the caller's thread about twenty times a second. `Break` cancels the work.
pub type Watcher<'a> = dyn FnMut(Stage, Progress) -> ControlFlow<()> + 'a;

/// The [`Watcher`] of a caller who shows no progress.
pub fn unwatched(_: Stage, _: Progress) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// An encoded table, with the options that apply to its terms.
///
/// A long table is streamed: each question then makes passes over it, which report to [`Table::watch`] and are
/// cancelled by it.
pub struct Analysis {
    encoder: Arc<Encoder>,
    notes: Vec<Note>,
    rows: u64,
    options: Options,
    stability: bool,
    explain: bool,
    files: Vec<String>,
    /// A streamed table's is loaded only if a question needs it.
    design: OnceLock<Design>,
    streamed: Option<Streamed>,
}

/// A stream, and what it takes to load its table after all.
struct Streamed {
    stream: Stream,
    learned: Learned,
    columns: EncodeOptions,
}

impl Analysis {
    /// Reads a table and learns how to encode it. It is held in memory unless it is long and can be streamed.
    pub fn new(table: &Table, settings: &Settings) -> Result<Self> {
        settings.validate()?;
        let pool = riata::pool(settings.options.threads).map_err(|error| Names::default().error(&error))?;
        let (learned, design) = pool.install(|| residence::read(table, settings))?;
        let (encoder, mut notes) = (Arc::new(learned.encoder.clone()), Note::decisions(&learned));
        notes.extend(match &design {
            Some(design) => diagnose::two_values(&encoder, settings.options.family, &design.y),
            None => Some(Note::streamed(&learned)),
        });
        Ok(Self {
            options: settings.options_for(&encoder)?,
            notes,
            rows: learned.rows,
            stability: settings.stability,
            explain: settings.explain,
            files: table.file_names(),
            streamed: design.is_none().then(|| Streamed {
                stream: Stream::new(table, encoder.clone(), settings.options.threads),
                learned,
                columns: settings.encode_options(),
            }),
            design: design.map(OnceLock::from).unwrap_or_default(),
            encoder,
        })
    }

    /// Whether the rows are read again for each question, and not held in memory.
    pub fn is_streamed(&self) -> bool {
        self.design.get().is_none()
    }

    /// What turns the table's columns into terms.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// The core's options, with bounds and penalty factors by term.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The rows that have a target.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The decisions that were taken, and the warnings that need no fit.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Lends the rows to `work`, and words its error in terms of the table. A streamed table is loaded, if it fits.
    pub fn with_data<T>(&self, work: impl FnOnce(&Data) -> riata::Result<T>) -> Result<T> {
        rows::with_data(self.design(None)?, work).map_err(|error| self.names().error(&error))
    }

    /// Asks the core any question, with [`options`](Self::options) or a variation of them.
    ///
    /// A streamed table is loaded if the options need its rows. Stability, and explanations for the binomial and
    /// Poisson families, need them too: say so in the [`Settings`], or ask through [`with_data`](Self::with_data).
    pub fn run<T>(&self, options: &Options, ask: impl FnOnce(Run) -> riata::Result<T>) -> Result<T> {
        if options.held_out {
            self.design(Some(Obstacle::Option("held_out")))?;
        }
        self.ask(options, options.lambda.is_none(), &mut unwatched, ask)
    }

    /// Fits one model, and finds all that its report says.
    pub fn fit(&self, watcher: &mut Watcher) -> Result<FitReport> {
        let options =
            Options { held_out: self.options.held_out || self.fold_paths_are_small(), ..self.options.clone() };
        let fit = self.ask(&options, options.lambda.is_none(), watcher, |run| run.fit())?;
        let one_mix = Options { l1_ratio: fit.path().l1_ratio, l1_ratios: None, ..self.options.clone() };
        let resample = || {
            self.with_data(|data| {
                Run::new(data, &one_mix).on_progress(|progress| watcher(Stage::Resampling, progress)).stability()
            })
        };
        let stability = self.stability.then(resample).transpose()?;
        let explain = || {
            let terms = Vec::from_iter(0..self.encoder.term_count());
            self.run(&one_mix, |run| Ok(run.explain(std::slice::from_ref(&fit.model), &terms)?.concat()))
        };
        let explanations = self.explain.then(explain).transpose()?;
        let assessed = fit.cv().map(|cv| self.assess(cv, &fit.model, &one_mix, watcher)).transpose()?;
        let (candidates, dominant_rows) = assessed.unzip();

        let mut model = self.model(fit.model.clone(), one_mix.l1_ratio);
        // A model that was chosen by fits that did not converge is no more to be trusted than they are.
        model.core.converged = fit.converged() && stability.as_ref().is_none_or(|stability| stability.converged);
        let mut notes = self.notes_after_reading();
        if model.core.converged {
            notes.extend(self.copies_of_target(&fit));
            notes.extend(fit.cv().and_then(|cv| diagnose::short_grid(cv, &self.options)));
            notes.extend(dominant_rows.flatten());
        }
        Ok(FitReport { model, options: one_mix, candidates, fit, stability, explanations, notes })
    }

    /// Fits a model at each of a series of lambdas.
    pub fn path(&self, watcher: &mut Watcher) -> Result<PathReport> {
        let path = self.ask(&self.options, false, watcher, |run| run.path())?;
        Ok(PathReport { path, encoder: self.encoder.clone(), rows: self.rows, notes: self.notes_after_reading() })
    }

    /// Makes any model that the core fitted to these rows one that can be saved and can predict from tables.
    pub fn model(&self, core: riata::Model, l1_ratio: f64) -> Model {
        Model {
            core,
            penalty: Penalty::of(&self.options, l1_ratio),
            rows: self.rows,
            log_target: self.encoder.log_target(),
            classes: Class::of_encoder(&self.encoder),
            inputs: Inputs::Table(self.encoder.clone()),
        }
    }

    fn names(&self) -> Names<'_> {
        Names {
            files: &self.files,
            origins: self.design.get().map_or(&[], |design| &design.origins),
            terms: self.encoder.term_names(),
            target: Some(self.encoder.target()),
        }
    }

    fn streamed(&self) -> Option<&Streamed> {
        self.streamed.as_ref().filter(|_| self.is_streamed())
    }

    /// What the latest pass has left of a streamed table.
    fn digest(&self) -> Option<Arc<Digest>> {
        self.streamed.as_ref()?.stream.latest()
    }

    /// The rows, for the sake of which a streamed table is loaded.
    fn design(&self, reason: Option<Obstacle>) -> Result<&Design> {
        if let Some(Streamed { stream, learned, columns }) = self.streamed() {
            let pool = riata::pool(self.options.threads).map_err(|error| self.names().error(&error))?;
            let design = pool.install(|| Held::default().into_design(&stream.table, learned, columns));
            let design = design.map_err(|error| reason.map_or(error.clone().into(), |reason| reason.explain(error)))?;
            self.design.get_or_init(|| design);
        }
        Ok(self.design.get().expect("a table that is not streamed is in memory"))
    }

    /// `folded` is false where the question cannot involve folds, which saves their moments.
    fn ask<T>(
        &self,
        options: &Options,
        folded: bool,
        watcher: &mut Watcher,
        ask: impl FnOnce(Run) -> riata::Result<T>,
    ) -> Result<T> {
        let progress = |progress| watcher(Stage::Fitting, progress);
        if let Some(Streamed { stream, columns, .. }) = self.streamed() {
            options.validate().map_err(|error| self.names().error(&error))?;
            let Some(obstacle) = Obstacle::in_options(options, columns, folded) else {
                return stream.run(options, Deal::new(&self.encoder, options, folded), self.names(), progress, ask);
            };
            self.design(Some(obstacle))?;
        }
        self.with_data(|data| ask(Run::new(data, options).on_progress(progress)))
    }

    fn notes_after_reading(&self) -> Vec<Note> {
        let two_values = |digest: Arc<Digest>| {
            diagnose::two_values(&self.encoder, self.options.family, &digest.outline.target_values)
        };
        self.notes.iter().cloned().chain(self.digest().and_then(two_values)).collect()
    }

    fn fold_paths_are_small(&self) -> bool {
        let Options { l1_ratio, l1_ratios, .. } = &self.options;
        let least_mix = l1_ratios.iter().flatten().fold(*l1_ratio, |least, mix| least.min(*mix));
        // The lasso keeps at most a term for each row, and ridge keeps them all.
        let terms = (self.encoder.term_count() as f64).min(self.rows as f64 / least_mix);
        let models = Deal::new(&self.encoder, &self.options, true).folds() as f64
            * residence::lambda_count(&self.options) as f64;
        models * terms * size_of::<(usize, f64)>() as f64 <= FOLD_PATH_BYTES
    }

    /// How the models at `1se` and `min` predict held-out rows, and a warning if a few rows dominate the chosen one's.
    fn assess(
        &self,
        cv: &CrossValidation,
        chosen: &riata::Model,
        options: &Options,
        watcher: &mut Watcher,
    ) -> Result<([Candidate; 2], Option<Note>)> {
        let (indices, chosen_rule) = ([cv.index_1se, cv.index_min], usize::from(chosen.lambda != cv.lambda_1se()));
        let again;
        let (source, places) = if cv.fold_models.is_empty() {
            let lambdas = Some(vec![cv.lambda_1se(), cv.lambda_min()]);
            let options = Options { lambdas, max_terms: None, held_out: true, ..options.clone() };
            again = self.ask(&options, true, watcher, |run| run.cv())?;
            (&again, [0, 1])
        } else {
            (cv, indices)
        };
        let held_out = HeldOut { cv: source, places, names: self.names() };
        let (measures, scores) = match self.streamed().zip(self.digest()) {
            Some((streamed, digest)) => held_out.of_stream(&streamed.stream, &digest, chosen_rule)?,
            None => held_out.of_design(self.design(None)?, chosen_rule)?,
        };
        let candidates = [0, 1].map(|rule| Candidate::new(cv, indices[rule], measures[rule]));
        Ok((candidates, scores.and_then(|scores| diagnose::dominant_rows(&scores, chosen, self.names()))))
    }

    fn copies_of_target(&self, fit: &Fit) -> Vec<Note> {
        let terms: Vec<usize> = kept_terms(fit).iter().take(diagnose::COPY_CANDIDATES).map(|term| term.index).collect();
        let correlations: Vec<[f64; 2]> = match self.design.get() {
            Some(design) => {
                let outline = Outline::of(design, &terms, self.encoder.log_target());
                (0..terms.len()).map(|place| outline.correlations(place)).collect()
            }
            None => self
                .digest()
                .iter()
                .flat_map(|digest| terms.iter().map(|&term| digest.outline.correlations(term)))
                .collect(),
        };
        let check = |(&term, correlations)| diagnose::copy_of_target(&self.encoder, term, correlations);
        terms.iter().zip(correlations).filter_map(check).collect()
    }
}
