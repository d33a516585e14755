//! Stability selection on complementary half-samples (Meinshausen and Buhlmann 2010; Shah and Samworth 2013).

use super::folds::Folds;
use crate::error::{Error, Result};
use crate::grid::Lambdas;
use crate::numeric::parallel;
use crate::problem::Problem;
use crate::solve::{Point, empty_model, walk};
use crate::study::Study;

/// Terms at least this correlated can stand in for each other.
const STAND_IN_CORRELATION: f64 = 0.7;
/// Stand-ins are looked for among this many of the most often selected terms.
const STAND_IN_CANDIDATES: usize = 1000;
/// The grid of a half-sample. It is left as soon as enough terms have entered.
const GRID: (usize, f64) = (80, 1e-4);

/// How often each term is selected when the rows change.
#[derive(Clone, Debug, PartialEq)]
pub struct Stability {
    /// For each column, the share of half-samples that selected it.
    pub frequency: Vec<f64>,
    /// The columns whose frequency reaches `cutoff`, most frequent first.
    pub selected: Vec<usize>,
    /// The least frequency of a stable term.
    pub cutoff: f64,
    /// The number of pairs of half-samples.
    pub pairs: usize,
    /// Each half-sample selects the first this many penalised terms to enter its path.
    pub terms_per_sample: usize,
    /// A bound on the expected number of false selections. It assumes that the noise terms are exchangeable, and
    /// that the lasso picks no worse than chance.
    pub false_selections: f64,
    /// The terms that have stand-ins, most frequent first.
    pub stand_ins: Vec<StandIns>,
    /// Whether every fit has converged.
    pub converged: bool,
}

/// A term, and the highly correlated terms that take its place in other samples.
#[derive(Clone, Debug, PartialEq)]
pub struct StandIns {
    /// The term's column.
    pub column: usize,
    /// Its stand-ins, most frequent first.
    pub others: Vec<StandIn>,
    /// The share of half-samples that selected the term or any of them.
    pub group_frequency: f64,
}

/// A term that takes another's place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StandIn {
    /// Its column.
    pub column: usize,
    /// Its correlation with the other.
    pub correlation: f64,
    /// The share of half-samples that selected it and not the other.
    pub replaces: f64,
}

pub fn stability(study: &Study, whole: &Problem) -> Result<Stability> {
    let (options, all) = (study.options, study.observations("stability")?);
    let candidates = whole.terms.iter().filter(|term| term.l1 > 0.0 && term.can_move()).count();
    if whole.l1_ratio == 0.0 {
        return Err(Error::option("l1_ratio", "must be above 0 for stability selection, as ridge selects every term"));
    }
    let room = (2.0 * options.cutoff - 1.0) * candidates as f64;
    let terms_per_sample = options.max_terms.unwrap_or(room.sqrt() as usize).max(1);
    study.watch.plan(2 * options.pairs * GRID.0);

    let mut random = fastrand::Rng::with_seed(options.seed);
    let pair = |seed: u64| -> Result<[(Vec<usize>, bool); 2]> {
        let too_few = |_| Error::option("stability", "needs at least two rows, in different groups, to split in half");
        let halves = Folds::random(all.data.groups, &all.outcome, &all.shares, 2, seed).map_err(too_few)?;
        let half = |half: u32| {
            let mut problem = study.weighted(all, all.shares_where(|row| halves.of_row[row] == half).0.into())?;
            problem.set_l1_ratio(whole.l1_ratio);
            first_to_enter(&problem, terms_per_sample)
        };
        let in_half = |cause: Error| match cause {
            Error::Input { .. } | Error::Separation => {
                Error::option("stability", format!("cannot fit half of the rows, where {cause}"))
            }
            other => other,
        };
        Ok([half(0).map_err(in_half)?, half(1).map_err(in_half)?])
    };
    let pairs: Result<Vec<_>> =
        parallel::map((0..options.pairs).map(|_| random.u64(..)).collect(), pair).into_iter().collect();
    let (samples, converged): (Vec<Vec<usize>>, Vec<bool>) = pairs?.into_iter().flatten().unzip();

    let mut counts = vec![0; study.columns];
    samples.iter().flatten().for_each(|&column| counts[column] += 1);
    let frequency: Vec<f64> = counts.iter().map(|&count| f64::from(count) / samples.len() as f64).collect();
    let mut ranked: Vec<usize> = (0..study.columns).filter(|&column| counts[column] > 0).collect();
    ranked.sort_by_key(|&column| -counts[column]);
    Ok(Stability {
        selected: ranked.iter().copied().take_while(|&column| frequency[column] >= options.cutoff).collect(),
        stand_ins: stand_ins(whole, &ranked[..ranked.len().min(STAND_IN_CANDIDATES)], &samples),
        frequency,
        cutoff: options.cutoff,
        pairs: options.pairs,
        terms_per_sample,
        false_selections: if candidates > 0 { (terms_per_sample as f64).powi(2) / room } else { 0.0 },
        converged: converged.iter().all(|&converged| converged),
    })
}

/// The unpenalised terms and the first `count` others to enter the path, in rising order, and whether it converged.
fn first_to_enter(problem: &Problem, count: usize) -> Result<(Vec<usize>, bool)> {
    let start = empty_model(problem)?;
    let lambdas = Lambdas::automatic(problem, &start, 0, GRID.0, Some(GRID.1));
    let most = count + start.point.terms.len();
    let points = walk(problem, &lambdas.inner, &start, &|point| point.terms.len() >= most)?;
    let mut entered: Vec<usize> = start.point.columns().collect();
    for Point { terms, .. } in &points {
        // Of those that enter between two lambdas, the larger have entered earlier.
        let mut fresh: Vec<&(usize, f64)> = terms.iter().filter(|term| !entered.contains(&term.0)).collect();
        let size = |term: &(usize, f64)| term.1.abs() * problem.scales[term.0];
        fresh.sort_by(|a, b| size(b).total_cmp(&size(a)));
        entered.extend(fresh.iter().map(|term| term.0).take(most - entered.len()));
    }
    entered.sort_unstable();
    Ok((entered, points.iter().all(|point| point.gap <= problem.options.tol)))
}

fn stand_ins(whole: &Problem, columns: &[usize], samples: &[Vec<usize>]) -> Vec<StandIns> {
    let covariance = whole.covariance(columns, None);
    let has = |sample: &[usize], column: usize| sample.binary_search(&column).is_ok();
    let share = |holds: &dyn Fn(&[usize]) -> bool| {
        samples.iter().filter(|sample| holds(sample)).count() as f64 / samples.len() as f64
    };
    let group = |(at, &column): (usize, &usize)| {
        let stand_in = |(&other, covariance): (&usize, &f64)| {
            let correlation = (covariance / (whole.scales[column] * whole.scales[other])).clamp(-1.0, 1.0);
            let replaces = match correlation.abs() >= STAND_IN_CORRELATION {
                true => share(&|sample| has(sample, other) && !has(sample, column)),
                false => 0.0,
            };
            (replaces >= 0.05).then_some(StandIn { column: other, correlation, replaces })
        };
        let mut others: Vec<StandIn> = columns.iter().zip(covariance.column(at)).filter_map(stand_in).collect();
        others.sort_by(|a, b| b.replaces.total_cmp(&a.replaces));
        let group_frequency =
            share(&|sample| has(sample, column) || others.iter().any(|other| has(sample, other.column)));
        (!others.is_empty()).then_some(StandIns { column, others, group_frequency })
    };
    columns.iter().enumerate().filter_map(group).collect()
}
