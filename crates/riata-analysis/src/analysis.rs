//! A table, encoded once and then asked any number of questions.

use std::ops::ControlFlow;
use std::sync::Arc;

use riata::{CrossValidation, Data, Family, Fit, Metric, Options, Progress, Run};
use riata_table::{Design, Encoder, Table};

use crate::error::Result;
use crate::labels::{Names, file_names};
use crate::model::{Class, Inputs, Model, Penalty};
use crate::note::Note;
use crate::report::{Candidate, FitReport, PathReport, kept_terms};
use crate::settings::Settings;
use crate::{diagnose, rows};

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
pub struct Analysis {
    encoder: Arc<Encoder>,
    notes: Vec<Note>,
    rows: u64,
    options: Options,
    stability: bool,
    explain: bool,
    files: Vec<String>,
    design: Design,
}

impl Analysis {
    /// Reads and encodes a table.
    pub fn new(table: &Table, settings: &Settings) -> Result<Self> {
        settings.validate()?;
        let pool = riata::pool(settings.options.threads).map_err(|error| Names::default().error(&error))?;
        let (learned, design) = pool.install(|| riata_table::load(table, &settings.encode_options()))?;
        let mut notes = Note::decisions(&learned);
        notes.extend(diagnose::two_values(&learned.encoder, settings.options.family, &design.y));
        Ok(Self {
            options: settings.options_for(&learned.encoder)?,
            encoder: Arc::new(learned.encoder),
            notes,
            rows: learned.rows,
            stability: settings.stability,
            explain: settings.explain,
            files: file_names(table, &design.origins),
            design,
        })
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

    /// Lends the rows to `work`, and words its error in terms of the table.
    pub fn with_data<T>(&self, work: impl FnOnce(&Data) -> riata::Result<T>) -> Result<T> {
        rows::with_data(&self.design, work).map_err(|error| self.names().error(&error))
    }

    /// Asks the core any question, with [`options`](Self::options) or a variation of them.
    pub fn run<T>(&self, options: &Options, ask: impl FnOnce(Run) -> riata::Result<T>) -> Result<T> {
        self.with_data(|data| ask(Run::new(data, options)))
    }

    /// Fits one model, and finds all that its report says.
    pub fn fit(&self, watcher: &mut Watcher) -> Result<FitReport> {
        let options = Options { held_out: true, ..self.options.clone() };
        let fit = self.run(&options, |run| run.on_progress(|progress| watcher(Stage::Fitting, progress)).fit())?;
        let one_mix = Options { l1_ratio: fit.path().l1_ratio, l1_ratios: None, ..self.options.clone() };
        let resample =
            || self.run(&one_mix, |run| run.on_progress(|progress| watcher(Stage::Resampling, progress)).stability());
        let stability = self.stability.then(resample).transpose()?;
        let explain = || {
            let terms = Vec::from_iter(0..self.encoder.term_count());
            self.run(&one_mix, |run| Ok(run.explain(std::slice::from_ref(&fit.model), &terms)?.concat()))
        };
        let explanations = self.explain.then(explain).transpose()?;
        let candidates = fit
            .cv()
            .map(|cv| Ok::<_, crate::Error>([self.candidate(cv, cv.index_1se)?, self.candidate(cv, cv.index_min)?]));

        let mut model = self.model(fit.model.clone(), one_mix.l1_ratio);
        // A model that was chosen by fits that did not converge is no more to be trusted than they are.
        model.core.converged = fit.converged() && stability.as_ref().is_none_or(|stability| stability.converged);
        let mut notes = self.notes.clone();
        if model.core.converged {
            notes.extend(self.warnings(&fit)?);
        }
        Ok(FitReport {
            model,
            options: one_mix,
            candidates: candidates.transpose()?,
            fit,
            stability,
            explanations,
            notes,
        })
    }

    /// Fits a model at each of a series of lambdas.
    pub fn path(&self, watcher: &mut Watcher) -> Result<PathReport> {
        let path =
            self.run(&self.options, |run| run.on_progress(|progress| watcher(Stage::Fitting, progress)).path())?;
        Ok(PathReport { path, encoder: self.encoder.clone(), rows: self.rows, notes: self.notes.clone() })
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
            origins: &self.design.origins,
            terms: self.encoder.term_names(),
            target: Some(self.encoder.target()),
        }
    }

    fn candidate(&self, cv: &CrossValidation, index: usize) -> Result<Candidate> {
        let loss = |metric: Metric| match metric == cv.metric {
            true => Ok(cv.mean_loss[index]),
            false => self.with_data(|data| cv.held_out_loss(data, index, metric)),
        };
        let of_classes = |metric| (self.options.family == Family::Binomial).then(|| loss(metric)).transpose();
        Ok(Candidate {
            lambda: cv.path.models[index].lambda,
            terms: cv.path.models[index].terms.len(),
            loss: cv.mean_loss[index],
            improvement: (cv.null_loss > 0.0).then(|| 1.0 - cv.mean_loss[index] / cv.null_loss),
            deviance: loss(Metric::Deviance)?,
            auc: of_classes(Metric::Auc)?.map(|misranked| 1.0 - misranked),
            error_rate: of_classes(Metric::Error)?,
        })
    }

    fn warnings(&self, fit: &Fit) -> Result<Vec<Note>> {
        let mut warnings = diagnose::copies_of_target(&self.encoder, &self.design, &kept_terms(fit));
        if let Some(cv) = fit.cv() {
            warnings.extend(diagnose::short_grid(cv, &self.options));
            let chosen = if fit.model.lambda == cv.lambda_1se() { cv.index_1se } else { cv.index_min };
            let linear = self.with_data(|data| cv.held_out(data, chosen))?;
            warnings.extend(diagnose::dominant_rows(&self.design, &fit.model, &linear, self.names()));
        }
        Ok(warnings)
    }
}
