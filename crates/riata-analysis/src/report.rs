//! The results of an analysis. They hold nothing of the table's rows but what the notes say.

use std::sync::Arc;

use riata::{CrossValidation, Explanation, Fit, Options, Path, Stability, StandIns};
use riata_table::Encoder;
use serde::Serialize;

use crate::held_out::Measures;
use crate::model::Model;
use crate::note::Note;

/// A fitted model, and all that was found out about it.
#[derive(Clone, Debug)]
pub struct FitReport {
    /// The chosen model. It counts as converged only if every fit behind this report has.
    pub model: Model,
    /// The options, with the mix of penalties that was chosen.
    pub options: Options,
    /// How lambda was chosen.
    pub fit: Fit,
    /// After cross-validation, how the models at `1se` and at `min` predict.
    pub candidates: Option<[Candidate; 2]>,
    /// Stability selection, if it was asked for.
    pub stability: Option<Stability>,
    /// An explanation of each term, if they were asked for.
    pub explanations: Option<Vec<Explanation>>,
    /// Decisions and warnings.
    pub notes: Vec<Note>,
}

/// How the model at one lambda predicts rows that were held out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Candidate {
    /// Its lambda.
    pub lambda: f64,
    /// The number of terms that it keeps.
    pub terms: usize,
    /// The loss that cross-validation compared.
    pub loss: f64,
    /// The share by which that is below the loss of the intercept alone, unless that has none.
    pub improvement: Option<f64>,
    /// The mean deviance: for squared error, the mean squared error.
    pub deviance: f64,
    /// For two classes, the area under the ROC curve.
    pub auc: Option<f64>,
    /// For two classes, the share of rows put in the wrong one.
    pub error_rate: Option<f64>,
}

impl Candidate {
    pub(crate) fn new(cv: &CrossValidation, index: usize, measures: Measures) -> Self {
        Self {
            lambda: cv.path.models[index].lambda,
            terms: cv.path.models[index].terms.len(),
            loss: cv.mean_loss[index],
            improvement: (cv.null_loss > 0.0).then(|| 1.0 - cv.mean_loss[index] / cv.null_loss),
            deviance: measures.deviance,
            auc: measures.misranked.map(|misranked| 1.0 - misranked),
            error_rate: measures.error_rate,
        }
    }
}

/// A term whose coefficient is not zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KeptTerm {
    /// Its column of the design.
    pub index: usize,
    /// In the user's units.
    pub coefficient: f64,
    /// The coefficient times the term's standard deviation.
    pub effect: f64,
}

pub(crate) fn kept_terms(fit: &Fit) -> Vec<KeptTerm> {
    let scales = &fit.path().scales;
    let term =
        |&(index, coefficient): &(usize, f64)| KeptTerm { index, coefficient, effect: coefficient * scales[index] };
    let mut kept: Vec<_> = fit.model.terms.iter().map(term).collect();
    kept.sort_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
    kept
}

impl FitReport {
    /// Whether the model, and every fit behind this report, has converged.
    pub fn converged(&self) -> bool {
        self.model.core.converged
    }

    /// The kept terms, largest standardised effect first.
    pub fn kept(&self) -> Vec<KeptTerm> {
        kept_terms(&self.fit)
    }

    /// The kept terms that others replace in some half-samples.
    pub fn stand_ins(&self) -> Vec<&StandIns> {
        let is_kept =
            |group: &&StandIns| self.fit.model.terms.binary_search_by_key(&group.column, |term| term.0).is_ok();
        self.stability.iter().flat_map(|stability| &stability.stand_ins).filter(is_kept).collect()
    }

    /// Whether the lasso is picking among correlated terms by chance, which the elastic net would keep together.
    pub fn suggests_elastic_net(&self) -> bool {
        self.options.l1_ratio == 1.0 && !self.stand_ins().is_empty()
    }
}

/// The models at a series of lambdas.
#[derive(Clone, Debug)]
pub struct PathReport {
    /// The models.
    pub path: Path,
    /// What names their terms.
    pub encoder: Arc<Encoder>,
    /// The rows that they were fitted to.
    pub rows: u64,
    /// Decisions and warnings.
    pub notes: Vec<Note>,
}
