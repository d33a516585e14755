//! A model with all that it needs to predict: what the model file holds.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use riata::{Convention, Options};
use riata_table::Encoder;
use serde::{Deserialize, Serialize};

/// A fitted model, and how new rows become its terms.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// The coefficients and their certificate.
    pub core: riata::Model,
    /// What its lambda means.
    pub penalty: Penalty,
    /// The rows that it was fitted to.
    pub rows: u64,
    /// Whether it was fitted to the target's logarithm. Predictions are in the target's own units.
    pub log_target: bool,
    /// The two values of a binomial target, the event last.
    pub classes: Option<[Class; 2]>,
    /// What it predicts from.
    pub inputs: Inputs,
}

/// The options without which a lambda means nothing. Prediction needs none of them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Penalty {
    /// The mix of penalties.
    pub l1_ratio: f64,
    /// How lambda is meant.
    pub convention: Convention,
    /// Whether columns were penalised as if they had unit variance.
    pub standardize: bool,
    /// Whether the kept terms were refitted without shrinkage.
    pub relax: bool,
}

impl Penalty {
    /// That of some options, and of the mix that was chosen with them.
    pub fn of(options: &Options, l1_ratio: f64) -> Self {
        Self { l1_ratio, convention: options.convention, standardize: options.standardize, relax: options.relax }
    }
}

/// A value of a binomial target, in its own type. A table's are text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a class must be text, a number or a boolean")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Class {
    Boolean(bool),
    Integer(i64),
    Number(f64),
    Text(String),
}

impl Class {
    pub(crate) fn of_encoder(encoder: &Encoder) -> Option<[Self; 2]> {
        encoder.classes().map(|classes| classes.clone().map(Self::Text))
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
        }
    }
}

/// What a model was fitted to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Inputs {
    /// A table, whose columns this turns into terms.
    Table(Arc<Encoder>),
    /// A matrix whose columns have these names.
    Named(Vec<String>),
    /// A matrix of this many columns, which are called 1, 2, 3...
    Numbered(usize),
}

impl Inputs {
    /// The name of each term, unless they are only numbered.
    pub fn names(&self) -> Option<&[String]> {
        match self {
            Self::Table(encoder) => Some(encoder.term_names()),
            Self::Named(names) => Some(names),
            Self::Numbered(_) => None,
        }
    }

    pub(crate) fn term_count(&self) -> usize {
        match self {
            Self::Table(encoder) => encoder.term_count(),
            Self::Named(names) => names.len(),
            Self::Numbered(count) => *count,
        }
    }
}

impl Model {
    /// A model that was fitted to a matrix. Set [`classes`](Self::classes) afterwards if they were not floats.
    pub fn of_matrix(core: riata::Model, penalty: Penalty, rows: u64, names: Option<Vec<String>>) -> Self {
        let inputs = names.map_or(Inputs::Numbered(core.columns), Inputs::Named);
        let classes = core.classes.map(|classes| classes.map(Class::Number));
        Self { core, penalty, rows, log_target: false, classes, inputs }
    }

    /// The name of a column of the design.
    pub fn term_name(&self, term: usize) -> Cow<'_, str> {
        self.inputs.names().and_then(|names| names.get(term)).map_or_else(|| (term + 1).to_string().into(), Cow::from)
    }

    /// The name of the target's column, if it was fitted to a table.
    pub fn target(&self) -> Option<&str> {
        if let Inputs::Table(encoder) = &self.inputs { Some(encoder.target()) } else { None }
    }

    /// The prediction at a linear predictor: a value in the target's units, or the probability of the event.
    pub fn prediction(&self, linear: f64) -> f64 {
        if self.log_target { linear.exp() } else { self.core.family.mean(linear) }
    }

    /// The likelier class at a linear predictor, if the model is binomial.
    pub fn class(&self, linear: f64) -> Option<&Class> {
        self.classes.as_ref().map(|classes| &classes[usize::from(linear > 0.0)])
    }
}
