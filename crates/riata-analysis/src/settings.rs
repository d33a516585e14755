//! Everything that a user asks for, with columns by name.

use riata::{Family, Options};
use riata_table::{EncodeOptions, Encoder, ErrorKind, TargetKind, quote};

use crate::error::{Error, Result};
use crate::labels::Names;

/// What to fit to a table. A name is a column's, which stands for all of its levels, or one term's.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Which columns do what. Its `target_kind` is ignored, as it follows from the family.
    pub columns: EncodeOptions,
    /// The core's options. Their bounds and penalty factors hold for the terms that are not named below.
    pub options: Options,
    /// Terms without a penalty.
    pub unpenalized: Vec<String>,
    /// Multipliers of the penalty.
    pub penalty_factors: Vec<(String, f64)>,
    /// Lower bounds.
    pub lower: Vec<(String, f64)>,
    /// Upper bounds.
    pub upper: Vec<(String, f64)>,
    /// Keep every coefficient at 0 or above, unless `lower` names it.
    pub nonnegative: bool,
    /// Add stability selection to a fit.
    pub stability: bool,
    /// Add an explanation of every term to a fit.
    pub explain: bool,
    /// Whether to stream the table. By default a long one is streamed, if that saves memory.
    pub stream: Option<bool>,
}

impl Settings {
    /// The defaults, with a target.
    pub fn for_target(target: impl Into<String>) -> Self {
        Self { columns: EncodeOptions::for_target(target), ..Self::default() }
    }

    /// Checks all that can be checked before a table is read.
    pub fn validate(&self) -> Result<()> {
        self.options.validate().map_err(|error| Names::default().error_of_kind(ErrorKind::Usage, &error))?;
        if self.columns.exposure.is_some() && self.options.family != Family::Poisson {
            return Err(Error::spelt(ErrorKind::Usage, |spelling| {
                let [exposure, poisson, offset] = ["exposure", "family=poisson", "offset"].map(|o| spelling.option(o));
                format!("{exposure} is only for {poisson}. Other families take {offset}.")
            }));
        }
        if self.columns.groups.is_some() && self.columns.fold_column.is_some() {
            return Err(Error::spelt(ErrorKind::Usage, |spelling| {
                let [groups, folds] = ["groups", "fold_column"].map(|name| spelling.option(name));
                format!("{groups} and {folds} both decide the folds. Choose one.")
            }));
        }
        Ok(())
    }

    pub(crate) fn encode_options(&self) -> EncodeOptions {
        let target_kind = match self.options.family {
            Family::Gaussian => TargetKind::Number,
            Family::Binomial => TargetKind::TwoClasses,
            Family::Poisson => TargetKind::Count,
        };
        EncodeOptions { target_kind, ..self.columns.clone() }
    }

    /// The core's options, with every name turned into its terms.
    pub(crate) fn options_for(&self, encoder: &Encoder) -> Result<Options> {
        let mut options = self.options.clone();
        if self.nonnegative {
            options.lower.iter_mut().for_each(|lower| *lower = lower.max(0.0));
        }
        let unpenalized: Vec<_> = self.unpenalized.iter().map(|name| (name.clone(), 0.0)).collect();
        assign(encoder, "penalty_factors", &self.penalty_factors, &mut options.penalty_factors)?;
        assign(encoder, "unpenalized", &unpenalized, &mut options.penalty_factors)?;
        assign(encoder, "lower", &self.lower, &mut options.lower)?;
        assign(encoder, "upper", &self.upper, &mut options.upper)?;
        check_bounds(encoder, &options)?;
        Ok(options)
    }
}

/// Bounds that cross are the user's mistake, and are found before any pass is spent on them.
fn check_bounds(encoder: &Encoder, options: &Options) -> Result<()> {
    let bounds = options.lower.iter().cycle().zip(options.upper.iter().cycle());
    let crossed = encoder.term_names().iter().zip(bounds).find(|(_, (lower, upper))| lower > upper);
    let Some((name, (lower, upper))) = crossed else { return Ok(()) };
    Err(Error::spelt(ErrorKind::Usage, |spelling| {
        let [from, to] = ["lower", "upper"].map(|option| spelling.option(option));
        format!("{} has crossed bounds: {lower} is above {upper}. Change {from} or {to}.", quote(name))
    }))
}

fn assign(encoder: &Encoder, option: &str, named: &[(String, f64)], values: &mut Vec<f64>) -> Result<()> {
    for (name, value) in named {
        let terms = encoder.terms_of(name).map_err(|error| {
            Error::spelt(error.kind(), |spelling| format!("{}: {}", spelling.option(option), error.spell(spelling)))
        })?;
        if let [for_all] = values[..] {
            *values = vec![for_all; encoder.term_count()];
        }
        // A list of any other length is left for the core to refuse.
        if values.len() == encoder.term_count() {
            terms.into_iter().for_each(|term| values[term] = *value);
        }
    }
    Ok(())
}
