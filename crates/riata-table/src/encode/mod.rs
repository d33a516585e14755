//! The encoder: what is saved of it, and the terms that follow from that.

mod matrix;
mod predict;
mod training;
mod values;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, option, quote};
use crate::limits;
use crate::names::{Names, first_duplicate};
use crate::options::DateOrder;
use crate::table::{Naming, Table};
pub use matrix::{Matrix, Storage};
pub use predict::{NewRows, Surprise, SurpriseKind};
pub(crate) use training::Training;
pub use training::{Design, Origin};

const MISSING_LEVEL: &str = "(missing)";

/// Turns the rows of a table into terms, the same way for fitting and for prediction.
///
/// It serialises with serde and is checked when it is read back. An exact round trip through JSON needs serde_json's
/// `float_roundtrip` feature.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Saved")]
pub struct Encoder {
    saved: Saved,
    terms: Vec<Term>,
    term_names: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Saved {
    pub target: Target,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weights: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exposure: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folds: Option<Folds>,
    pub naming: Naming,
    /// The user's own spellings of missing, which later tables will share.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    pub interactions: bool,
    pub storage: Storage,
    pub features: Vec<Feature>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Target {
    pub column: String,
    pub log: bool,
    pub count: bool,
    /// The values that become 0 and 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classes: Option<[String; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Folds {
    pub column: String,
    pub levels: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Feature {
    pub column: String,
    #[serde(flatten)]
    pub encoding: Encoding,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(crate) enum Encoding {
    Number(Scale),
    Date {
        #[serde(flatten)]
        scale: Scale,
        #[serde(skip_serializing_if = "Option::is_none")]
        order: Option<DateOrder>,
    },
    Category {
        levels: Vec<String>,
        /// Whether missing is a level, after the others.
        missing: bool,
    },
    /// Numbers of which nothing was learned.
    #[serde(skip)]
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scale {
    pub mean: f64,
    pub min: f64,
    pub max: f64,
    /// Whether there is a term that marks missing cells.
    pub missing: bool,
}

/// One column of numbers that a feature gives. A category has a slot per level. A number has [`VALUE`] and [`GAP`].
#[derive(Clone, Copy, Debug, PartialEq)]
struct Factor {
    feature: usize,
    slot: usize,
}

const VALUE: usize = 0;
const GAP: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Term {
    Main(Factor),
    Product(Factor, Factor),
}

impl Feature {
    fn scale(&self) -> Option<&Scale> {
        match &self.encoding {
            Encoding::Number(scale) | Encoding::Date { scale, .. } => Some(scale),
            Encoding::Plain => Some(&Scale { mean: 0.0, min: f64::MIN, max: f64::MAX, missing: false }),
            Encoding::Category { .. } => None,
        }
    }

    /// The slots that are terms.
    fn slots(&self) -> std::ops::Range<usize> {
        match &self.encoding {
            Encoding::Number(scale) | Encoding::Date { scale, .. } => VALUE..GAP + usize::from(scale.missing),
            Encoding::Plain => VALUE..GAP,
            Encoding::Category { levels, missing } => match levels.len() + usize::from(*missing) {
                2 => levels.len() - 1..levels.len(),
                count => 0..count,
            },
        }
    }

    fn is_indicator(&self, slot: usize) -> bool {
        self.scale().is_some() && slot == GAP
    }

    fn slot_name(&self, slot: usize) -> String {
        match &self.encoding {
            Encoding::Category { levels, .. } if slot < levels.len() => format!("{}={}", self.column, levels[slot]),
            Encoding::Number(_) | Encoding::Date { .. } | Encoding::Plain if slot == VALUE => self.column.clone(),
            _ => format!("{}={MISSING_LEVEL}", self.column),
        }
    }

    fn is_valid(&self) -> bool {
        match &self.encoding {
            Encoding::Number(Scale { mean, min, max, .. })
            | Encoding::Date { scale: Scale { mean, min, max, .. }, .. } => {
                min.is_finite() && max.is_finite() && (min..=max).contains(&mean)
            }
            Encoding::Plain => true,
            Encoding::Category { levels, missing } => {
                levels.len() + usize::from(*missing) >= 2 && first_duplicate(levels).is_none()
            }
        }
    }
}

impl TryFrom<Saved> for Encoder {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self> {
        let features = &saved.features;
        let invalid = (features.iter().find(|feature| !feature.is_valid()).map(|feature| &feature.column))
            .or_else(|| first_duplicate(features.iter().map(|feature| &feature.column).chain([&saved.target.column])))
            .or_else(|| saved.target.classes.as_ref().filter(|[a, b]| a == b).map(|_| &saved.target.column));
        if let Some(column) = invalid {
            return Err(Error::data(format!("the encoding of column {} is damaged", quote(column))));
        }
        let terms = list_terms(features, saved.interactions)?;
        let name = |Factor { feature, slot }| features[feature].slot_name(slot);
        let term_name = |term: &Term| match *term {
            Term::Main(factor) => name(factor),
            Term::Product(first, second) => format!("{}*{}", name(first), name(second)),
        };
        let term_names: Vec<String> = terms.iter().map(term_name).collect();
        if let Some(twice) = first_duplicate(&term_names) {
            return Err(Error::data(format!("two terms would be named {}. Rename a column or level.", quote(twice))));
        }
        Ok(Self { saved, terms, term_names })
    }
}

fn list_terms(features: &[Feature], interactions: bool) -> Result<Vec<Term>> {
    let too_many = |what: &str, limit: usize| {
        Error::limit(format!(
            "there would be more {what} than the limit of {limit}. Choose with {}.",
            option("features")
        ))
    };
    let slots = |(feature, of): (usize, &Feature)| of.slots().map(move |slot| Factor { feature, slot });
    let mut factors: Vec<Factor> = features.iter().enumerate().flat_map(slots).take(limits::TERMS + 1).collect();
    let mut terms: Vec<Term> = factors.iter().copied().map(Term::Main).collect();
    factors.retain(|factor| interactions && !features[factor.feature].is_indicator(factor.slot));
    for &first in &factors {
        let later = &factors[factors.partition_point(|factor| factor.feature <= first.feature)..];
        terms.extend(later.iter().map(|&second| Term::Product(first, second)));
        if terms.len() - terms.partition_point(|term| matches!(term, Term::Main(_))) > limits::PRODUCTS {
            return Err(too_many("pairwise products", limits::PRODUCTS));
        }
    }
    if terms.len() > limits::TERMS { Err(too_many("terms", limits::TERMS)) } else { Ok(terms) }
}

impl Serialize for Encoder {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.saved.serialize(serializer)
    }
}

impl Encoder {
    /// Takes some of a table's columns as they are, a term each, for a model that was fitted to a matrix.
    ///
    /// It is for [`apply`](Self::apply) alone. No mean is known, so a missing cell is an error.
    pub fn of_numbers(table: &Table, columns: &[&String], offset: Option<&str>) -> Result<Self> {
        let feature = |&column: &&String| Feature { column: column.clone(), encoding: Encoding::Plain };
        Self::try_from(Saved {
            // No column can have this name.
            target: Target { column: "\0".to_owned(), log: false, count: false, classes: None },
            weights: None,
            offset: offset.map(str::to_owned),
            exposure: None,
            groups: None,
            folds: None,
            naming: table.naming(),
            missing: Vec::new(),
            interactions: false,
            storage: if table.is_libsvm() { Storage::Sparse } else { Storage::Dense },
            features: columns.iter().map(feature).collect(),
        })
    }

    /// The name of each column of the design: `area`, `area=(missing)`, `town=Bern`, `area*town=Bern`.
    pub fn term_names(&self) -> &[String] {
        &self.term_names
    }

    /// The number of columns of the design.
    pub fn term_count(&self) -> usize {
        self.terms.len()
    }

    /// The terms that a user means by a name: a number's own term, all levels of a category, or one term by its name.
    ///
    /// The indicator of a missing number and the products are reached only by their own names.
    pub fn terms_of(&self, name: &str) -> Result<Vec<usize>> {
        let features = &self.saved.features;
        let columns = Names::new(features.iter().map(|feature| &feature.column));
        let Some(wanted) = columns.find(name) else {
            let terms = Names::new(&self.term_names);
            return terms.find(name).map(|term| vec![term]).ok_or_else(|| {
                let known = if name.contains(['=', '*']) { &terms } else { &columns };
                Error::data(format!("{} is not among the predictors. {}", quote(name), known.suggest(name)))
            });
        };
        let belongs = |&term: &usize| match self.terms[term] {
            Term::Main(Factor { feature, slot }) => feature == wanted && !features[feature].is_indicator(slot),
            Term::Product(..) => false,
        };
        Ok((0..self.terms.len()).filter(belongs).collect())
    }

    /// The column that a term comes from, or the two of a product. None if there is no such term.
    pub fn columns_of(&self, term: usize) -> Vec<&str> {
        let column = |factor: &Factor| &*self.saved.features[factor.feature].column;
        match self.terms.get(term) {
            Some(Term::Main(factor)) => vec![column(factor)],
            Some(Term::Product(first, second)) => vec![column(first), column(second)],
            None => Vec::new(),
        }
    }

    /// The name of the target's column.
    pub fn target(&self) -> &str {
        &self.saved.target.column
    }

    /// Whether [`Design::y`] is the logarithm of the target.
    pub fn log_target(&self) -> bool {
        self.saved.target.log
    }

    /// Whether rows have an offset or an exposure.
    pub fn has_offset(&self) -> bool {
        self.saved.offset.is_some() || self.saved.exposure.is_some()
    }

    /// The values of a two-class target that become 0 and 1.
    pub fn classes(&self) -> Option<&[String; 2]> {
        self.saved.target.classes.as_ref()
    }

    /// The values of the fold column, which [`Design::folds`] indexes.
    pub fn fold_names(&self) -> Option<&[String]> {
        self.saved.folds.as_ref().map(|folds| &folds.levels[..])
    }

    /// How every [`Design::x`] from this encoder is stored.
    pub fn storage(&self) -> Storage {
        self.saved.storage
    }

    /// The same encoder, giving designs that are stored the other way if need be.
    #[must_use]
    pub fn with_storage(mut self, storage: Storage) -> Self {
        self.saved.storage = storage;
        self
    }

    /// Columns without names can be matched only to a table of the same shape.
    fn check_naming(&self, table: &Table) -> Result<()> {
        let problem = match (self.saved.naming, table.naming()) {
            (_, Naming::Header) | (Naming::Libsvm, Naming::Libsvm) => return Ok(()),
            (Naming::Position { columns: then }, Naming::Position { columns: now }) => {
                if now == then || now + 1 == then && self.target() == then.to_string() {
                    return Ok(());
                }
                format!(
                    "it has no header and {now} columns, but the model was fitted to {then}. Give the same columns, \
                     or a header that numbers them and {}.",
                    option("header=true")
                )
            }
            (Naming::Header, Naming::Position { .. }) => {
                format!(
                    "it seems to have no header, but the model finds columns by name. Add one, or give {}.",
                    option("header=true")
                )
            }
            (Naming::Libsvm, _) => "it is not LIBSVM, which the model was fitted to".to_owned(),
            (_, Naming::Libsvm) => "it is LIBSVM, which the model was not fitted to".to_owned(),
        };
        Err(table.error(problem))
    }

    pub(crate) fn product_count(&self) -> usize {
        self.terms.iter().filter(|term| matches!(term, Term::Product(..))).count()
    }

    /// Given each feature's non-zero cells per row, chooses the storage and returns the bytes that a row will take.
    pub(crate) fn choose_storage(&mut self, densities: &[f64]) -> f64 {
        /// Below this share of non-zero cells, indirect access costs a solver less than the zeros would.
        const SPARSE_BELOW: f64 = 0.15;
        let main: f64 = densities.iter().sum();
        let pairs = (main * main - densities.iter().map(|density| density * density).sum::<f64>()) / 2.0;
        let (nonzero, terms) = (main + if self.saved.interactions { pairs } else { 0.0 }, self.terms.len() as f64);
        let (storage, bytes) = match nonzero < SPARSE_BELOW * terms {
            true => (Storage::Sparse, nonzero * (size_of::<f64>() + size_of::<u32>()) as f64),
            false => (Storage::Dense, terms * size_of::<f64>() as f64),
        };
        self.saved.storage = storage;
        bytes + (size_of::<f64>() + size_of::<Origin>()) as f64
    }
}
