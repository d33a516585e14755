//! Whether a table is held in memory or streamed.

use riata::{Family, Options};
use riata_table::{Design, EncodeOptions, ErrorKind, Learned, Spelling, Table};

use crate::error::{Error, Result};
use crate::settings::Settings;
use crate::stream::Deal;

/// A table that takes less memory than this is held, as reading it again would cost more than it saves.
const SHORT_BYTES: u64 = 128 << 20;
/// Past this many terms the moments are too slow to take and to solve, whatever memory there is.
const MOST_TERMS: usize = 5_000;
/// Enough rows that the work on a block outweighs merging its moments.
pub(crate) const BLOCK_ROWS: usize = 4096;

/// Why a table cannot be streamed.
#[derive(Clone, Copy)]
pub(crate) enum Obstacle {
    Option(&'static str),
    Terms,
}

impl Obstacle {
    /// What in these options needs all rows at once, if anything.
    pub fn in_options(options: &Options, columns: &EncodeOptions, folded: bool) -> Option<Self> {
        let groups = (folded && columns.groups.is_some()).then_some("groups");
        options.needs_rows().or(groups).map(Self::Option)
    }

    /// What can be told before the table is read.
    fn foreseen(table: &Table, settings: &Settings) -> Option<Self> {
        let Settings { options, columns, .. } = settings;
        let asked = [
            (settings.stability, "stability"),
            (settings.explain && options.family != Family::Gaussian, "explain"),
            (options.held_out, "held_out"),
            (settings.stream == Some(false), "stream=false"),
        ];
        let is_wide = columns.features.is_empty() && table.column_names().len() > 2 * MOST_TERMS + columns.drop.len();
        (asked.into_iter().find_map(|(is_asked, name)| is_asked.then_some(Self::Option(name))))
            .or(Self::in_options(options, columns, options.lambda.is_none()))
            .or(is_wide.then_some(Self::Terms))
    }

    fn describe(self, spelling: Spelling) -> String {
        match self {
            Self::Option("lambda") if spelling == Spelling::Python => {
                "lam=, as it is set, needs all rows at once".into()
            }
            Self::Option(name) => format!("{}, as it is set, needs all rows at once", spelling.option(name)),
            Self::Terms => "it has too many terms or folds".to_owned(),
        }
    }

    /// Adds to a refusal for want of memory why streaming is no way out.
    pub fn explain(self, error: riata_table::Error) -> Error {
        if !error.is_out_of_memory() {
            return error.into();
        }
        Error::spelt(error.kind(), |spelling| {
            format!("{} The table cannot be streamed, because {}.", error.spell(spelling), self.describe(spelling))
        })
    }

    fn refuse(self, kind: ErrorKind) -> Error {
        Error::spelt(kind, |spelling| {
            format!(
                "{} cannot be met, because {}. Leave it out.",
                spelling.option("stream=true"),
                self.describe(spelling)
            )
        })
    }
}

/// The memory for one block while its moments are taken: its rows as read and as encoded, and two sets of moments.
pub(crate) fn block_bytes(terms: usize, folds: usize) -> u64 {
    let width = terms as u64 + 1;
    (folds as u64).saturating_mul(width).saturating_add(BLOCK_ROWS as u64).saturating_mul(16 * width)
}

/// The binomial and Poisson families step all lambdas of all folds at once, and each keeps a history of vectors.
fn newton_bytes(options: &Options, terms: usize, folds: usize) -> u64 {
    const VECTORS: f64 = 16.0;
    let fits = (folds as f64 + 1.0) * lambda_count(options) as f64;
    if options.family == Family::Gaussian { 0 } else { (fits * VECTORS * (8 * terms) as f64) as u64 }
}

pub(crate) fn lambda_count(options: &Options) -> usize {
    if options.lambda.is_some() { 1 } else { options.lambdas.as_ref().map_or(options.n_lambdas, Vec::len) }
}

/// Learns the encoder, and gives the design too unless the table is to be streamed.
pub(crate) fn read(table: &Table, settings: &Settings) -> Result<(Learned, Option<Design>)> {
    let (columns, options) = (settings.encode_options(), &settings.options);
    let is_forced = settings.stream == Some(true);
    match Obstacle::foreseen(table, settings) {
        Some(obstacle) if is_forced => return Err(obstacle.refuse(ErrorKind::Usage)),
        Some(obstacle) => {
            let (learned, design) = riata_table::load(table, &columns).map_err(|error| obstacle.explain(error))?;
            return Ok((learned, Some(design)));
        }
        None => {}
    }
    let limit = riata_table::memory_limit(&columns);
    let short = if is_forced { 0 } else { SHORT_BYTES.min(limit) };
    // The design takes as much again as the rows that it is made from.
    let (learned, held) = riata_table::learn_holding(table, &columns, short / 2)?;

    let terms = learned.encoder.term_count();
    let folds = Deal::new(&learned.encoder, options, options.lambda.is_none()).folds();
    // Beside a block there are the merged moments, and later the folds' own problems.
    let streaming_bytes =
        block_bytes(terms, folds).saturating_mul(2).saturating_add(newton_bytes(options, terms, folds));
    let can_stream = terms <= MOST_TERMS && folds as u64 <= learned.rows && streaming_bytes <= limit;
    if can_stream && (is_forced || learned.memory_bytes > short.max(streaming_bytes)) {
        return Ok((learned, None));
    }
    if is_forced {
        return Err(Obstacle::Terms.refuse(ErrorKind::Limit));
    }
    let design = held.into_design(table, &learned, &columns).map_err(|error| Obstacle::Terms.explain(error))?;
    Ok((learned, Some(design)))
}
