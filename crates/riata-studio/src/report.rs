//! Every number that the page shows, in the shape that its script reads.

use riata::{Convention, CrossValidation, Family, Fit, Metric, Model, Options, Result, Select, Solver, Stability};
use serde::Serialize;

use crate::number::round;
use crate::paths::{self, Lines, Panel};
use crate::race::{self, Race};
use crate::ranking::{self, MAX_LINES};
use crate::runner::{Runner, Stage};
use crate::sample::{self, Sample};
use crate::stops::{Stops, position};
use crate::terms::{self, Sources, Term, shorten};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Report {
    version: &'static str,
    target: String,
    logged: bool,
    event: Option<String>,
    rows: usize,
    columns: usize,
    family: Family,
    convention: Convention,
    l1_ratio: f64,
    relax: bool,
    tol: f64,
    /// The rule that chose the opening stop; none if its lambda was given.
    select: Option<Select>,
    chosen: usize,
    solved: usize,
    call: String,
    stops: Vec<Stop>,
    cv: Option<Validation>,
    stability: Option<Resampling>,
    terms: Vec<Term>,
    paths: Vec<Panel>,
    sample: Sample,
    race: Option<Race>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Stop {
    lambda: f64,
    intercept: f64,
    kept: usize,
    explained: f64,
    gap: f64,
    converged: bool,
    /// The held-out loss and its standard error, if this lambda was cross-validated.
    loss: Option<[f64; 2]>,
    call_ending: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Validation {
    metric: Metric,
    folds: usize,
    min: Option<usize>,
    one_se: Option<usize>,
    mixes: Vec<f64>,
    converged: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Resampling {
    samples: usize,
    terms_per_sample: usize,
    cutoff: f64,
    stable: usize,
    false_selections: f64,
}

impl Report {
    pub fn gather(runner: &mut Runner, fit: &Fit) -> Result<Self> {
        let (studio, scales, l1_ratio) = (runner.studio, &fit.path().scales, fit.path().l1_ratio);
        let given = studio.options;
        // The user's problem, without what chooses among its solutions or changes them afterwards.
        let plain = Options {
            l1_ratio,
            l1_ratios: None,
            lambda: None,
            lambdas: None,
            max_terms: None,
            relax: false,
            solver: Solver::Auto,
            ..given.clone()
        };
        let stops = Stops::around(runner, fit)?;
        let stability = resample(runner, &Options { max_terms: given.max_terms, ..plain.clone() })?;
        let at_stops = Options { lambdas: Some(stops.lambdas()), ..plain.clone() };
        let before_refit = given.relax.then(|| runner.run(Stage::Paths, &at_stops)?.path()).transpose()?;
        let (models, stability) = (&stops.models, stability.as_ref());
        let shrunk = before_refit.as_ref().map_or(models, |path| &path.models);
        let columns = &ranking::columns(&stops, scales, stability);
        let lines = Lines { columns: &columns[..columns.len().min(MAX_LINES)], scales };

        let stop = |model: &Model| Stop {
            lambda: model.lambda,
            intercept: model.intercept,
            kept: model.terms.len(),
            explained: round(model.deviance_explained),
            gap: round(model.gap),
            converged: model.converged,
            loss: stops.loss(model.lambda),
            call_ending: studio.call.ending(l1_ratio, model.lambda),
        };
        Ok(Self {
            version: env!("CARGO_PKG_VERSION"),
            target: shorten(studio.target.name),
            logged: studio.target.logged,
            event: fit.model.classes.map(|classes| studio.target.event.map_or(classes[1].to_string(), shorten)),
            rows: sample::weighted_rows(&studio.data).len(),
            columns: scales.len(),
            family: given.family,
            convention: given.convention,
            l1_ratio,
            relax: given.relax,
            tol: given.tol,
            select: given.lambda.is_none().then_some(given.select),
            chosen: stops.chosen,
            solved: stops.solved,
            call: studio.call.start().to_owned(),
            stops: models.iter().map(stop).collect(),
            cv: stops.cv.as_ref().map(|cv| Validation::new(cv, models)),
            stability: stability.map(Resampling::new),
            paths: paths::compare(runner, &plain, shrunk, &lines)?,
            terms: terms::describe(runner, &plain, &Sources { columns, scales, models, shrunk, stability })?,
            sample: sample::predict(runner, models)?,
            race: race::replay(runner, &plain, fit.model.lambda)?,
            notes: std::mem::take(&mut runner.notes),
        })
    }
}

fn resample(runner: &mut Runner, options: &Options) -> Result<Option<Stability>> {
    // Ridge selects nothing, so there is no selection to doubt.
    if options.l1_ratio == 0.0 {
        return Ok(None);
    }
    let stability = runner.run(Stage::Stability, options)?.stability();
    let stability = runner.optional("Stability selection", stability)?;
    if stability.as_ref().is_some_and(|stability| !stability.converged) {
        runner.notes.push("Stability selection is left out: the fits of some half-samples did not converge.".into());
        return Ok(None);
    }
    Ok(stability)
}

impl Validation {
    fn new(cv: &CrossValidation, stops: &[Model]) -> Self {
        Self {
            metric: cv.metric,
            folds: cv.fold_losses.len(),
            min: position(stops, cv.lambda_min()),
            one_se: position(stops, cv.lambda_1se()),
            mixes: cv.mixes.iter().map(|mix| mix.0).collect(),
            converged: cv.converged,
        }
    }
}

impl Resampling {
    fn new(stability: &Stability) -> Self {
        Self {
            samples: 2 * stability.pairs,
            terms_per_sample: stability.terms_per_sample,
            cutoff: stability.cutoff,
            stable: stability.selected.len(),
            false_selections: round(stability.false_selections),
        }
    }
}
